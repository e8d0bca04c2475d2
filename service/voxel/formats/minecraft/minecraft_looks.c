/* Guesses a block's looks from the words in its name, so that blocks from mods and later releases fare well too:
 * "mossy_stone_brick_slab" takes its colour from "mossy" and its material from "stone_brick". In each table the first
 * row that has a word of the name wins. */
#include "service/voxel/formats/minecraft/minecraft_looks.h"

#include "service/base/text.h"

#include <stdio.h>
#include <string.h>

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

static const Tint tints[] = {
    /* Things whose other words would mislead. */
    {"chain_command_block", 0x84a598},
    {"cauldron anvil hopper chain spawner vault heavy_core brewing_stand", 0x45464a},
    {"ender_chest enchanting_table", 0x2c3a3e},
    {"nether_portal", 0x7a2fd0},
    {"portal_frame", 0x5b7861},
    {"end_portal gateway dragon wither respawn_anchor", 0x221d28},
    {"dead_bush dry_grass leaf_litter hanging_roots", 0x9a7a46},
    {"dead", 0x8d8780},
    {"tube_coral", 0x3557cf},
    {"brain_coral", 0xcf5b9f},
    {"bubble_coral", 0xa52aa2},
    {"fire_coral", 0xa8262f},
    {"horn_coral", 0xd8c742},
    {"dried_kelp", 0x333b27},
    {"pale_moss pale_hanging_moss closed_eyeblossom", 0x7a8074},
    {"end_rod pearlescent", 0xf2e9ee},
    {"verdant", 0xdcefd2},
    {"water bubble_column", 0x2f74b5},
    {"lava magma", 0xe2661a},
    {"soul_fire soul_torch soul_wall_torch soul_lantern", 0x58c8d2},
    {"sea_lantern beacon conduit", 0xb2d2c8},
    {"redstone_lamp", 0x9a6638},
    {"deepslate_coal_ore", 0x1c1c20},
    {"diamond", 0x66e4dc},
    {"emerald", 0x4cc862},
    {"lapis", 0x22468f},
    {"copper_ore", 0xc06b50},
    {"coal_ore", 0x3c3d41},
    {"iron_ore", 0xa48672},
    {"gold_ore", 0xc2a64e},
    {"redstone tnt weeping_vines", 0xb0200e},
    {"torch lantern glowstone shroomlight froglight fire candle", 0xf5c563},
    {"potted pot", 0x8a4c36},
    {"sapling propagule", 0x4d7f2c},
    {"tinted_glass", 0x2e2830},
    {"glass barrier", 0xcfe8f0},
    /* Timber. */
    {"dark_oak", 0x452d16},
    {"pale_oak", 0xe2d8d5},
    {"spruce barrel campfire", 0x735532},
    {"birch", 0xc4b27b},
    {"jungle", 0xa07352},
    {"acacia", 0xaa5b33},
    {"mangrove", 0x763732},
    {"cherry", 0xe1b3ad},
    {"bamboo scaffolding", 0xc0ac52},
    {"crimson", 0x673148},
    {"warped twisting_vines nether_sprouts", 0x2c6a64},
    {"oak plank bookshelf", 0xb58a54},
    /* Stone and masonry. */
    {"resin", 0xcf5c1c},
    {"mossy", 0x6f7c60},
    {"red_sandstone red_sand", 0xb7632a},
    {"soul_sand soul_soil", 0x503e32},
    {"sandstone sand", 0xdccc96},
    {"end_stone", 0xdbde9f},
    {"red_nether nether_wart", 0x5c0d0e},
    {"netherrack", 0x652a29},
    {"quartz calcite bone", 0xe9e4dc},
    {"nether_brick", 0x30181c},
    {"blackstone netherite debris", 0x332d35},
    {"deepslate basalt bedrock", 0x4b4b4f},
    {"obsidian coal sculk", 0x17151f},
    {"dark_prismarine", 0x345c4c},
    {"prismarine", 0x63a498},
    {"purpur amethyst chorus shulker", 0xa078b4},
    {"granite dripstone", 0x966a57},
    {"diorite", 0xc0c0c1},
    {"tuff", 0x6c6d66},
    {"smooth_stone clay", 0xa0a3a9},
    {"cobblestone furnace smoker dispenser dropper observer piston lever crafter", 0x77777a},
    {"stone andesite stonecutter grindstone lodestone repeater comparator", 0x85868a},
    {"mud_brick packed_mud", 0x8c6a50},
    {"brick", 0x985a4a},
    {"terracotta", TERRACOTTA_COLOR},
    {"gravel", 0x8d8780},
    /* Metals and gems. */
    {"oxidized", 0x52a285},
    {"weathered", 0x6c996e},
    {"exposed", 0xa17d68},
    {"copper lightning_rod", 0xc06b50},
    {"gold bell light_weighted", 0xf3cd3e},
    {"iron heavy_weighted rail", 0xcfd0d2},
    {"slime", 0x6fc05b},
    /* Ground and what grows on it. */
    {"snow cobweb tripwire", 0xf1f5fa},
    {"ice", 0x93b8f5},
    {"path", 0x957a44},
    {"podzol mud", 0x57422a},
    {"mycelium", 0x6f6366},
    {"dirt farmland root", 0x7d5a3c},
    {"hay wheat sponge honey honeycomb beehive bee_nest", 0xcbab3c},
    {"pumpkin_stem", 0x4d7f2c},
    {"pumpkin torchflower open_eyeblossom", 0xcb781c},
    {"dandelion sunflower wildflowers", 0xf0d434},
    {"poppy rose red_mushroom", 0xc22f2a},
    {"cornflower orchid pitcher", 0x4a7ee0},
    {"allium lilac peony petal coral blossom cactus_flower", 0xcf90d6},
    {"daisy bluet valley mushroom_stem skull egg cake target ghast frogspawn", 0xdcdccf},
    {"zombie creeper", 0x5a9a4a},
    {"mushroom cocoa head", 0x95704f},
    {"grass", 0x6aa442},
    {"fern vine moss bush cactus kelp seagrass lily_pad cane melon azalea dripleaf lichen carrot potatoes beetroot "
     "stem pickle",
     0x4d7f2c},
    {"chest table ladder lectern loom composter jukebox note_block sign daylight_detector creaking_heart", 0x97723e},
};

/* Textures are painted in the block's colour, unless they name one. */
typedef struct {
    const char *words;
    const char *side;
    const char *end; /* above and below; NULL if like the side */
    bool cutout;
    const char *condition;
} Material;

#define PLAIN(words, texture)             \
    {                                     \
        words, texture, NULL, false, NULL \
    }
#define CAPPED(words, side, end)      \
    {                                 \
        words, side, end, false, NULL \
    }
#define CUT(words, texture)              \
    {                                    \
        words, texture, NULL, true, NULL \
    }
#define CUT_IF(words, condition, texture)     \
    {                                         \
        words, texture, NULL, true, condition \
    }

static const Material plants[] = {
    CUT("cobweb", "web"),
    CUT("coral dead_bush root", "twigs"),
    CUT("fire", "fire"),
    CUT("sapling propagule", "sapling"),
    CUT("mushroom fungus", "mushroom"),
    CUT("tulip torchflower pitcher", "tulip"),
    CUT_IF("sunflower lilac", "half=lower", "reeds.4d7f2c"),
    CUT("rose_bush peony", "blossoms"),
    CUT_IF("berry", "age=2 3", "blossoms.c22f2a"),
    CUT("daisy bluet sunflower", "daisy"),
    CUT("allium lilac valley", "flower_spike"),
    CUT("flower blossom eyeblossom cornflower dandelion poppy orchid rose", "flower"),
    CUT_IF("wheat", "age=0 1 2 3", "sprouts.4d7f2c"),
    CUT_IF("wheat", "age=4 5 6", "crop.8aa43c"),
    CUT("wheat", "crop"),
    CUT("carrot potatoes beetroot sprout wart", "sprouts"),
    CUT("vine moss", "vine"),
    CUT("cane kelp dripleaf", "reeds"),
    CUT("fern", "fern"),
    CUT("bush", "bush"),
    CUT_IF("tall_grass tall_seagrass", "half=upper", "sprouts"),
};

static const Material materials[] = {
    /* Things, whatever they are made of. */
    PLAIN("packed_ice blue_ice end_portal", "polished"),
    PLAIN("cauldron", "metal"),
    PLAIN("command", "carved"),
    CAPPED("potted", "plaster", "leaves.4d7f2c"),
    PLAIN("door", "door"),
    CUT("trapdoor", "trapdoor"),
    CUT("ladder", "ladder"),
    CUT("bars spawner grate", "bars"),
    CAPPED("rail", "metal.45464a", "rails"),
    CUT("vine lichen vein clump", "vine"),
    CUT("lily_pad", "lily_pad"),
    CUT("petal wildflowers litter frogspawn", "petals"),
    CAPPED("torch", "torch", "flame"),
    CAPPED("jack_o_lantern", "glow", "ribs.cb781c"),
    PLAIN("sea_lantern glowstone shroomlight froglight lamp bulb beacon lava magma amethyst", "glow"),
    CAPPED("lantern", "lantern", "metal.45464a"),
    {"soul_campfire", "wood.6b4e2e", "glow.58c8d2", false, "lit=true"},
    {"campfire", "wood.6b4e2e", "glow.f59a2c", false, "lit=true"},
    PLAIN("chain", "chain"),
    CAPPED("bookshelf", "bookshelf", "planks"),
    CAPPED("chest", "chest", "crate"),
    PLAIN("barrel table loom composter jukebox note_block beehive shulker scaffolding", "crate"),
    PLAIN("wool carpet bed banner", "wool"),
    PLAIN("stained tinted ice portal", "stained_glass"),
    PLAIN("glass barrier", "glass"),
    /* Timber. */
    PLAIN("leaves azalea wart_block moss", "leaves"),
    CAPPED("stripped bamboo_block", "grain", "grain_end"),
    PLAIN("birch_wood", "birch_wood"),
    CAPPED("log crimson_stem warped_stem", "wood", "wood_end"),
    PLAIN("wood hyphae root campfire", "wood"),
    PLAIN("nylium", "grass_top"),
    PLAIN("plank oak spruce birch jungle acacia mangrove cherry bamboo crimson warped sign lectern", "planks"),
    /* Stone and masonry. */
    PLAIN("deepslate_coal_ore deepslate_iron_ore deepslate_gold_ore deepslate_copper_ore deepslate_redstone_ore "
          "deepslate_lapis_ore deepslate_emerald_ore deepslate_diamond_ore",
          "deep_nuggets"),
    PLAIN("ore", "nuggets"),
    PLAIN("chiseled glazed furnace smoker dispenser dropper observer piston crafter lodestone target", "carved"),
    PLAIN("tile dark_prismarine purpur_block purpur_slab purpur_stairs cut_copper honeycomb", "tiles"),
    PLAIN("stone_brick blackstone_brick deepslate_brick quartz_brick prismarine_brick tuff_brick", "stone_bricks"),
    PLAIN("brick", "bricks"),
    CAPPED("pillar bone basalt pumpkin melon cactus tnt", "ribs", "carved"),
    PLAIN("polished smooth_stone cut quartz_block slime honey", "polished"),
    PLAIN("smooth concrete terracotta quartz clay", "plaster"),
    CAPPED("sandstone", "sandstone", "plaster"),
    PLAIN("cobblestone cobbled bedrock netherrack prismarine raw", "cobble"),
    PLAIN("stone andesite diorite granite deepslate blackstone tuff calcite dripstone obsidian grindstone", "stone"),
    PLAIN("iron gold copper netherite diamond emerald lapis redstone_block weighted anvil hopper", "metal"),
    /* Ground. */
    PLAIN("hay", "straw"),
    CAPPED("farmland", "dirt", "ribs.5e412a"),
    CAPPED("podzol mycelium path", "dirt.7d5a3c", "dirt"),
    PLAIN("dirt mud soil soul_sand", "dirt"),
    PLAIN("gravel coral sponge sculk coal", "gravel"),
    PLAIN("sand", "sand"),
    PLAIN("snow", "snow"),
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
    {"oak_log", BLOCK_WOOD},
    {"oak_leaves dark_oak_leaves jungle_leaves", BLOCK_LEAVES},
    {"oak_planks oak_slab oak_stairs oak_fence oak_fence_gate", BLOCK_PLANKS},
    {"glass glass_pane", BLOCK_GLASS},
    {"coal_ore", BLOCK_COAL_ORE},
    {"iron_ore", BLOCK_IRON_ORE},
    {"gold_ore", BLOCK_GOLD_ORE},
    {"gravel", BLOCK_GRAVEL},
    {"birch_log", BLOCK_BIRCH_WOOD},
    {"birch_leaves", BLOCK_BIRCH_LEAVES},
    {"spruce_log", BLOCK_PINE_WOOD},
    {"spruce_leaves", BLOCK_PINE_LEAVES},
};

static const Tint *find_tint(const Wording *block, const Tint *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (wording_has(block, list[i].words)) return &list[i];
    return NULL;
}

static uint32_t halfway(uint32_t a, uint32_t b)
{
    return (a >> 1 & 0x7f7f7f) + (b >> 1 & 0x7f7f7f);
}

static uint32_t block_color(const Wording *block)
{
    const Tint *tint = wording_has(block, dyed_families) ? find_tint(block, dyes, COUNT_OF(dyes)) : NULL;
    if (tint && wording_has(block, "terracotta") && !wording_has(block, "glazed"))
        return halfway(tint->color, TERRACOTTA_COLOR);
    if (!tint && wording_has(block, "leaves")) tint = find_tint(block, foliage, COUNT_OF(foliage));
    if (!tint && wording_has(block, "log wood crimson_stem warped_stem hyphae") && !wording_has(block, "stripped"))
        tint = find_tint(block, barks, COUNT_OF(barks));
    if (!tint) tint = find_tint(block, tints, COUNT_OF(tints));
    /* Strangers get greys that differ a little, so that they can be told apart. */
    return tint ? tint->color : 0x787878 + ((uint32_t)text_hash_caseless(block->path) & 0x101010);
}

static const Material *find_material(const Wording *block, bool is_plant)
{
    static const Material grass = CUT("", "tall_grass"), plaster = PLAIN("", "plaster");
    const Material *list = is_plant ? plants : materials;
    for (size_t i = 0; i < (is_plant ? COUNT_OF(plants) : COUNT_OF(materials)); i++)
        if (wording_has(block, list[i].words) && wording_meets(block, list[i].condition)) return &list[i];
    return is_plant ? &grass : &plaster;
}

static double block_opacity(const Wording *block)
{
    if (wording_has(block, "barrier")) return 0.1;
    const bool is_clear = wording_has(block, "glass pane ice") && !wording_is(block, "packed_ice blue_ice");
    return is_clear || wording_is(block, "nether_portal") ? 0.4 : 1;
}

void minecraft_give_looks(const Wording *block, bool is_plant, BlockType *type)
{
    const Material *material = find_material(block, is_plant);
    type->color = block_color(block);
    type->opacity = block_opacity(block);
    type->cutout = material->cutout;
    for (Face face = 0; face < FACE_COUNT; face++) {
        const char *texture = face / 2 == 1 && material->end ? material->end : material->side;
        if (strchr(texture, '.'))
            text_copy(type->textures[face], sizeof type->textures[face], texture);
        else
            snprintf(type->textures[face], sizeof type->textures[face], "%s.%06x", texture, type->color);
    }
    for (size_t i = 0; i < COUNT_OF(twins); i++) {
        if (!wording_is(block, twins[i].names)) continue;
        BlockType twin = block_type_builtin(twins[i].like);
        memcpy(type->textures, twin.textures, sizeof type->textures);
    }
}
