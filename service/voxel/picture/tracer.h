/* tracer.h: finds what a bundle of neighbouring rays meets first. Threads: the reader's. */
#pragma once

#include "service/base/simd.h"
#include "service/voxel/picture/scenery.h"

enum { BUNDLE_SIDE = 8, BUNDLE_RAYS = BUNDLE_SIDE * BUNDLE_SIDE };

/* Bit n stands for a bundle's ray n. */
typedef uint64_t RaySet;
#define ALL_RAYS UINT64_MAX
#define ONE_RAY(ray) (UINT64_C(1) << (ray))
#define FOR_EACH_RAY(ray, set)                                                                           \
    for (RaySet ray##_left = (set), ray; ray##_left && ((ray) = (RaySet)__builtin_ctzll(ray##_left), 1); \
         ray##_left &= ray##_left - 1)

/* A square's rays are numbered along a Z curve, so every 4 or 16 in a row are a square too. */
static inline int ray_column(RaySet ray)
{
    return (int)((ray & 1) | (ray >> 1 & 2) | (ray >> 2 & 4));
}

static inline int ray_row(RaySet ray)
{
    return ray_column(ray >> 1);
}

#define ENDLESS 1e9f

/* Every number in it is finite, also of the rays that are not traced. */
typedef struct {
    _Alignas(32) float start[3][BUNDLE_RAYS], direction[3][BUNDLE_RAYS];
    float near[BUNDLE_RAYS], far[BUNDLE_RAYS];
    /* A see-through block that the ray is in at `near`, or air. It goes on through as many of them as touch. */
    BlockId within[BUNDLE_RAYS];
} Bundle;

typedef struct {
    SceneryNode *leaf;
    float distance;
    uint16_t index; /* of the cell in the leaf */
    BlockId block;
    uint8_t face;
    bool is_inside; /* the ray began in the cell, and crossed no face of it */
} Hit;

typedef enum {
    SEEK_SURFACE,
    SEEK_SHADE,   /* passes all that is see-through, and fills in no hits */
    SEEK_DRY_CELL /* passes liquid, and is stopped by air */
} Seeking;

/* Returns those of `rays` that meet something, and fills in their hits. */
typedef RaySet Tracer(SceneryReader *reader, const Bundle *bundle, RaySet rays, Seeking seeking, Hit *hits);
KERNEL_DECLARE(Tracer, trace);

/* The camera's rays through a square of points that lie `step` pixels apart. `left` and `top` count those steps. */
typedef void BundleAimer(Bundle *bundle, const Camera *camera, int left, int top, float step);
KERNEL_DECLARE(BundleAimer, bundle_aim);

static inline Vec bundle_start(const Bundle *bundle, RaySet ray)
{
    return (Vec){bundle->start[0][ray], bundle->start[1][ray], bundle->start[2][ray]};
}

static inline Vec bundle_direction(const Bundle *bundle, RaySet ray)
{
    return (Vec){bundle->direction[0][ray], bundle->direction[1][ray], bundle->direction[2][ray]};
}

static inline void bundle_set(Bundle *bundle, RaySet ray, Vec start, Vec direction, float far)
{
    for (int axis = 0; axis < 3; axis++) {
        bundle->start[axis][ray] = start[axis];
        bundle->direction[axis][ray] = direction[axis];
    }
    bundle->near[ray] = 0;
    bundle->far[ray] = far;
    bundle->within[ray] = BLOCK_AIR;
}

static inline VecInts cell_of(int index)
{
    return (VecInts){index >> 2 * CHUNK_SHIFT, index >> CHUNK_SHIFT & 31, index & 31};
}

static inline Vec cell_corner(const SceneryNode *leaf, int index)
{
    return leaf->corner + __builtin_convertvector(cell_of(index), Vec) * (leaf->size / CHUNK_SIDE);
}
