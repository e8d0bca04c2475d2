/* volume.h: a dense box of block ids, x slowest and z fastest. Threads: as for any plain array. */
#pragma once

#include "service/voxel/grid/chunk.h"

typedef struct {
    int64_t size[3];
    BlockId *cells;
} Volume;

/* All zero. The caller has checked the size against its limit, and calls volume_free(). */
Volume volume_create(int64_t size_x, int64_t size_y, int64_t size_z);
Volume volume_for_box(VoxelBox box);
void volume_free(Volume *volume);

/* Copies the part of a chunk that lies in `box`, which is where the volume stands. */
void volume_take_chunk(Volume *volume, VoxelBox box, ChunkPos pos, const Chunk *chunk);

static inline size_t volume_cell_count(const Volume *volume)
{
    return (size_t)(volume->size[0] * volume->size[1] * volume->size[2]);
}

static inline size_t volume_index(const Volume *volume, int64_t x, int64_t y, int64_t z)
{
    return (size_t)((x * volume->size[1] + y) * volume->size[2] + z);
}
