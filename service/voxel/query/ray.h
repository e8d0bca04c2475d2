/* ray.h: the first block that a ray or a segment meets.
 *
 * A ray starts in the voxel that holds its origin and passes from voxel to voxel through faces only. At an exact edge
 * or corner it crosses x first, then y, then z, so it cannot slip between blocks that share an edge.
 * Threads: any, as far as the source allows. Nothing is allocated, or kept after a call. */
#pragma once

#include "service/base/simd.h"
#include "service/voxel/query/voxel_source.h"

typedef struct {
    Point origin, direction; /* the direction may have any finite length but 0 */
    double max_distance;     /* in voxels; a hit at exactly this distance counts */
} Ray;

/* All zero for a miss. From inside a block, `distance` and `normal` are 0 and `point` is the origin. */
typedef struct {
    bool hit;
    VoxelPos voxel;
    BlockId block;
    int normal[3]; /* of the face that was hit; on a side of the voxel, voxel + normal is where the ray came from */
    Point point;   /* exactly on that face */
    double distance;
} RayHit;

/* The rays are handed over a few at a time, so that they and their hits need no room beside the request and its reply.
 */
typedef struct {
    size_t count;
    void (*read_rays)(void *context, size_t first, size_t count, Ray *rays);
    void (*take_hits)(void *context, const RayHit *hits, size_t count); /* in order */
    void *context;
} RayList;

/* A segment, with both its ends. If they are equal, it tests only that point. */
Ray ray_between(Point from, Point to);

/* A block stops the ray if bit `1 << matter` is set in the mask; air never does. A block is hit on its own boxes.
 * The caller has checked that the numbers are finite, that the origin is within the range of voxels, and that
 * `max_distance`, which bounds the work, is within its limit. The ray may leave the range, and leave or enter the
 * bounds. Asks only for chunks on a ray's way, and at most once for each ray. Fails if a direction is zero, or if the
 * source or a checkpoint does. */
Status ray_cast_all(const VoxelSource *source, RayList rays, unsigned matter_mask);
/* The same for one ray, which takes longer than one among many. */
Status ray_cast(const VoxelSource *source, Ray ray, unsigned matter_mask, RayHit *hit);

typedef Status RayWalker(const VoxelSource *source, const RayList *rays, unsigned matter_mask);
KERNEL_DECLARE(RayWalker, ray_walk);
