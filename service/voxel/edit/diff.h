/* diff.h: the changed cells of one chunk, as runs of new values. Threads: plain values. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"
#include "service/voxel/grid/chunk.h"
#include "service/voxel/grid/pos_map.h"

typedef struct {
    uint16_t index, length;
    BlockId block;
} Run;

/* In index order, never overlapping. `{0}` is empty; its owner frees `runs`. */
typedef struct {
    Run *runs;
    uint32_t count;
} Diff;

/* Where a diff lies, which decides the meshes that it can change. */
typedef struct {
    VoxelBox box;        /* of the changed voxels */
    uint32_t neighbours; /* bit 9(dx+1) + 3(dy+1) + (dz+1): that chunk has a cell within one step of a changed one */
} Reach;

/* Exactly the cells that differ between indices `first` and `last`, with the values of `after`. */
Diff diff_between(const Chunk *before, const Chunk *after, int first, int last);
/* To a writable chunk, which may be replaced. */
void diff_apply(Diff diff, Chunk **chunk);
/* The part of chunk `pos`'s diff that lies in a box. */
Diff diff_clip(Diff diff, ChunkPos pos, VoxelBox box);
bool diff_touches(Diff diff, ChunkPos pos, VoxelBox box);

/* For each run, three varints: the gap since the last one, its length minus 1, and its block. */
void diff_encode(Diff diff, Buffer *bytes);
size_t diff_encoded_size(Diff diff);
/* Malformed bytes are STATUS_DAMAGED. diff_apply_encoded() has then applied some of them. */
Status diff_decode(Bytes bytes, Diff *diff);
Status diff_apply_encoded(Bytes bytes, Chunk **chunk);

Reach diff_reach(Diff diff, ChunkPos pos);
/* The same without a diff, for a chunk that was all one block and now has cells. */
Reach reach_from_uniform(BlockId former, const Chunk *after, ChunkPos pos);
/* Takes one of its neighbours out. False once there are none. */
bool reach_next_neighbour(Reach *reach, ChunkPos *pos);
/* Adds the nodes of one level whose meshes may differ afterwards. Exact at level 0. */
void reach_add_stale(const Reach *reach, int lod, PosMap *nodes);
