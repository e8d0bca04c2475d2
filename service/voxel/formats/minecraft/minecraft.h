/* minecraft.h: between Minecraft's block states and our block types. Threads: any. */
#pragma once

#include "service/voxel/blocks/block_type.h"

enum {
    DATA_VERSION_OF_STATES = 1451, /* the first in which blocks have today's kind of names */
    DATA_VERSION_USUAL = 2586,     /* 1.16.5, which has all the stand-ins */
};

/* The type for a state such as "minecraft:oak_slab[type=bottom]", with that name, its shape and roughly its looks.
 * It takes any name. Each kind of air gives our own air. `data_version` is its file's, or 0 if there is none. */
BlockType minecraft_block_type(const char *name, int64_t data_version);

/* Whether the game has a block such as "minecraft:oak_stairs", or has had at any time since 1.13 gave blocks states. */
bool minecraft_is_known(const char *family);

/* The first data version, from DATA_VERSION_USUAL on, that has a state. */
uint32_t minecraft_least_version(const char *name);
/* A state of one data version, or of 0 if that is not known, as a later one spells it. */
void minecraft_upgrade(const char *name, uint32_t from, uint32_t to, char upgraded[BLOCK_NAME_MAX + 1]);
/* The id of the block entity that a state would have. */
void minecraft_entity_id(const char *name, char id[BLOCK_NAME_MAX + 1]);

/* The states that can stand in for a type of ours, by their looks. */
typedef struct StandIns StandIns;
StandIns *minecraft_stand_ins(void);
void minecraft_stand_ins_free(StandIns *stand_ins);

/* The state that a type is, if it is built in, the game's own, or from a game with mods; NULL for any other. */
const char *minecraft_own_state(BlockId id, const BlockType *type);
/* The state that is most like a type, in shape and looks. It lives as long as `stand_ins`. */
const char *minecraft_nearest_state(StandIns *stand_ins, const BlockType *type);
