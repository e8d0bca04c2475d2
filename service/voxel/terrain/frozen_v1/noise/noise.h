/* noise.h: gradient noise (after Perlin) in fixed point, as good at the ends of the range as at the origin.
 *
 * A position is a 64-bit origin plus small offsets. The origin's place on the lattice is worked out once, exactly,
 * and vector lanes carry only the offsets, so a voxel's value does not depend on the origin that it was reached from.
 *
 * 2D noise takes any points, which lets the caller warp them, on a lattice that is turned off the axes.
 * 3D noise takes a grid and interpolates one axis at a time: each lattice line is hashed once, and a sample then
 * costs three multiplications. Its corners have values as well as gradients, so it is not 0 at each of them.
 * Threads: octaves are immutable; a sweep belongs to one thread. */
#pragma once

#include "service/base/simd.h"
#include "service/voxel/grid/coords.h"

enum {
    POINT_SHIFT = 4,       /* points, and wavelengths, are in sixteenths of a voxel */
    POINTS_MAX = 256,      /* in a batch */
    POINTS_STEP = 16,      /* kernels round a count up to a multiple of this, and read and write that many */
    POINT_REACH = 1 << 13, /* voxels from the origin, at most */
    RIPPLE_ONE = 1 << 14,

    NOISE3_SHIFT = 24, /* fraction bits of a place on the 3D lattice */
    NOISE3_ROWS_MAX = 48,
};

/* A 16-bit value in both halves of a word. */
typedef int32_t Twins;

static inline Twins twins_of(int32_t value)
{
    return (Twins)((uint32_t)value << 16 | (uint16_t)value);
}

/* The finaliser of SplitMix64. */
static inline uint64_t noise_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* The next of a series of unrelated numbers. */
static inline uint64_t noise_draw(uint64_t *series)
{
    return noise_mix(*series += 0x9e3779b97f4a7c15);
}

/* The lattice coordinates of a point are (x·along + z·across, z·along − x·across) + offset, with `shift` fraction
 * bits. */
typedef struct {
    int32_t along, across, shift;
    int32_t cosine, sine; /* of the turn, in 16,384ths */
    int32_t gain, slope_gain;
    uint64_t offset[2];
} Octave2;

typedef struct {
    int64_t origin_x, origin_z; /* in voxels */
    int count;
    _Alignas(64) int32_t x[POINTS_MAX], z[POINTS_MAX];
} Points;

static inline int points_padded(const Points *points)
{
    return (points->count + POINTS_STEP - 1) & -POINTS_STEP;
}

/* The wavelength is at least one voxel. `spread`, at most 20,000, is about the standard deviation of the result,
 * which never exceeds five times that. `run`, at most the wavelength, is the length that slopes are given over. */
Octave2 noise2_octave(uint64_t *series, int32_t wavelength, int32_t spread, int32_t run);

/* Adds the sum of some octaves at each point to `sums`. */
typedef void Noise2Add(const Octave2 *octaves, int octave_count, const Points *points, int32_t *sums);
KERNEL_DECLARE(Noise2Add, noise2_add);

/* A map and how it changes over the `run` of its octaves. */
typedef struct {
    _Alignas(64) int32_t value[POINTS_MAX];
    int32_t x_slope[POINTS_MAX], z_slope[POINTS_MAX];
} SlopedMap;

/* The same values, with exact slopes, which differences between rounded values would not give.  */
typedef void Noise2AddSloped(const Octave2 *octaves, int octave_count, const Points *points, SlopedMap *sums);
KERNEL_DECLARE(Noise2AddSloped, noise2_add_sloped);

/* Stripes that follow a given direction, for gullies that run downhill. */
typedef struct {
    /* In: the way across the stripes. A length of RIPPLE_ONE, the most allowed, gives one stripe a wavelength. */
    _Alignas(64) int32_t across_x[POINTS_MAX];
    int32_t across_z[POINTS_MAX];
    /* Out, both within ±RIPPLE_ONE: a zigzag, at its top where that length is 0, and its rounded slope that way. */
    int32_t height[POINTS_MAX], slope[POINTS_MAX];
} Ripples;

typedef void Noise2Ripples(const Octave2 *octave, const Points *points, Ripples *ripples);
KERNEL_DECLARE(Noise2Ripples, noise2_ripples);

typedef struct {
    int32_t step[3]; /* lattice cells in a voxel */
    int32_t gain;
    uint64_t key[3];
} Octave3;

/* Samples at origin + offset, 32 on x and on z, and `rows` on y. Offsets never fall along an axis. */
typedef struct {
    VoxelPos origin;
    int rows;
    int32_t offset[3][NOISE3_ROWS_MAX];
} Grid3;

/* For each sample on an axis, its lattice cell and how much the cell's two corners count there. */
typedef struct {
    _Alignas(64) int32_t cell[NOISE3_ROWS_MAX];
    Twins fade[NOISE3_ROWS_MAX], near_slope[NOISE3_ROWS_MAX], far_slope[NOISE3_ROWS_MAX];
    uint64_t keys[NOISE3_ROWS_MAX + 2]; /* of each lattice plane */
} SweepAxis;

/* The noise along a lattice line in z, and its gradient across the line. */
typedef struct {
    _Alignas(64) int16_t value[CHUNK_SIDE];
    int16_t x_slope[CHUNK_SIDE], y_slope[CHUNK_SIDE];
} SweepLine;

/* One octave on its way through a grid, from low x to high. It keeps the two lattice planes that it is between. */
typedef struct {
    SweepAxis x, y, z;
    _Alignas(64) int16_t z_key[2][CHUNK_SIDE];
    int16_t z_weight[2][CHUNK_SIDE], z_slope[2][CHUNK_SIDE];
    SweepLine planes[2][NOISE3_ROWS_MAX + 2];
    uint8_t row_end[NOISE3_ROWS_MAX + 1]; /* for each lattice cell in y, the first row past it */
    int line_count, planes_made;
} Sweep;

/* The samples of a grid at one x, by y and then z. */
typedef struct {
    _Alignas(64) int16_t at[NOISE3_ROWS_MAX * CHUNK_SIDE];
} Slice;

/* As noise2_octave(), but `spread` is at most 2,048, and the result never exceeds eight times that. */
Octave3 noise3_octave(uint64_t *series, int32_t wavelength, int32_t y_wavelength, int32_t spread);

/* Whether a lattice cell spans `samples` or more cells of a level. A sweep needs it to span one. */
static inline bool noise3_spans(const Octave3 *octave, int lod, int samples)
{
    int64_t step = octave->step[0] > octave->step[1] ? octave->step[0] : octave->step[1];
    return (step << lod) * samples <= 1 << NOISE3_SHIFT;
}

typedef void Noise3Begin(Sweep *sweep, const Octave3 *octave, const Grid3 *grid);
KERNEL_DECLARE(Noise3Begin, noise3_begin);

/* Writes the first `rows` rows of the slice at `x`, or adds to them. `x` never falls from one call to the next. */
typedef void Noise3Slice(Sweep *sweep, int x, int rows, int16_t *samples);
KERNEL_DECLARE(Noise3Slice, noise3_write);
KERNEL_DECLARE(Noise3Slice, noise3_add);

/* The 32³ voxels from `origin`, in the order of a chunk's cells. `sweep` is working memory. */
void noise3_block(const Octave3 *octave, VoxelPos origin, Sweep *sweep, int16_t *samples);
