/* edited_nodes.h: which nodes have edits under them, and since when.
 *
 * A chunk is marked by the first commit that can change its mesh, and so are the nodes above it. One look-up thus
 * tells that a far node is as generated, or that a viewer must descend into what the generator calls empty sky.
 * Threads: the view's. */
#pragma once

#include "service/read/view.h"

Status edited_nodes_has(const View *view, NodePos node, bool *marked);
/* The revision that marked it, or 0. */
Status edited_nodes_since(const View *view, NodePos node, int64_t *since);
/* The highest marked node in the column of `from`, at or below it. Later revisions' marks count too. */
Status edited_nodes_highest(const View *view, NodePos from, bool *found, int32_t *y);
/* Marks a chunk and the nodes above it, for a revision after the view's. `known` gathers those that are dealt with. */
Status edited_nodes_mark(const View *view, ChunkPos pos, int64_t revision, PosMap known[LOD_COUNT], Writes *writes);
