/* density.h: the `density` generator. Rock lies wherever a sum of 3D octaves exceeds a threshold that rises with
 * height: caverns below, overhangs about y = 0, and floating land above.
 * Threads: a Density is immutable. */
#pragma once

#include "service/voxel/terrain/frozen_v1/kind.h"

enum {
    DENSITY_OCTAVES = 6,
    DENSITY_SOIL = 3, /* voxels of grass and dirt under open air */
    DENSITY_ROWS = CHUNK_SIDE + DENSITY_SOIL,
};

typedef struct {
    VoxelBox bounds;
    Octave3 octaves[DENSITY_OCTAVES]; /* the longest first */
    int32_t threshold;
    int32_t height_range;
} Density;

/* One node's work. The rows above it tell which of its cells lie under open air. */
typedef struct {
    Grid3 grid;
    int octave_count;
    int soil_rows;
    int16_t thresholds[DENSITY_ROWS];
    int16_t cover[CHUNK_SIDE], soil[CHUNK_SIDE]; /* blocks, for each row */
} DensityPlan;

typedef void DensityFill(const Density *density, const DensityPlan *plan, GeneratorScratch *scratch, uint8_t *cells);
KERNEL_DECLARE(DensityFill, density_fill);
