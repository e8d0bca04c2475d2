/* block_entity.h: a block entity's NBT as the data on its voxel. See docs/files.md.
 *
 * Its fields become plain JSON, without those that give its position. What JSON cannot tell stands beside them, under
 * NBT_TYPES_KEY, in a tree of the same shape:
 *
 *   {"id":"minecraft:chest","Items":[{"Slot":0,"id":"minecraft:egg"}],"nbt_types":{"Items":[{"Slot":"byte"}]}}
 *
 * Ints and strings need no entry, and a list's last entry holds for the rest of its items. A long that a double cannot
 * hold, and a number that is not finite, are written as strings.
 * Threads: any. */
#pragma once

#include "service/voxel/formats/minecraft/nbt.h"

#define NBT_TYPES_KEY "nbt_types"

extern const char *const nbt_type_names[NBT_LONG_ARRAY + 1];

/* Whether a key at the top is one that is never carried over as it is. */
bool block_entity_reserves(Bytes name);

/* Puts compact JSON in the place of what `json` held, with no zero after it. `id` is for an entity that names none, and
 * may be absent, as `entity` may. False if the text would pass `bytes_max`. */
bool block_entity_to_json(Nbt entity, Nbt id, size_t bytes_max, Buffer *json);
