/* column.h: the NBT of one of the game's chunks, 16 by 16 voxels and as high as its dimension, in any layout since 1.2.
 *
 * A column is a view of the bytes that it was opened on. Opening it finds its parts, and decodes no block.
 * Threads: any. */
#pragma once

#include "service/voxel/formats/anvil/region.h"
#include "service/voxel/formats/minecraft/legacy.h"

enum { SECTION_SIDE = 16, SECTION_CELLS = 4096, SECTION_Y_MIN = -128, SECTIONS_MAX = 256 };

/* A cube of 16 a side, whose cells run along x, then z, then y. It has either states or numeric ids. */
typedef struct {
    int y;
    Nbt palette, indices;
    const uint8_t *ids, *metas, *high_ids; /* the last two have half a byte a cell, and either may be NULL */
} StoredSection;

typedef struct {
    int64_t data_version; /* 0 up to 1.8 */
    bool has_pos, is_finished, has_biomes;
    ColumnPos pos;       /* as it says itself */
    int lowest, highest; /* the sections of its dimension; those that are not stored are air */
    Nbt block_entities;
    uint64_t entities, scheduled_updates;
    int section_count;
    StoredSection sections[SECTIONS_MAX];
} Column;

Status column_open(Bytes nbt, Column *column);
/* The numeric block at a voxel, of which only the lowest four bits of x and z count. Air where there is none. */
LegacyCell column_legacy_cell(const Column *column, VoxelPos pos);

static inline bool column_is_in_box(ColumnPos pos, VoxelBox box)
{
    return pos.x >= box.min.x >> 4 && pos.x <= box.max.x >> 4 && pos.z >= box.min.z >> 4 && pos.z <= box.max.z >> 4;
}

static inline int section_index(VoxelPos pos)
{
    return (int)((pos.y & 15) << 8 | (pos.z & 15) << 4 | (pos.x & 15));
}

static inline LegacyCell section_legacy_cell(const StoredSection *section, int index)
{
    const int shift = index % 2 * 4;
    const int high = section->high_ids ? section->high_ids[index / 2] >> shift & 15 : 0;
    const int meta = section->metas ? section->metas[index / 2] >> shift & 15 : 0;
    return (LegacyCell)(high << 12 | section->ids[index] << 4 | meta);
}
