/* minecraft.h: between Minecraft's block states and our block types. Threads: any. */
#pragma once

#include "service/voxel/blocks/block_type.h"

/* The type for a state such as "minecraft:oak_slab[type=bottom]", with that name and roughly its looks. Each kind of
 * air gives our own air. */
BlockType minecraft_block_type(const char *name);

/* Whether the game has a block such as "minecraft:oak_stairs", or has had at any time since 1.13 gave blocks states. */
bool minecraft_is_known(const char *family);

/* The states that can stand in for a type of ours, by their looks. The caller frees it. */
typedef struct StandIns StandIns;
StandIns *minecraft_stand_ins(void);

/* The state that a built-in or imported type is; NULL for any other. */
const char *minecraft_own_state(BlockId id, const BlockType *type);
/* The state that looks most like a type. It lives as long as `stand_ins`. */
const char *minecraft_nearest_state(const StandIns *stand_ins, const BlockType *type);
