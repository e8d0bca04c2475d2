/* cover.h: how edits show at coarse levels of detail.
 *
 * A coarse cell is the generator's own sample until edits have changed an eighth of its voxels. That is the largest
 * share which a cube of the cell's size is sure to take in some cell, wherever it lies. So an edit as large as a cell
 * always shows, and a much smaller one leaves the land around it as it was. What was built wins over what was dug.
 * Threads: plain values. */
#pragma once

#include "service/voxel/grid/chunk.h"

/* Levels from this one up keep their covers in storage. Those below are quick to measure from the chunks. */
enum { COVER_STORED_FROM_LOD = 3 };

/* What edits have done to one cell. All zero if nothing to speak of. */
typedef struct {
    BlockId block;   /* the commonest of the blocks that were put there */
    uint16_t shares; /* in 32nds of the cell: the low byte now holds another block, the high byte now air */
} Cover;

/* Of the cell at a level from 1 to 3 whose least voxel has this index in the chunk. */
Cover cover_measure(const Chunk *edited, const Chunk *generated, int lod, int index);
Cover cover_merge(const Cover children[8]);

/* Both write the edits that show into a writable node. The first, at level 1 or 2, takes them from a chunk below
 * the node; the second from the node's stored covers. */
void cover_show_chunk(Chunk **node, int lod, ChunkPos pos, const Chunk *edited, const Chunk *generated);
void cover_show_stored(Chunk **node, const Chunk *blocks, const Chunk *shares);
