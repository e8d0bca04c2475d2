/* states.h: numbers the states of a pack as they are met, so that each is spelt once.
 * Threads: one at a time. */
#pragma once

#include "service/voxel/formats/minecraft/legacy.h"
#include "service/voxel/formats/pack/pack.h"

/* What a save's own structure_void is given. It cannot be sent by its name, which would leave the world alone. */
enum { STATE_DROPPED = PACK_VALUES_MAX };

/* Set `pack`, and zero the rest. Its owner calls states_forget() at the end, and whenever the pack starts anew. */
typedef struct {
    PackWriter *pack;
    PosMap hashes; /* of entries and keys, cut to 96 bits */
    BlockId *values;
} States;

/* For an item of a section's palette. */
Status states_of_entry(States *states, Nbt entry, int64_t data_version, BlockId *value);
Status states_of_legacy(States *states, LegacyKey key, BlockId *value);
void states_forget(States *states);
