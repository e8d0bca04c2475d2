/* changes.h: the net difference between revisions of one world. Threads: the view's. */
#pragma once

#include "service/read/history.h"

/* Hears of each chunk whose blocks differ, and of each voxel whose data does. `before` is the chunk that the change
 * applies to. `json` is the new value, or empty. All is lent for the call. */
typedef struct {
    Status (*take_blocks)(void *context, const ChunkChange *change, const Chunk *before);
    Status (*take_datum)(void *context, VoxelPos pos, Bytes json);
    void *context;
} ChangeVisitor;

/* A world at a revision that is kept or pinned. */
typedef struct {
    const View *view;
    int64_t revision;
} Side;

/* Visits the net change from one revision to another, in either direction, chunk by chunk in order. Both are kept, and
 * at most the view's. Of the filter it takes the box, the actor and the label: with either of those, a voxel goes from
 * what the first such commit found to what the last one left. */
Status changes_visit(const View *view, int64_t from, int64_t to, const CommitFilter *filter,
                     const ChangeVisitor *visitor);
/* Both visit what differs within the box, if anything does. */
Status changes_visit_blocks(ChunkPos pos, const Chunk *before, const Chunk *after, VoxelBox box,
                            const ChangeVisitor *visitor);
Status changes_visit_data(ChunkPos pos, Side before, Side after, VoxelBox box, const ChangeVisitor *visitor);
/* Adds the chunks in a box that have changed after a revision, which may be pruned. */
Status changes_find_chunks(const View *view, int64_t after, VoxelBox box, PosMap *chunks);
