/* tally.h: how many voxels there are of each block. Threads: one at a time. */
#pragma once

#include "service/voxel/grid/chunk.h"

/* `{0}` is an empty one; its owner calls tally_free(). */
typedef struct {
    uint64_t *counts; /* by block id */
    uint32_t size;
} Tally;

typedef struct {
    BlockId block;
    uint64_t count;
} BlockCount;

/* A tally without its zeros, by rising id. Its owner frees `items`. */
typedef struct {
    BlockCount *items;
    uint32_t count;
} BlockCounts;

void tally_free(Tally *tally);
void tally_grow(Tally *tally, BlockId block);
void tally_add_ids(Tally *tally, const BlockId *ids, size_t count);
void tally_add_cells(Tally *tally, const Chunk *chunk, int index, int count);
void tally_add_counts(Tally *tally, BlockCounts counts);
BlockCounts tally_list(const Tally *tally);

static inline void tally_add(Tally *tally, BlockId block, uint64_t count)
{
    if (block >= tally->size) tally_grow(tally, block);
    tally->counts[block] += count;
}
