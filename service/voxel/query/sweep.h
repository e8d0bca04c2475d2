/* sweep.h: how far a moving box gets before a block stops it.
 *
 * Touching is no collision: a box slides along a floor that it rests on, and may end its move against a wall.
 * A box with no thickness, lying in a plane of the grid, keeps to whichever side of that plane lets it go farther. So
 * a point slides along a floor or a ceiling, but does not fall through the seam between two blocks. Like a ray, it
 * passes an exact edge by crossing x first, then y, then z.
 * Threads: any, as far as the source allows. Nothing is allocated or kept. */
#pragma once

#include "service/voxel/query/voxel_source.h"

typedef struct {
    Point min, max; /* opposite corners, in either order on each axis */
    Point move;
} Sweep;

/* All zero if the box gets all the way. One that starts inside a block has `fraction` and `normal` 0.
 * Of several blocks that stop it at once, this is one whose face it meets squarely, if there is one. */
typedef struct {
    bool hit;
    VoxelPos voxel;
    BlockId block;
    int normal[3];
    double fraction, distance; /* with each corner at corner + move * fraction, in doubles, the box overlaps nothing */
} SweepHit;

/* At least as many voxels as sweep_box() visits, up to UINT64_MAX: about the volume that the box passes through. */
uint64_t sweep_cost(Sweep sweep);

/* A block stops the box if bit `1 << matter` is set in the mask; air never does, nor one that does not collide. A
 * smaller block's faces lie at the doubles nearest to them, so that a box can rest on them. The caller has checked that
 * the numbers are finite, that the corners are within the range of voxels, and that the length of the move and
 * sweep_cost() are within its limits. The box may leave the range, and leave or enter the bounds. Fails only if the
 * source does. */
Status sweep_box(const VoxelSource *source, Sweep sweep, unsigned matter_mask, SweepHit *hit);
