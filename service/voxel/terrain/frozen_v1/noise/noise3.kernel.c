/* Between two corners with values v and gradients g, at fraction t and with f = t²(3 − 2t), the noise is
 *
 *     v0 + (v1 − v0)·f + g0·t(1 − f) + g1·(t − 1)f
 *
 * and the three weights depend on one axis alone. So z is done first, for each lattice line; then x, once a slice;
 * and only y is left for each sample. */
#include "service/voxel/terrain/frozen_v1/noise/lanes.h"
#include "service/voxel/terrain/frozen_v1/noise/noise.h"

#include <assert.h>

enum { ONE = 1 << 15, PLACE_MASK = (1 << NOISE3_SHIFT) - 1 };

/* A corner's value and gradient are its 16-bit hash times these. */
enum { VALUE_FACTOR = 0x5a3d, X_FACTOR = 0x2f6b, Y_FACTOR = 0x79b5, Z_FACTOR = 0x1ce7 };

LANE_OP void begin_axis(SweepAxis *restrict out, const Octave3 *octave, const Grid3 *restrict grid, int axis, int count)
{
    const int32_t step = octave->step[axis];
    const int32_t *offsets = grid->offset[axis];
    const int64_t first = (grid->origin.axis[axis] + offsets[0]) * step + (int64_t)(octave->key[axis] & PLACE_MASK);
    const int32_t first_fraction = (int32_t)(first & PLACE_MASK);

    for (int i = 0; i < count; i++) {
        int32_t place = first_fraction + (offsets[i] - offsets[0]) * step;
        int32_t t = (place & PLACE_MASK) >> (NOISE3_SHIFT - 15);
        int32_t fade = (t * t >> 15) * (3 * ONE - 2 * t) >> 15;
        out->cell[i] = place >> NOISE3_SHIFT;
        out->fade[i] = twins_of(fade);
        out->near_slope[i] = twins_of(t * (ONE - fade) >> 15);
        out->far_slope[i] = twins_of((t - ONE) * fade >> 15);
    }
    const int plane_count = out->cell[count - 1] + 2;
    assert(plane_count <= NOISE3_ROWS_MAX + 2);
    for (int i = 0; i < plane_count; i++)
        out->keys[i] = noise_mix(octave->key[axis] + (uint64_t)((first >> NOISE3_SHIFT) + i) * 0x9e3779b97f4a7c15);
}

void KERNEL(noise3_begin)(Sweep *sweep, const Octave3 *octave, const Grid3 *grid)
{
    begin_axis(&sweep->x, octave, grid, 0, CHUNK_SIDE);
    begin_axis(&sweep->y, octave, grid, 1, grid->rows);
    begin_axis(&sweep->z, octave, grid, 2, CHUNK_SIDE);
    sweep->planes_made = 0;
    sweep->line_count = sweep->y.cell[grid->rows - 1] + 2;
    for (int cell = 0; cell < sweep->line_count - 1; cell++) sweep->row_end[cell] = 0;
    for (int row = 0; row < grid->rows; row++) sweep->row_end[sweep->y.cell[row]] = (uint8_t)(row + 1);

    for (int z = 0; z < CHUNK_SIDE; z++)
        for (int side = 0; side < 2; side++) sweep->z_key[side][z] = (int16_t)sweep->z.keys[sweep->z.cell[z] + side];
    const int32_t gain = octave->gain;
    for (int z = 0; z < CHUNK_SIDE; z++) {
        const int32_t far = gain * (sweep->z.fade[z] >> 16) >> 15;
        sweep->z_weight[0][z] = (int16_t)(gain - far);
        sweep->z_weight[1][z] = (int16_t)far;
        sweep->z_slope[0][z] = (int16_t)(gain * (sweep->z.near_slope[z] >> 16) >> 15);
        sweep->z_slope[1][z] = (int16_t)(gain * (sweep->z.far_slope[z] >> 16) >> 15);
    }
}

/* One part of the two corners' hashes, weighed. */
LANE_OP Shorts weigh(Shorts near_hash, Shorts far_hash, int factor, const int16_t *near, const int16_t *far)
{
    return shorts_add(shorts_scale(shorts_mul(near_hash, shorts_all(factor)), shorts_load(near)),
                      shorts_scale(shorts_mul(far_hash, shorts_all(factor)), shorts_load(far)));
}

static void make_plane(Sweep *sweep, int plane)
{
    for (int j = 0; j < sweep->line_count; j++) {
        SweepLine *line = &sweep->planes[plane & 1][j];
        const Shorts key = shorts_all((int16_t)((sweep->x.keys[plane] ^ sweep->y.keys[j]) * 0xd6e8feb86659fd93 >> 48));
        for (int z = 0; z < CHUNK_SIDE; z += SHORT_LANES) {
            Shorts near = shorts_xor(key, shorts_load(sweep->z_key[0] + z));
            Shorts far = shorts_xor(key, shorts_load(sweep->z_key[1] + z));
            const int16_t *near_weight = sweep->z_weight[0] + z, *far_weight = sweep->z_weight[1] + z;
            Shorts value = shorts_scale(weigh(near, far, VALUE_FACTOR, near_weight, far_weight), shorts_all(ONE / 2));
            Shorts slope = weigh(near, far, Z_FACTOR, sweep->z_slope[0] + z, sweep->z_slope[1] + z);
            shorts_store(line->value + z, shorts_add(value, slope));
            shorts_store(line->x_slope + z, weigh(near, far, X_FACTOR, near_weight, far_weight));
            shorts_store(line->y_slope + z, weigh(near, far, Y_FACTOR, near_weight, far_weight));
        }
    }
}

/* The formula above, at sample `i` of an axis. */
LANE_OP Shorts between(const SweepAxis *axis, int i, Shorts near, Shorts far, Shorts near_slope, Shorts far_slope)
{
    Shorts value = shorts_add(near, shorts_scale(shorts_sub(far, near), shorts_all_twins(axis->fade[i])));
    return shorts_add(value, shorts_add(shorts_scale(near_slope, shorts_all_twins(axis->near_slope[i])),
                                        shorts_scale(far_slope, shorts_all_twins(axis->far_slope[i]))));
}

/* Where a slice crosses a lattice plane in y. */
typedef struct {
    Shorts value[CHUNK_SIDE / SHORT_LANES], slope[CHUNK_SIDE / SHORT_LANES];
} Crossing;

LANE_OP Crossing crossing_at(const Sweep *sweep, int x, int line)
{
    const int plane = sweep->x.cell[x];
    const SweepLine *near = &sweep->planes[plane & 1][line], *far = &sweep->planes[~plane & 1][line];
    Crossing crossing;
    for (int part = 0, z = 0; z < CHUNK_SIDE; part++, z += SHORT_LANES) {
        crossing.value[part] = between(&sweep->x, x, shorts_load(near->value + z), shorts_load(far->value + z),
                                       shorts_load(near->x_slope + z), shorts_load(far->x_slope + z));
        Shorts slope = shorts_load(near->y_slope + z), change = shorts_sub(shorts_load(far->y_slope + z), slope);
        crossing.slope[part] = shorts_add(slope, shorts_scale(change, shorts_all_twins(sweep->x.fade[x])));
    }
    return crossing;
}

LANE_OP void make_slice(Sweep *restrict sweep, int x, int rows, int16_t *restrict samples, bool add)
{
    if (sweep->planes_made < sweep->x.cell[x]) sweep->planes_made = sweep->x.cell[x];
    while (sweep->planes_made < sweep->x.cell[x] + 2) make_plane(sweep, sweep->planes_made++);

    Crossing below = crossing_at(sweep, x, 0);
    for (int cell = 0, y = 0; y < rows; cell++) {
        const Crossing above = crossing_at(sweep, x, cell + 1);
        const int end = sweep->row_end[cell] < rows ? sweep->row_end[cell] : rows;
        for (; y < end; y++)
            for (int part = 0, z = 0; z < CHUNK_SIDE; part++, z += SHORT_LANES) {
                Shorts value =
                    between(&sweep->y, y, below.value[part], above.value[part], below.slope[part], above.slope[part]);
                shorts_store(samples + y * CHUNK_SIDE + z,
                             add ? shorts_add(value, shorts_load(samples + y * CHUNK_SIDE + z)) : value);
            }
        below = above;
    }
}

void KERNEL(noise3_write)(Sweep *sweep, int x, int rows, int16_t *samples)
{
    make_slice(sweep, x, rows, samples, false);
}

void KERNEL(noise3_add)(Sweep *sweep, int x, int rows, int16_t *samples)
{
    make_slice(sweep, x, rows, samples, true);
}
