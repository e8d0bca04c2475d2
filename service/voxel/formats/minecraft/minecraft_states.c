/* The states that an export writes. All of them exist in Minecraft 1.16. */
#include "service/voxel/formats/common/census.h"
#include "service/voxel/formats/minecraft/minecraft.h"

#include <stdio.h>
#include <string.h>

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

struct StandIns {
    BlockType types[COUNT_OF(dyes) * COUNT_OF(dyed_families) + COUNT_OF(undyed)];
};

StandIns *minecraft_stand_ins(void)
{
    StandIns *stand_ins = memory_alloc(sizeof *stand_ins);
    BlockType *next = stand_ins->types;
    char state[64];
    for (size_t family = 0; family < COUNT_OF(dyed_families); family++)
        for (size_t dye = 0; dye < COUNT_OF(dyes); dye++) {
            snprintf(state, sizeof state, "minecraft:%s_%s", dyes[dye], dyed_families[family]);
            *next++ = minecraft_block_type(state);
        }
    for (size_t i = 0; i < COUNT_OF(undyed); i++) {
        snprintf(state, sizeof state, "minecraft:%s", undyed[i]);
        *next++ = minecraft_block_type(state);
    }
    return stand_ins;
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
    return is_state(type->name) ? type->name : NULL;
}

const char *minecraft_nearest_state(const StandIns *stand_ins, const BlockType *type)
{
    if (type->matter == MATTER_GAS) return builtin_states[BLOCK_AIR];
    if (type->matter == MATTER_LIQUID) return builtin_states[BLOCK_WATER];
    const BlockType *nearest = stand_ins->types;
    for (size_t i = 1; i < COUNT_OF(stand_ins->types); i++)
        if (looks_distance(type, &stand_ins->types[i]) < looks_distance(type, nearest)) nearest = &stand_ins->types[i];
    return nearest->name;
}
