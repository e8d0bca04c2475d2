#include "service/voxel/terrain/frozen_v1/noise/noise.h"

#include <assert.h>

Octave2 noise2_octave(uint64_t *series, int32_t wavelength, int32_t spread, int32_t run)
{
    assert(wavelength >= 1 << POINT_SHIFT && spread <= 20000 && run <= wavelength);
    /* As many fraction bits as keep a point at full reach within 32 bits. */
    int shift = 31 - __builtin_clz((unsigned)wavelength) + 12;
    if (shift > 28) shift = 28;
    const int64_t length = (INT64_C(1) << shift) / wavelength;

    /* The tangent of half the turn gives its sine and cosine as ratios. The turn lies between 11° and 79°. */
    const int64_t one = 1024, tangent = 100 + (int64_t)(noise_draw(series) % 740);
    const int64_t square = one * one + tangent * tangent;
    Octave2 octave = {
        .along = (int32_t)(length * (one * one - tangent * tangent) / square),
        .across = (int32_t)(length * 2 * one * tangent / square),
        .shift = shift,
        .cosine = (int32_t)(16384 * (one * one - tangent * tangent) / square),
        .sine = (int32_t)(2 * one * tangent * 16384 / square),
        .gain = spread * 5 / 2,
        .slope_gain = (int32_t)((int64_t)spread * 5 / 2 * run / wavelength),
    };
    for (int axis = 0; axis < 2; axis++) octave.offset[axis] = noise_draw(series);
    return octave;
}

Octave3 noise3_octave(uint64_t *series, int32_t wavelength, int32_t y_wavelength, int32_t spread)
{
    assert(wavelength >= 1 << POINT_SHIFT && y_wavelength >= 1 << POINT_SHIFT && spread <= 2048);
    Octave3 octave = {.gain = spread * 15 / 4};
    for (int axis = 0; axis < 3; axis++) {
        octave.step[axis] = (1 << (NOISE3_SHIFT + POINT_SHIFT)) / (axis == 1 ? y_wavelength : wavelength);
        octave.key[axis] = noise_draw(series);
    }
    return octave;
}

void noise3_block(const Octave3 *octave, VoxelPos origin, Sweep *sweep, int16_t *samples)
{
    Grid3 grid = {.origin = origin, .rows = CHUNK_SIDE};
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < CHUNK_SIDE; i++) grid.offset[axis][i] = i;
    KERNEL_PICK(noise3_begin)(sweep, octave, &grid);
    Noise3Slice *write = KERNEL_PICK(noise3_write);
    for (int x = 0; x < CHUNK_SIDE; x++) write(sweep, x, CHUNK_SIDE, samples + x * CHUNK_AREA);
}
