/* landscape.h: the height and character of the `terrain` generator's ground at any point of the map.
 *
 * Every level of detail samples this one function, which is why the land stays in place from level to level.
 * Threads: a Landscape is immutable. */
#pragma once

#include "service/voxel/blocks/block_type.h"
#include "service/voxel/terrain/frozen_v1/noise/fraction.h"
#include "service/voxel/terrain/frozen_v1/noise/noise.h"

enum {
    STANDARD_HEIGHT_RANGE = 480,
    MAP_OCTAVES_MAX = 5,
    SLOPE_RUN = 256, /* voxels of the standard scale */
};

typedef enum {
    MAP_WARP_X,
    MAP_WARP_Z,
    MAP_CONTINENT,
    MAP_COAST,
    MAP_RIVER,
    MAP_RANGES,
    MAP_PEAKS,
    MAP_GULLIES,
    MAP_CRAGS,
    MAP_HILLINESS,
    MAP_HILLS,
    MAP_HUMMOCKS,
    MAP_DRYNESS,
    MAP_FOREST,
    MAP_SPECIES,
    MAP_CAVE_MOUTHS,
    MAP_RAGGED,
    MAP_COUNT
} MapName;

typedef struct {
    int count;
    Octave2 octaves[MAP_OCTAVES_MAX]; /* the longest first */
    int32_t wavelengths[MAP_OCTAVES_MAX];
} Map;

/* Amounts and `scale` are in 256ths. */
typedef struct {
    int64_t seed;
    int32_t height_range, scale, oceans, caves, ores, forests;
} LandscapeSettings;

typedef struct {
    LandscapeSettings settings;
    Map maps[MAP_COUNT];
    int64_t home_x, home_z; /* the place on the maps that lies at the world's origin */
    int32_t land_bias, forest_bias, lone_trees, densest_forest;
    int32_t stretch, shrink; /* 1024ths: from standard heights to this world's, and back */
    int32_t lowest, highest; /* no height lies outside these */
} Landscape;

/* What grows and lies at some points. Each is a map in UNITs. */
typedef struct {
    _Alignas(64) int32_t dryness[POINTS_MAX];
    int32_t forest[POINTS_MAX], species[POINTS_MAX], cave_mouths[POINTS_MAX], ragged[POINTS_MAX];
} Climate;

void landscape_init(Landscape *landscape, const LandscapeSettings *settings);

/* An empty batch of points, given relative to this voxel column of the world. */
void landscape_points(const Landscape *landscape, int64_t x, int64_t z, Points *points);

static inline void points_add(Points *points, int32_t x, int32_t z)
{
    points->x[points->count] = x * (1 << POINT_SHIFT);
    points->z[points->count++] = z * (1 << POINT_SHIFT);
}

/* `heights` needs room for the count rounded up to POINTS_STEP. */
typedef void LandscapeHeights(const Landscape *landscape, const Points *points, int32_t *heights);
KERNEL_DECLARE(LandscapeHeights, landscape_heights);

typedef enum { CLIMATE_COVER = 1, CLIMATE_FOREST = 2, CLIMATE_CAVES = 4, CLIMATE_ALL = 7 } ClimatePart;

/* The maps of other `parts` come out as 0. Waves shorter than `shortest` voxels are left out, where they would only
 * be speckle. */
typedef void LandscapeClimate(const Landscape *landscape, const Points *points, unsigned parts, int32_t shortest,
                              Climate *climate);
KERNEL_DECLARE(LandscapeClimate, landscape_climate);

/* How many voxels of a column lie above the sea; negative under it. */
static inline int32_t height_voxels(int32_t height)
{
    return (height + HEIGHT(0.5)) >> HEIGHT_SHIFT;
}
