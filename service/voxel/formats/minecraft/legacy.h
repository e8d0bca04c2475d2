/* legacy.h: the numeric blocks of Minecraft before 1.13, as states.
 *
 * A cell does not say all that a state does: the rest follows from its neighbours, or lies in its block entity. So a
 * cell first becomes a key, which is cheap, and each distinct key is then spelt once.
 * Threads: any. */
#pragma once

#include "service/voxel/blocks/block_state.h"
#include "service/voxel/formats/minecraft/nbt.h"

/* States are spelt as 1.16.5 does, with all of their properties, sorted. */
enum { LEGACY_DATA_VERSION = 2586 };

/* id << 4 | meta */
typedef uint16_t LegacyCell;
/* The cell, with LEGACY_DETAIL_BITS above it. Equal keys are equal states. */
typedef uint32_t LegacyKey;
enum { LEGACY_DETAIL_BITS = 9 };

typedef struct {
    /* Is asked for cells up to one step away on each axis. 0, which is air, where there is none. */
    LegacyCell (*cell_at)(const void *context, VoxelPos pos);
    const void *context;
} LegacyCells;

/* If not, the cell is its own key. It is the same for each meta of an id. */
bool legacy_needs_neighbours(LegacyCell cell);
/* For any cell, which lies at `pos`. */
LegacyKey legacy_key(LegacyCell cell, const LegacyCells *cells, VoxelPos pos);
/* Adds what a block entity says: the colour of a bed or banner, the kind of a skull, a pot's plant or a note. Any other
 * key comes back as it is. */
LegacyKey legacy_key_with_entity(LegacyKey key, Nbt entity);

/* Such as "minecraft:oak_log[axis=y]". An id that the game never had, as from a mod, gives false and a name such as
 * "legacy:2001[meta=3]". */
bool legacy_state(LegacyKey key, char name[BLOCK_NAME_MAX + 1]);
/* The id that 1.12 gave a name such as "minecraft:log", or -1. */
int legacy_id(Bytes name);
