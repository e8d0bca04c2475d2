/* queries.h: questions about the voxels of a view. Each checks its own limits before it does the work.
 * Threads: the view's. */
#pragma once

#include "service/base/bytes.h"
#include "service/read/view.h"
#include "service/voxel/grid/tally.h"
#include "service/voxel/grid/volume.h"
#include "service/voxel/query/ray.h"
#include "service/voxel/query/surface.h"
#include "service/voxel/query/sweep.h"

/* The caller frees the volume, also on failure. */
Status query_region(const View *view, VoxelBox box, Volume *volume);
/* The hash is that of the box's raw bytes. The caller frees the tally, also on failure. */
Status query_summary(const View *view, VoxelBox box, Tally *counts, uint64_t *hash);

/* What stops a ray or a sweep. */
typedef struct {
    unsigned matter_mask;
    bool *ignored; /* by id; or NULL */
} Obstacles;

Status query_rays(const View *view, RayList rays, Obstacles obstacles);
Status query_sweeps(const View *view, const Sweep *sweeps, size_t count, Obstacles obstacles, SweepHit *hits);
Status query_surface(const View *view, ChunkPos pos, ChunkSurface *surface);

/* Where a newcomer can stand: the generator's choice, or the nearest safe place if edits have spoiled that.
 * Land that cannot be read leaves the generator's choice, so that a damaged world can still be listed. */
VoxelPos query_spawn(const View *view);
