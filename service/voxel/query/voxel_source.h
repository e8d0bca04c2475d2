/* voxel_source.h: where a query gets its voxels. Threads: one, unless `chunk_at` says otherwise. */
#pragma once

#include "service/voxel/blocks/block_table.h"

typedef struct {
    /* A sealed chunk, lent until the next call. Its failure ends the query, with that status. */
    Status (*chunk_at)(void *context, ChunkPos pos, const Chunk **chunk);
    void *context;
    const BlockTable *blocks;
    VoxelBox bounds;     /* all outside is air, and no chunk wholly outside is asked for */
    const bool *ignored; /* by id: what stops no ray or sweep; or NULL */
} VoxelSource;
