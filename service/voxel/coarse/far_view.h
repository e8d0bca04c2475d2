/* far_view.h: how edits show in a coarse node.
 *
 * Edited land ends at the nearest cell border, and its top cell has the block that is seen from above. A cube as
 * large as a cell always shows, as does a wide floor of any thickness. A much smaller edit leaves the cell as it was.
 * Threads: one at a time for each FarView. */
#pragma once

#include "service/voxel/coarse/cover.h"

/* The covers of a node, and of the cells just under and over it. Release it with free(). */
typedef struct FarView FarView;

FarView *far_view_create(NodePos node);
/* At level 1 or 2, from a chunk in the node or next to it above or below. */
void far_view_measure(FarView *view, ChunkPos pos, const EditedChunk *chunk);
/* From the stored covers of the node, or of the one `step` (-1 or 1) along y. */
void far_view_take(FarView *view, int step, const Chunk *blocks, const Chunk *shares);

/* Whether it needs the generated node at that step. */
bool far_view_needs(const FarView *view, int step);
/* A sealed node, from the generated ones at steps -1, 0 and 1. One that is not needed may be NULL. */
Chunk *far_view_show(const FarView *view, const Chunk *const generated[3], const BlockTable *blocks);
