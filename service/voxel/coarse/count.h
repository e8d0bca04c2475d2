/* count.h: what a cover is worked out from. Private to this folder. Threads: plain values. */
#pragma once

#include "service/base/simd.h"
#include "service/voxel/coarse/cover.h"

enum { CANDIDATES_MAX = 12 };

/* Votes for blocks. Past the first dozen kinds in one cell, which one wins no longer matters. */
typedef struct {
    uint32_t total;
    int count;
    BlockId blocks[CANDIDATES_MAX];
    uint32_t votes[CANDIDATES_MAX];
} Poll;

static inline void vote(Poll *poll, BlockId block, uint32_t votes)
{
    poll->total += votes;
    int i = 0;
    while (i < poll->count && poll->blocks[i] != block) i++;
    if (i == CANDIDATES_MAX || votes == 0) return;
    if (i == poll->count) {
        poll->blocks[poll->count++] = block;
        poll->votes[i] = 0;
    }
    poll->votes[i] += votes;
}

/* What a cell's voxels, or its children, add up to. */
typedef struct {
    uint32_t built, dug;
    Poll tops[2]; /* of the seen columns: under the sky, and covered */
} Count;

static inline Cover cover_of(const Count *count, uint32_t voxels, uint32_t columns)
{
    const bool is_covered = count->tops[0].total * 4 < columns && count->tops[0].total < count->tops[1].total;
    const Poll *poll = &count->tops[is_covered];
    Cover cover = {.built = (uint8_t)((count->built * COVER_WHOLE + voxels / 2) / voxels),
                   .dug = (uint8_t)((count->dug * COVER_WHOLE + voxels / 2) / voxels),
                   .seen = (uint8_t)(poll->total * COVER_WHOLE / columns)};
    int winner = 0;
    for (int i = 1; i < poll->count; i++)
        if (poll->votes[i] > poll->votes[winner]) winner = i;
    if (cover.seen) cover.block = poll->blocks[winner];
    cover.is_covered = cover.seen && is_covered;
    /* However thin a wide floor is, it stays known as built. */
    if (count->built && !cover.built && cover.seen >= COVER_WHOLE / 4) cover.built = 1;
    return cover;
}

/* Then it takes a block that was built there. */
static inline bool cover_lacks_block(Cover cover)
{
    return cover.block == BLOCK_AIR && cover.built >= COVER_WHOLE / 8;
}

typedef void CoverMeasurer(const EditedChunk *chunk, int lod, int first, int last, Cover *covers);
KERNEL_DECLARE(CoverMeasurer, measure_covers);
