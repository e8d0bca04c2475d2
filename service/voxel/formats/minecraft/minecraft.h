/* minecraft.h: between Minecraft's block states and our block types. Threads: any. */
#pragma once

#include "service/voxel/blocks/block_type.h"

/* The type for a state such as "minecraft:oak_slab[type=bottom]", with that name, its shape and roughly its looks.
 * It takes any name. Each kind of air gives our own air. `data_version` is its file's, or 0 if there is none. */
BlockType minecraft_block_type(const char *name, int64_t data_version);

/* Whether the game has a block such as "minecraft:oak_stairs", or has had at any time since 1.13 gave blocks states. */
bool minecraft_is_known(const char *family);

/* The states that can stand in for a type of ours, by their looks. */
typedef struct StandIns StandIns;
StandIns *minecraft_stand_ins(void);
void minecraft_stand_ins_free(StandIns *stand_ins);

/* The state that a built-in or imported type is; NULL for any other. */
const char *minecraft_own_state(BlockId id, const BlockType *type);
/* The state that is most like a type, in shape and looks. It lives as long as `stand_ins`. */
const char *minecraft_nearest_state(StandIns *stand_ins, const BlockType *type);
