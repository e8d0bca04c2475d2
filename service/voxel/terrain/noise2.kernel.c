#include "service/voxel/terrain/lanes.h"
#include "service/voxel/terrain/noise.h"

enum { FRACTION_BITS = 15, FADE_BITS = 14 };

static const uint32_t key_steps[2] = {0x9e3779b1, 0x85ebca77};

/* Where points lie on one axis of the lattice. */
typedef struct {
    Ints near_key, far_key;
    Ints fraction, fade;
} Place;

/* The origin's place on one axis: a key for its cell, and how far into the cell it lies. */
typedef struct {
    uint32_t key, fraction;
} Anchor;

static Anchor anchor_of(const Octave2 *octave, int axis, int64_t ahead, int64_t aside)
{
    uint64_t place = (uint64_t)(ahead * octave->along + aside * octave->across) << POINT_SHIFT;
    int64_t offset = (int64_t)(octave->offset[axis] >> 32), exact = (int64_t)place + offset;
    return (Anchor){
        .key = (uint32_t)(exact >> octave->shift) * key_steps[axis] + (uint32_t)octave->offset[axis],
        .fraction = (uint32_t)exact & ((UINT32_C(1) << octave->shift) - 1),
    };
}

LANE_OP Place place_of(Ints from_anchor, Anchor anchor, int shift, int axis)
{
    Place place;
    Ints exact = ints_add(from_anchor, ints_all(anchor.fraction)), step = ints_all(key_steps[axis]);
    place.near_key = ints_add(ints_mul(ints_shift_right(exact, shift), step), ints_all(anchor.key));
    place.far_key = ints_add(place.near_key, step);

    /* t²(3 − 2t) */
    Ints t = ints_and(ints_shift_right(exact, shift - FRACTION_BITS), ints_all((1 << FRACTION_BITS) - 1));
    Ints square = ints_shift_right(ints_dot(t, t), FRACTION_BITS);
    Ints rest = ints_sub(ints_all(3 << (FRACTION_BITS - 1)), t);
    place.fraction = t;
    place.fade = ints_shift_right(ints_mul(square, rest), 2 * FRACTION_BITS - 1 - FADE_BITS);
    return place;
}

/* The two halves of a corner's hash are its gradient. */
LANE_OP Ints corner_value(Ints u_key, Ints v_key, Ints way)
{
    Ints hash = ints_xor(u_key, v_key);
    hash = ints_mul(ints_xor(hash, ints_shift_right(hash, 15)), ints_all(0x2c1b3c6d));
    return ints_shift_right(ints_dot(hash, way), FRACTION_BITS);
}

LANE_OP Ints blend(Ints near, Ints far, Ints fade)
{
    return ints_add(near, ints_shift_right(ints_mul(ints_sub(far, near), fade), FADE_BITS));
}

static void add_octave(const Octave2 *octave, const Points *restrict points, int32_t *restrict sums)
{
    const Anchor u_anchor = anchor_of(octave, 0, points->origin_x, points->origin_z);
    const Anchor v_anchor = anchor_of(octave, 1, points->origin_z, -points->origin_x);
    const Ints along = ints_all((uint32_t)octave->along), across = ints_all((uint32_t)octave->across);
    const Ints gain = ints_all((uint32_t)octave->gain);
    /* Flipping the sign bit of a half takes 1 from it, which gives the way from the far corner. */
    const Ints far_u = ints_all(0x8000), far_v = ints_all(0x80000000), far_both = ints_all(0x80008000);
    const int shift = octave->shift, count = (points->count + POINTS_STEP - 1) & -POINTS_STEP;

    for (int i = 0; i < count; i += INT_LANES) {
        Ints x = ints_load(points->x + i), z = ints_load(points->z + i);
        Place u = place_of(ints_add(ints_mul(x, along), ints_mul(z, across)), u_anchor, shift, 0);
        Place v = place_of(ints_sub(ints_mul(z, along), ints_mul(x, across)), v_anchor, shift, 1);

        Ints way = ints_xor(u.fraction, ints_shift_left(v.fraction, 16));
        Ints near = blend(corner_value(u.near_key, v.near_key, way),
                          corner_value(u.far_key, v.near_key, ints_xor(way, far_u)), u.fade);
        Ints far = blend(corner_value(u.near_key, v.far_key, ints_xor(way, far_v)),
                         corner_value(u.far_key, v.far_key, ints_xor(way, far_both)), u.fade);
        Ints value = ints_shift_right(ints_mul(blend(near, far, v.fade), gain), 14);
        ints_store(sums + i, ints_add(ints_load(sums + i), value));
    }
}

void KERNEL(noise2_add)(const Octave2 *octaves, int octave_count, const Points *points, int32_t *sums)
{
    for (int i = 0; i < octave_count; i++) add_octave(&octaves[i], points, sums);
}
