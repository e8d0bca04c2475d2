/* view.h: one world at one revision. Every read goes through a view, so it sees exactly that revision, whatever is
 * committed or pruned meanwhile.
 *
 * A view holds a read transaction, which keeps the database from reusing space: close it before waiting on a client.
 * Threads: one at a time; off the network threads, as it may generate. */
#pragma once

#include "service/voxel/grid/volume.h"
#include "service/world/world.h"

typedef struct {
    World *world; /* borrowed from the opener */
    int64_t revision;
    const BlockTable *blocks;
    struct Txn *txn;
} View;

/* `revision` may be REVISION_NEWEST. view_close() is safe after a failure, and on `{0}`. */
Status view_open(World *world, int64_t revision, View *view);
void view_close(View *view);

/* A reference to a sealed chunk, for chunk_release(). Coarse nodes show the edits that are large enough. */
Status view_node(const View *view, NodePos node, const Chunk **chunk);
Status view_block(const View *view, VoxelPos pos, BlockId *block);
/* The caller has checked the box against its limit, and frees the volume, also on failure. */
Status view_volume(const View *view, VoxelBox box, Volume *volume);
