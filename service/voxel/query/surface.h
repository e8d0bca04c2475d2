/* surface.h: which voxels of a chunk can be seen, and through which faces.
 * Threads: any, as far as the source allows. */
#pragma once

#include "service/voxel/query/voxel_source.h"

typedef enum {
    VOXEL_EMPTY,    /* air or another gas */
    VOXEL_SURFACE,  /* a mesh draws at least one of its faces */
    VOXEL_INTERIOR, /* a mesh draws none */
    VOXEL_BOUNDARY, /* filled and at the edge of the bounds, whatever its faces */
    VOXEL_STATE_COUNT
} VoxelState;

typedef struct {
    uint16_t index; /* cell_index() */
    BlockId block;
    uint8_t open_faces; /* bit `1 << face` for each face that a mesh draws */
    uint8_t state;      /* VOXEL_SURFACE or VOXEL_BOUNDARY */
} SurfaceVoxel;

/* About 200 KB: too much for a small stack. */
typedef struct {
    uint32_t counts[VOXEL_STATE_COUNT]; /* they add up to CHUNK_CELLS */
    uint32_t voxel_count;
    SurfaceVoxel voxels[CHUNK_CELLS]; /* every voxel with an open face, in index order */
} ChunkSurface;

/* Asks for the chunk and, unless it is all air, for the six beside it. Fails only if the source does, and then leaves
 * nothing of use in `surface`. */
Status surface_find(const VoxelSource *source, ChunkPos pos, ChunkSurface *surface);
