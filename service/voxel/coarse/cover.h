/* cover.h: what edits have done to one coarse cell, as against the generated land. Threads: plain values. */
#pragma once

#include "service/voxel/blocks/block_table.h"

/* Levels from this one up keep their covers in storage. Those below are quick to measure from the chunks. */
enum { COVER_STORED_FROM_LOD = 3, COVER_WHOLE = 16 };

/* All zero if nothing to speak of. Plants, torches and the like count as air. */
typedef struct {
    BlockId block; /* the commonest top of the seen columns, or air if they are dug through; else one that was built */
    uint8_t built, dug; /* in 16ths of its voxels: those that were air and are not, and the reverse */
    uint8_t seen;       /* in 16ths of its columns: those whose top, within the cell, has changed */
    bool is_covered;    /* the generated land goes on above those columns */
} Cover;

/* A chunk that edits have changed. `above` is the generated one over it, and is read for the top cells only. */
typedef struct {
    const Chunk *edited, *generated, *above;
    const BlockTable *blocks;
} EditedChunk;

/* All but the block is stored as one number, which is 0 for none. */
uint16_t cover_pack(Cover cover);
Cover cover_unpack(BlockId block, uint16_t shares);
