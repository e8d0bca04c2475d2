/* changes.h: the net difference between revisions of one world. Threads: the view's. */
#pragma once

#include "service/read/history.h"

/* `before` is the chunk that the change applies to. */
typedef Status ChangeVisitor(void *context, const ChunkChange *change, const Chunk *before);

/* Visits the net change from one revision to another, in either direction, chunk by chunk in order. Both are kept, and
 * at most the view's. Of the filter it takes the box, the actor and the label: with either of those, a voxel goes from
 * what the first such commit found to what the last one left. */
Status changes_visit(const View *view, int64_t from, int64_t to, const CommitFilter *filter, ChangeVisitor *visit,
                     void *context);
/* Visits what differs within the box, if anything does. */
Status changes_visit_chunk(ChunkPos pos, const Chunk *before, const Chunk *after, VoxelBox box, ChangeVisitor *visit,
                           void *context);
/* Adds the chunks in a box that have changed after a revision, which may be pruned. */
Status changes_find_chunks(const View *view, int64_t after, VoxelBox box, PosMap *chunks);
