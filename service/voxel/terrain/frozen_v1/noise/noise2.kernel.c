#include "service/voxel/terrain/frozen_v1/noise/lanes.h"
#include "service/voxel/terrain/frozen_v1/noise/noise.h"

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

LANE_OP Ints corner_hash(Ints u_key, Ints v_key)
{
    Ints hash = ints_xor(u_key, v_key);
    return ints_mul(ints_xor(hash, ints_shift_right(hash, 15)), ints_all(0x2c1b3c6d));
}

/* An octave's lattice as seen from the origin of some points. */
typedef struct {
    Anchor u, v;
    Ints along, across;
    int shift;
} Lattice;

/* The lattice cell around each point. The two halves of a hash or a way are a vector in u and v. */
typedef struct {
    Ints hash[4], way[4]; /* of each corner, and from it to the point */
    Place u, v;
} Cell;

LANE_OP Lattice lattice_of(const Octave2 *octave, const Points *points)
{
    return (Lattice){
        .u = anchor_of(octave, 0, points->origin_x, points->origin_z),
        .v = anchor_of(octave, 1, points->origin_z, -points->origin_x),
        .along = ints_all((uint32_t)octave->along),
        .across = ints_all((uint32_t)octave->across),
        .shift = octave->shift,
    };
}

LANE_OP Cell cell_around(const Lattice *lattice, const Points *points, int i)
{
    const Ints x = ints_load(points->x + i), z = ints_load(points->z + i);
    const Place u =
        place_of(ints_add(ints_mul(x, lattice->along), ints_mul(z, lattice->across)), lattice->u, lattice->shift, 0);
    const Place v =
        place_of(ints_sub(ints_mul(z, lattice->along), ints_mul(x, lattice->across)), lattice->v, lattice->shift, 1);
    /* Flipping the sign bit of a half takes 1 from it, which gives the way from the far corner. */
    const Ints way = ints_xor(u.fraction, ints_shift_left(v.fraction, 16));
    return (Cell){
        .hash = {corner_hash(u.near_key, v.near_key), corner_hash(u.far_key, v.near_key),
                 corner_hash(u.near_key, v.far_key), corner_hash(u.far_key, v.far_key)},
        .way = {way, ints_xor(way, ints_all(0x8000)), ints_xor(way, ints_all(0x80000000)),
                ints_xor(way, ints_all(0x80008000))},
        .u = u,
        .v = v,
    };
}

LANE_OP Ints blend(Ints near, Ints far, Ints fade)
{
    return ints_add(near, ints_shift_right(ints_mul(ints_sub(far, near), fade), FADE_BITS));
}

LANE_OP Ints blend_corners(const Cell *cell, const Ints values[4])
{
    return blend(blend(values[0], values[1], cell->u.fade), blend(values[2], values[3], cell->u.fade), cell->v.fade);
}

LANE_OP void corner_values(const Cell *cell, Ints values[4])
{
    for (int corner = 0; corner < 4; corner++)
        values[corner] = ints_shift_right(ints_dot(cell->hash[corner], cell->way[corner]), FRACTION_BITS);
}

LANE_OP void add_scaled(int32_t *sums, Ints value, int32_t gain, int shift)
{
    ints_store(sums, ints_add(ints_load(sums), ints_shift_right(ints_mul(value, ints_all((uint32_t)gain)), shift)));
}

/* (x·cosine + z·sine) / 16,384 */
LANE_OP Ints turned(Ints x, Ints z, int32_t cosine, int32_t sine)
{
    return ints_shift_right(ints_add(ints_mul(x, ints_all((uint32_t)cosine)), ints_mul(z, ints_all((uint32_t)sine))),
                            14);
}

void KERNEL(noise2_add)(const Octave2 *restrict octaves, int octave_count, const Points *restrict points,
                        int32_t *restrict sums)
{
    const int count = points_padded(points);
    for (const Octave2 *octave = octaves; octave < octaves + octave_count; octave++) {
        const Lattice lattice = lattice_of(octave, points);
        for (int i = 0; i < count; i += INT_LANES) {
            const Cell cell = cell_around(&lattice, points, i);
            Ints values[4];
            corner_values(&cell, values);
            add_scaled(sums + i, blend_corners(&cell, values), octave->gain, 14);
        }
    }
}

/* The slope along one axis of the lattice, in eighths of the noise's unit: the corners' own gradients, blended, plus
 * the `rise` between their values times the fade's slope, 6t(1 − t). */
LANE_OP Ints lattice_slope(const Cell *cell, int axis, Ints rise)
{
    Ints gradients[4];
    for (int corner = 0; corner < 4; corner++)
        gradients[corner] = ints_shift_right(ints_shift_left(cell->hash[corner], axis == 0 ? 16 : 0), 16);
    const Ints t = axis == 0 ? cell->u.fraction : cell->v.fraction;
    const Ints fade_slope =
        ints_shift_right(ints_mul(ints_mul(t, ints_all(6)), ints_sub(ints_all(1 << FRACTION_BITS), t)), 17);
    return ints_shift_right(ints_add(blend_corners(cell, gradients), ints_shift_right(ints_mul(rise, fade_slope), 13)),
                            3);
}

void KERNEL(noise2_add_sloped)(const Octave2 *restrict octaves, int octave_count, const Points *restrict points,
                               SlopedMap *restrict sums)
{
    const int count = points_padded(points);
    for (const Octave2 *octave = octaves; octave < octaves + octave_count; octave++) {
        const Lattice lattice = lattice_of(octave, points);
        for (int i = 0; i < count; i += INT_LANES) {
            const Cell cell = cell_around(&lattice, points, i);
            Ints values[4];
            corner_values(&cell, values);
            const Ints near = blend(values[0], values[1], cell.u.fade), far = blend(values[2], values[3], cell.u.fade);
            add_scaled(sums->value + i, blend(near, far, cell.v.fade), octave->gain, 14);

            const Ints u_rise = blend(ints_sub(values[1], values[0]), ints_sub(values[3], values[2]), cell.v.fade);
            const Ints u = lattice_slope(&cell, 0, u_rise), v = lattice_slope(&cell, 1, ints_sub(far, near));
            add_scaled(sums->x_slope + i, turned(u, v, octave->cosine, -octave->sine), octave->slope_gain, 11);
            add_scaled(sums->z_slope + i, turned(v, u, octave->cosine, octave->sine), octave->slope_gain, 11);
        }
    }
}

/* A whole turn of the phase is 2³². The result falls from RIPPLE_ONE at 0 to −RIPPLE_ONE at half a turn. */
LANE_OP Ints zigzag(Ints phase)
{
    return ints_sub(ints_all(RIPPLE_ONE), ints_abs(ints_shift_right(phase, 16)));
}

/* Gabor noise: each corner sends out a wave from a random spot near it, and the waves blend as gradients do. */
void KERNEL(noise2_ripples)(const Octave2 *restrict octave, const Points *restrict points, Ripples *restrict ripples)
{
    const Lattice lattice = lattice_of(octave, points);

    const int count = points_padded(points);
    for (int i = 0; i < count; i += INT_LANES) {
        const Cell cell = cell_around(&lattice, points, i);
        const Ints x = ints_load(ripples->across_x + i), z = ints_load(ripples->across_z + i);
        const Ints u = turned(x, z, octave->cosine, octave->sine), v = turned(z, x, octave->cosine, -octave->sine);
        const Ints across = ints_xor(ints_and(u, ints_all(0xffff)), ints_shift_left(v, 16));

        Ints heights[4], slopes[4];
        for (int corner = 0; corner < 4; corner++) {
            Ints phase = ints_add(ints_shift_left(ints_dot(across, cell.way[corner]), 3),
                                  ints_shift_left(ints_dot(across, cell.hash[corner]), 1));
            heights[corner] = zigzag(phase);
            slopes[corner] = zigzag(ints_add(phase, ints_all(1 << 30)));
        }
        ints_store(ripples->height + i, blend_corners(&cell, heights));
        ints_store(ripples->slope + i, blend_corners(&cell, slopes));
    }
}
