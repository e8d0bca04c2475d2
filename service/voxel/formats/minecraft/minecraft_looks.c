/* Guesses a block's looks from the words in its name, so that blocks from mods and later releases fare well too:
 * "mossy_stone_brick_slab" takes its colour from "mossy" and its shape from "slab". In each table the first row that
 * has a word of the name wins. */
#include "service/base/text.h"
#include "service/voxel/formats/minecraft/minecraft.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    char name[BLOCK_NAME_MAX + 1]; /* without namespace or properties */
    const char *properties;        /* from the bracket on, or "" */
} State;

typedef struct {
    const char *words;
    uint32_t color;
} Tint;

static const Tint dyes[] = {
    {"light_blue", 0x3c9fd4}, {"light_gray", 0x8b8b84}, {"white", 0xe4e8e8},  {"orange", 0xe8701a},
    {"magenta", 0xb440ab},    {"yellow", 0xf4bf25},     {"lime", 0x69b31c},   {"pink", 0xe67fa2},
    {"gray", 0x3d4246},       {"cyan", 0x18838f},       {"purple", 0x7128a6}, {"blue", 0x333799},
    {"brown", 0x6c4426},      {"green", 0x506620},      {"red", 0x9b2622},    {"black", 0x131419},
};

static const char dyed_families[] = "wool carpet concrete terracotta stained bed banner candle shulker tulip";

enum { TERRACOTTA_COLOR = 0x985e44 };

static const Tint barks[] = {
    {"dark_oak", 0x3e2f1b}, {"pale_oak", 0x5a504c}, {"spruce", 0x3f2a15},   {"birch", 0xd9d6c8},
    {"jungle", 0x57441c},   {"acacia", 0x686158},   {"cherry", 0x38222d},   {"mangrove", 0x54432a},
    {"crimson", 0x5d1c20},  {"warped", 0x3a3b4e},   {"log wood", 0x6b4e2e},
};

static const Tint foliage[] = {
    {"cherry", 0xe6aec4}, {"spruce", 0x2a5a3a}, {"birch", 0x76a33d}, {"azalea", 0x5e7a30}, {"leaves", 0x3f7d2f},
};

static const Tint materials[] = {
    /* Things whose other words would mislead. */
    {"cauldron anvil hopper chain", 0x45464a},
    {"water bubble_column", 0x2f74b5},
    {"lava magma", 0xe2661a},
    {"soul_fire soul_torch soul_wall_torch soul_lantern soul_campfire", 0x58c8d2},
    {"sea_lantern beacon conduit", 0xb2d2c8},
    {"redstone_lamp", 0x9a6638},
    {"coal_ore", 0x3c3d41},
    {"iron_ore", 0xa48672},
    {"gold_ore", 0xc2a64e},
    {"redstone tnt", 0xb0200e},
    {"torch lantern glowstone shroomlight froglight fire campfire candle end_rod", 0xf5c563},
    {"potted pot", 0x8a4c36},
    {"sapling propagule", 0x4d7f2c},
    {"tinted_glass", 0x2e2830},
    {"glass barrier", 0xcfe8f0},
    /* Timber. */
    {"dark_oak", 0x452d16},
    {"pale_oak", 0xe2d8d5},
    {"spruce barrel", 0x735532},
    {"birch", 0xc4b27b},
    {"jungle", 0xa07352},
    {"acacia", 0xaa5b33},
    {"mangrove", 0x763732},
    {"cherry", 0xe1b3ad},
    {"bamboo scaffolding", 0xc0ac52},
    {"crimson", 0x673148},
    {"warped", 0x2c6a64},
    {"oak plank", 0xb58a54},
    /* Stone and masonry. */
    {"mossy", 0x6f7c60},
    {"red_sandstone red_sand", 0xb7632a},
    {"soul_sand soul_soil", 0x503e32},
    {"sandstone sand", 0xdccc96},
    {"end_stone", 0xdbde9f},
    {"red_nether nether_wart", 0x5c0d0e},
    {"netherrack", 0x652a29},
    {"quartz calcite bone", 0xe9e4dc},
    {"nether_brick", 0x30181c},
    {"blackstone netherite", 0x332d35},
    {"deepslate basalt bedrock", 0x4b4b4f},
    {"obsidian coal sculk", 0x17151f},
    {"dark_prismarine", 0x345c4c},
    {"prismarine", 0x63a498},
    {"purpur amethyst chorus shulker", 0xa078b4},
    {"granite dripstone", 0x966a57},
    {"diorite", 0xc0c0c1},
    {"tuff", 0x6c6d66},
    {"smooth_stone clay", 0xa0a3a9},
    {"cobblestone furnace smoker dispenser dropper observer piston lever", 0x77777a},
    {"stone andesite stonecutter grindstone lodestone repeater comparator", 0x85868a},
    {"mud_brick packed_mud", 0x8c6a50},
    {"brick", 0x985a4a},
    {"terracotta", TERRACOTTA_COLOR},
    {"gravel dead", 0x8d8780},
    /* Metals and gems. */
    {"oxidized", 0x52a285},
    {"weathered", 0x6c996e},
    {"exposed", 0xa17d68},
    {"copper lightning_rod", 0xc06b50},
    {"gold bell light_weighted", 0xf3cd3e},
    {"iron heavy_weighted", 0xcfd0d2},
    {"diamond", 0x66e4dc},
    {"emerald slime", 0x4cc862},
    {"lapis", 0x22468f},
    /* Ground and what grows on it. */
    {"snow cobweb tripwire", 0xf1f5fa},
    {"ice", 0x93b8f5},
    {"path", 0x957a44},
    {"podzol mud", 0x57422a},
    {"mycelium", 0x6f6366},
    {"dirt farmland root", 0x7d5a3c},
    {"hay wheat sponge honey honeycomb beehive bee_nest", 0xcbab3c},
    {"pumpkin", 0xcb781c},
    {"dandelion sunflower", 0xf0d434},
    {"poppy rose red_mushroom", 0xc22f2a},
    {"cornflower orchid", 0x4a7ee0},
    {"allium lilac peony petal coral", 0xcf90d6},
    {"daisy bluet valley mushroom_stem skull", 0xdcdccf},
    {"mushroom", 0x95704f},
    {"grass", 0x6aa442},
    {"fern vine moss bush cactus kelp seagrass lily_pad cane melon azalea dripleaf lichen carrot potatoes beetroot "
     "stem "
     "pickle",
     0x4d7f2c},
    {"chest bookshelf table ladder lectern loom composter jukebox note_block sign rail", 0x97723e},
};

typedef enum {
    FORM_BOX,   /* as given */
    FORM_PANEL, /* given as it stands when it faces north or south */
    FORM_POST,  /* reaches out towards the neighbours that it joins */
} Form;

typedef struct {
    const char *words;
    Form form;
    double size[3];
    double opacity;
} Shape;

static const Shape shapes[] = {
    {"slab campfire bed daylight_detector stonecutter", FORM_BOX, {1, 0.5, 1}, 1},
    {"sea_lantern jack_o_lantern mushroom_stem crimson_stem warped_stem block stairs planks mosaic",
     FORM_BOX,
     {1, 1, 1},
     1},
    {"pane", FORM_POST, {0.125, 1, 0.125}, 0.4},
    {"bars", FORM_POST, {0.125, 1, 0.125}, 0.6},
    {"glass ice", FORM_BOX, {1, 1, 1}, 0.4},
    {"barrier", FORM_BOX, {1, 1, 1}, 0.1},
    {"trapdoor", FORM_BOX, {1, 0.1875, 1}, 1},
    {"door gate", FORM_PANEL, {1, 1, 0.1875}, 1},
    {"ladder banner", FORM_PANEL, {0.875, 1, 0.125}, 1},
    {"sign", FORM_PANEL, {0.875, 0.75, 0.125}, 1},
    {"torch lever hook candle pickle", FORM_BOX, {0.125, 0.625, 0.125}, 1},
    {"chain rod bamboo_sapling", FORM_BOX, {0.125, 1, 0.125}, 1},
    {"button", FORM_BOX, {0.25, 0.125, 0.25}, 1},
    {"carpet plate rail wire tripwire lily_pad petal repeater comparator", FORM_BOX, {1, 0.0625, 1}, 1},
    {"lantern potted pot head skull bell bud cluster fan brewing_stand", FORM_BOX, {0.4375, 0.5, 0.4375}, 1},
    {"fence", FORM_POST, {0.25, 1, 0.25}, 1},
    {"wall", FORM_POST, {0.5, 1, 0.5}, 1},
    {"chest anvil cactus", FORM_BOX, {0.875, 0.875, 0.875}, 1},
    {"fire cobweb vine lichen portal", FORM_BOX, {0.875, 1, 0.875}, 0.5},
    {"wheat carrot potatoes beetroot", FORM_BOX, {0.75, 0.5, 0.75}, 1},
    {"cane kelp pointed tall_grass large_fern sunflower lilac peony", FORM_BOX, {0.375, 1, 0.375}, 1},
    {"grass seagrass fern bush sapling propagule dandelion poppy tulip orchid allium bluet daisy cornflower valley "
     "rose "
     "mushroom fungus coral stem sprout",
     FORM_BOX,
     {0.375, 0.5, 0.375},
     1},
};

/* These borrow the textures of a built-in type. */
static const struct {
    const char *names;
    BlockId like;
} twins[] = {
    {"stone stone_slab stone_stairs", BLOCK_STONE},
    {"dirt coarse_dirt", BLOCK_DIRT},
    {"grass_block", BLOCK_GRASS},
    {"sand", BLOCK_SAND},
    {"snow snow_block", BLOCK_SNOW},
    {"water bubble_column", BLOCK_WATER},
    {"oak_log oak_wood", BLOCK_WOOD},
    {"oak_leaves dark_oak_leaves jungle_leaves", BLOCK_LEAVES},
    {"oak_planks oak_slab oak_stairs oak_fence", BLOCK_PLANKS},
    {"glass glass_pane", BLOCK_GLASS},
    {"coal_ore", BLOCK_COAL_ORE},
    {"iron_ore", BLOCK_IRON_ORE},
    {"gold_ore", BLOCK_GOLD_ORE},
    {"gravel", BLOCK_GRAVEL},
    {"birch_log birch_wood", BLOCK_BIRCH_WOOD},
    {"birch_leaves", BLOCK_BIRCH_LEAVES},
    {"spruce_log spruce_wood", BLOCK_PINE_WOOD},
    {"spruce_leaves", BLOCK_PINE_LEAVES},
};

/* Whether `text` starts with this word, or its plural. */
static bool starts_with_word(const char *text, const char *word, size_t length)
{
    if (strncmp(text, word, length) != 0) return false;
    const char *after = text + length + (text[length] == 's');
    return *after == '_' || *after == '\0';
}

/* `words` are separated by spaces. */
static bool has_word(const State *state, const char *words)
{
    for (size_t length; (length = strcspn(words, " ")) > 0; words += length + (words[length] == ' '))
        for (const char *at = state->name; at; at = strchr(at, '_')) {
            at += *at == '_';
            if (*at == *words && starts_with_word(at, words, length)) return true;
        }
    return false;
}

static bool is_named(const State *state, const char *names)
{
    for (size_t length; (length = strcspn(names, " ")) > 0; names += length + (names[length] == ' '))
        if (strncmp(state->name, names, length) == 0 && state->name[length] == '\0') return true;
    return false;
}

/* What follows "key=", or "" if the state has no such property. */
static const char *property(const State *state, const char *key)
{
    for (const char *at = state->properties; at && *at; at = strchr(at + 1, ','))
        if (strncmp(at + 1, key, strlen(key)) == 0 && at[1 + strlen(key)] == '=') return at + 2 + strlen(key);
    return "";
}

static bool property_is(const State *state, const char *key, const char *value)
{
    return strncmp(property(state, key), value, strlen(value)) == 0;
}

static const Tint *find_tint(const State *state, const Tint *tints, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (has_word(state, tints[i].words)) return &tints[i];
    return NULL;
}

static uint32_t halfway(uint32_t a, uint32_t b)
{
    return (a >> 1 & 0x7f7f7f) + (b >> 1 & 0x7f7f7f);
}

static uint32_t state_color(const State *state)
{
    const Tint *tint = has_word(state, dyed_families) ? find_tint(state, dyes, COUNT_OF(dyes)) : NULL;
    if (tint && has_word(state, "terracotta") && !has_word(state, "glazed"))
        return halfway(tint->color, TERRACOTTA_COLOR);
    if (!tint && has_word(state, "leaves")) tint = find_tint(state, foliage, COUNT_OF(foliage));
    if (!tint && has_word(state, "log wood stem hyphae") && !has_word(state, "stripped"))
        tint = find_tint(state, barks, COUNT_OF(barks));
    if (!tint) tint = find_tint(state, materials, COUNT_OF(materials));
    /* Strangers get greys that differ a little, so that they can be told apart. */
    return tint ? tint->color : 0x787878 + ((uint32_t)text_hash_caseless(state->name) & 0x1f1f1f);
}

static bool joins(const State *state, const char *side)
{
    return property_is(state, side, "true") || property_is(state, side, "low") || property_is(state, side, "tall");
}

static const Shape *find_shape(const State *state)
{
    static const Shape full = {"", FORM_BOX, {1, 1, 1}, 1}, stalk = {"", FORM_BOX, {0.1875, 1, 0.1875}, 1},
                       open_trapdoor = {"", FORM_PANEL, {1, 1, 0.1875}, 1};
    if (is_named(state, "bamboo")) return &stalk;
    if (is_named(state, "packed_ice blue_ice")) return &full;
    if (has_word(state, "trapdoor") && property_is(state, "open", "true")) return &open_trapdoor;
    /* A small block stands on the floor of its voxel, so one that hangs from the ceiling is better whole. */
    if (has_word(state, "slab") && (property_is(state, "type", "top") || property_is(state, "type", "double")))
        return &full;
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (has_word(state, shapes[i].words)) return &shapes[i];
    return &full;
}

static void give_shape(const State *state, BlockType *type)
{
    const Shape *shape = find_shape(state);
    memcpy(type->size, shape->size, sizeof type->size);
    type->opacity = shape->opacity;
    if (shape->form == FORM_PANEL && (property_is(state, "facing", "east") || property_is(state, "facing", "west"))) {
        type->size[0] = shape->size[2];
        type->size[2] = shape->size[0];
    }
    if (shape->form == FORM_POST) {
        if (joins(state, "east") || joins(state, "west")) type->size[0] = 1;
        if (joins(state, "north") || joins(state, "south")) type->size[2] = 1;
    }
    if (is_named(state, "snow")) {
        char layers = *property(state, "layers");
        type->size[1] = (layers >= '1' && layers <= '8' ? layers - '0' : 1) / 8.0;
    }
}

static void give_matter(const State *state, BlockType *type)
{
    if (is_named(state, "water bubble_column lava")) {
        BlockType water = block_type_builtin(BLOCK_WATER);
        type->matter = MATTER_LIQUID;
        type->speed = water.speed;
        type->opacity = is_named(state, "lava") ? 1 : water.opacity;
    } else if (is_named(state, "light structure_void")) {
        type->matter = MATTER_GAS;
        type->opacity = 0;
    }
}

BlockType minecraft_block_type(const char *name)
{
    State state = {.properties = name + strcspn(name, "[")};
    const char *colon = memchr(name, ':', (size_t)(state.properties - name)), *start = colon ? colon + 1 : name;
    snprintf(state.name, sizeof state.name, "%.*s", (int)(state.properties - start), start);
    bool vanilla = !colon || strncmp(name, "minecraft:", strlen("minecraft:")) == 0;
    if (vanilla && is_named(&state, "air cave_air void_air")) return block_type_builtin(BLOCK_AIR);

    BlockType type = block_type_named(name);
    type.color = state_color(&state);
    give_shape(&state, &type);
    give_matter(&state, &type);
    for (size_t i = 0; i < COUNT_OF(twins); i++) {
        if (!is_named(&state, twins[i].names)) continue;
        BlockType twin = block_type_builtin(twins[i].like);
        memcpy(type.textures, twin.textures, sizeof type.textures);
    }
    return type;
}
