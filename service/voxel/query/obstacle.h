/* obstacle.h: what stops a ray or a moving box, given a mask with bit `1 << matter` set for each matter that does.
 * Threads: any. */
#pragma once

#include "service/voxel/query/voxel_source.h"

enum { NO_AXIS = -1, BRICK_SHIFT = 3, BRICK_SIDE = 1 << BRICK_SHIFT };

/* Air never is one. */
static inline bool block_is_obstacle(const BlockTable *blocks, BlockId block, unsigned matter_mask)
{
    return block < blocks->count && (blocks->matters[block] & matter_mask);
}

static inline bool block_is_ignored(const VoxelSource *source, BlockId block)
{
    return source->ignored && source->ignored[block];
}

/* The bricks of a chunk that may hold an obstacle; 0 for a chunk of nothing but air, or water that stops nothing. */
static inline uint64_t obstacle_bricks(const BlockTable *blocks, const Chunk *chunk, unsigned matter_mask)
{
    if (chunk->layout != CHUNK_UNIFORM) return chunk_bricks(chunk);
    return block_is_obstacle(blocks, chunk->uniform, matter_mask) ? UINT64_MAX : 0;
}

/* Whether the brick around a voxel is one of these. */
static inline bool bricks_include(uint64_t bricks, VoxelPos voxel)
{
    int64_t x = voxel.x >> BRICK_SHIFT & 3, y = voxel.y >> BRICK_SHIFT & 3, z = voxel.z >> BRICK_SHIFT & 3;
    return bricks >> (16 * x + 4 * y + z) & 1;
}
