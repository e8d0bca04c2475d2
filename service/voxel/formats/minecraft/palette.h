/* palette.h: the names of states as Minecraft's files give them. Threads: any. */
#pragma once

#include "service/voxel/blocks/block_state.h"
#include "service/voxel/formats/minecraft/nbt.h"

/* Checks a name such as "oak_log[axis=x]", and gives it the game's namespace if it has none. */
Status palette_name_state(Bytes name, char state[BLOCK_NAME_MAX + 1]);
/* From an item of a palette: a name and properties, which it sorts as the game does, or a name alone. */
Status palette_entry_state(Nbt entry, char state[BLOCK_NAME_MAX + 1]);
