/* The states that an export writes. All of them exist in Minecraft 1.16. */
#include "service/base/text.h"
#include "service/voxel/formats/common/census.h"
#include "service/voxel/formats/minecraft/minecraft.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Leaves that are not persistent decay once pasted. */
static const char *const builtin_states[BLOCK_BUILTIN_COUNT] = {
    [BLOCK_AIR] = "minecraft:air",
    [BLOCK_STONE] = "minecraft:stone",
    [BLOCK_DIRT] = "minecraft:dirt",
    [BLOCK_GRASS] = "minecraft:grass_block",
    [BLOCK_SAND] = "minecraft:sand",
    [BLOCK_SNOW] = "minecraft:snow_block",
    [BLOCK_WATER] = "minecraft:water",
    [BLOCK_WOOD] = "minecraft:oak_log",
    [BLOCK_LEAVES] = "minecraft:oak_leaves[persistent=true]",
    [BLOCK_PLANKS] = "minecraft:oak_planks",
    [BLOCK_GLASS] = "minecraft:glass",
    [BLOCK_COAL_ORE] = "minecraft:coal_ore",
    [BLOCK_IRON_ORE] = "minecraft:iron_ore",
    [BLOCK_GOLD_ORE] = "minecraft:gold_ore",
    [BLOCK_GRAVEL] = "minecraft:gravel",
    [BLOCK_DRY_GRASS] = "minecraft:grass_block[snowy=false]",
    [BLOCK_BIRCH_WOOD] = "minecraft:birch_log",
    [BLOCK_BIRCH_LEAVES] = "minecraft:birch_leaves[persistent=true]",
    [BLOCK_PINE_WOOD] = "minecraft:spruce_log",
    [BLOCK_PINE_LEAVES] = "minecraft:spruce_leaves[persistent=true]",
    [BLOCK_AUTUMN_LEAVES] = "minecraft:acacia_leaves[persistent=true]",
};

static const char *const dyes[] = {"white",      "orange", "magenta", "light_blue", "yellow", "lime",  "pink", "gray",
                                   "light_gray", "cyan",   "purple",  "blue",       "brown",  "green", "red",  "black"};
static const char *const dyed_families[] = {"concrete", "terracotta", "stained_glass"};
/* For the colours that the dyes miss. None of them falls, burns away or melts. */
static const char *const undyed[] = {"glass",      "sandstone",     "smooth_stone", "basalt",        "prismarine",
                                     "packed_ice", "diamond_block", "purpur_block", "emerald_block", "iron_block"};

#define LIBRARY_PREFIX "voxeld:"

/* Each of the library's types, and the game's nearest. */
static const char *const counterparts[][2] = {
    {"torch", "torch"},
    {"lantern", "lantern"},
    {"hanging_lantern", "lantern[hanging=true]"},
    {"lamp", "glowstone"},
    {"plank_stairs", "oak_stairs"},
    {"plank_slab", "oak_slab"},
    {"stone_stairs", "stone_stairs"},
    {"stone_slab", "stone_slab"},
    {"cobble_stairs", "cobblestone_stairs"},
    {"cobble_slab", "cobblestone_slab"},
    {"brick_stairs", "brick_stairs"},
    {"brick_slab", "brick_slab"},
    {"stone_brick_stairs", "stone_brick_stairs"},
    {"stone_brick_slab", "stone_brick_slab"},
    {"roof_stairs", "red_nether_brick_stairs"},
    {"roof_slab", "red_nether_brick_slab"},
    {"fence", "oak_fence"},
    {"gate", "oak_fence_gate"},
    {"wall", "cobblestone_wall"},
    {"brick_wall", "brick_wall"},
    {"door", "oak_door"},
    {"trapdoor", "oak_trapdoor"},
    {"ladder", "ladder"},
    {"pane", "glass_pane"},
    {"bars", "iron_bars"},
    {"bricks", "bricks"},
    {"stone_bricks", "stone_bricks"},
    {"cobble", "cobblestone"},
    {"tiles", "polished_diorite"},
    {"plaster", "white_concrete"},
    {"wool", "white_wool"},
    {"log", "oak_log"},
    {"beam", "stripped_oak_log"},
    {"bookshelf", "bookshelf"},
    {"crate", "barrel[facing=up]"},
    {"hay", "hay_block"},
    {"carpet", "red_carpet"},
    {"snow_layer", "snow"},
    {"red_flower", "poppy"},
    {"yellow_flower", "dandelion"},
    {"blue_flower", "cornflower"},
    {"daisy", "oxeye_daisy"},
    {"tulip", "orange_tulip"},
    {"tall_grass", "grass"},
    {"fern", "fern"},
    {"sapling", "oak_sapling"},
    {"wheat", "wheat[age=7]"},
    {"mushroom", "red_mushroom"},
};

struct StandIns {
    BlockType counterparts[COUNT_OF(counterparts)];
    char **spelt; /* the states with properties that were handed out */
    uint32_t spelt_count;
    BlockType types[COUNT_OF(dyes) * COUNT_OF(dyed_families) + COUNT_OF(undyed)];
};

StandIns *minecraft_stand_ins(void)
{
    StandIns *stand_ins = memory_zeroed(1, sizeof *stand_ins);
    BlockType *next = stand_ins->types;
    char state[64];
    for (size_t family = 0; family < COUNT_OF(dyed_families); family++)
        for (size_t dye = 0; dye < COUNT_OF(dyes); dye++) {
            snprintf(state, sizeof state, "minecraft:%s_%s", dyes[dye], dyed_families[family]);
            *next++ = minecraft_block_type(state, 0);
        }
    for (size_t i = 0; i < COUNT_OF(undyed); i++) {
        snprintf(state, sizeof state, "minecraft:%s", undyed[i]);
        *next++ = minecraft_block_type(state, 0);
    }
    for (size_t i = 0; i < COUNT_OF(counterparts); i++) {
        snprintf(state, sizeof state, "minecraft:%s", counterparts[i][1]);
        stand_ins->counterparts[i] = minecraft_block_type(state, 0);
    }
    return stand_ins;
}

void minecraft_stand_ins_free(StandIns *stand_ins)
{
    for (uint32_t i = 0; i < stand_ins->spelt_count; i++) free(stand_ins->spelt[i]);
    free((void *)stand_ins->spelt);
    free(stand_ins);
}

#define RESOURCE_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_.-"

/* "namespace:path", and perhaps "[key=value,...]". */
static bool is_state(const char *name)
{
    const char *colon = name + strspn(name, RESOURCE_LETTERS);
    if (colon == name || *colon != ':') return false;
    const char *rest = colon + 1 + strspn(colon + 1, RESOURCE_LETTERS "/");
    if (rest == colon + 1) return false;
    return *rest == '\0' || (*rest == '[' && strcmp(rest + 1 + strspn(rest + 1, RESOURCE_LETTERS "=,"), "]") == 0);
}

const char *minecraft_own_state(BlockId id, const BlockType *type)
{
    if (id < BLOCK_BUILTIN_COUNT) return builtin_states[id];
    BlockState state;
    if (!is_state(type->name) || block_state_parse(type->name, &state) != STATUS_OK) return NULL;
    /* Some of the game's old files have ids with no name, which legacy.h puts in this namespace. */
    if (strncmp(type->name, "legacy:", strlen("legacy:")) == 0) return NULL;
    return type->data_version || minecraft_is_known(state.family) ? type->name : NULL;
}

/* A library type's own, or else the one of the same shape that looks nearest. NULL if there is none. */
static const BlockType *find_counterpart(const StandIns *stand_ins, const BlockType *type, const char *family)
{
    const bool is_library = strncasecmp(family, LIBRARY_PREFIX, strlen(LIBRARY_PREFIX)) == 0;
    const BlockType *nearest = NULL;
    for (size_t i = 0; i < COUNT_OF(counterparts); i++) {
        const BlockType *other = &stand_ins->counterparts[i];
        if (other->shape != type->shape) continue;
        if (is_library && text_equal_caseless(family + strlen(LIBRARY_PREFIX), counterparts[i][0])) return other;
        if (type->shape && (!nearest || looks_distance(type, other) < looks_distance(type, nearest))) nearest = other;
    }
    return nearest;
}

/* The counterpart, with those of the state's properties that its shape knows. */
static const char *in_state(StandIns *stand_ins, const BlockType *counterpart, const BlockState *state)
{
    BlockState theirs;
    if (block_state_parse(counterpart->name, &theirs) != STATUS_OK) return counterpart->name;
    for (const KnownProperty *known = block_shape_properties(counterpart->shape); known->key; known++) {
        const char *value = block_state_get(state, known->key);
        if (value) block_state_set(&theirs, known->key, value);
    }
    /* The game's torch on a wall is another block. */
    if (counterpart->shape == BLOCK_SHAPE_TORCH && theirs.count > 0) {
        if (strcmp(theirs.properties[0].value, "up") == 0) return counterpart->name;
        text_copy(theirs.family, sizeof theirs.family, "minecraft:wall_torch");
    }
    char *name = memory_alloc(BLOCK_NAME_MAX + 1);
    *ARRAY_PUSH(stand_ins->spelt, stand_ins->spelt_count) = name;
    return block_state_spell(&theirs, name) ? name : counterpart->name;
}

const char *minecraft_nearest_state(StandIns *stand_ins, const BlockType *type)
{
    if (type->matter == MATTER_GAS) return builtin_states[BLOCK_AIR];
    if (type->matter == MATTER_LIQUID) return builtin_states[BLOCK_WATER];
    BlockState state;
    if (block_state_parse(type->name, &state) != STATUS_OK) state.count = 0;
    const BlockType *counterpart = find_counterpart(stand_ins, type, state.family);
    if (counterpart) return in_state(stand_ins, counterpart, &state);

    const BlockType *nearest = stand_ins->types;
    for (size_t i = 1; i < COUNT_OF(stand_ins->types); i++)
        if (looks_distance(type, &stand_ins->types[i]) < looks_distance(type, nearest)) nearest = &stand_ins->types[i];
    return nearest->name;
}
