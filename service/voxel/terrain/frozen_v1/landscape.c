#include "service/voxel/terrain/frozen_v1/landscape.h"

#include "service/voxel/terrain/frozen_v1/kind.h"

#include <string.h>

/* Any number would do. This one gives seed 1, and so the first world that anyone sees, a fine view. */
enum { SALT = 28 };

typedef struct {
    int32_t wavelength; /* in voxels */
    int32_t spread;
} Wave;

typedef struct {
    bool scales; /* whether it stretches with `scale` */
    Wave waves[MAP_OCTAVES_MAX];
} Recipe;

/* Wavelengths are not multiples of each other, so no two lattices line up. */
static const Recipe recipes[MAP_COUNT] = {
    [MAP_WARP_X] = {true, {{410, 21 << POINT_SHIFT}}},
    [MAP_WARP_Z] = {true, {{410, 21 << POINT_SHIFT}}},
    [MAP_CONTINENT] = {true, {{4700, UNITS(0.78)}, {1900, UNITS(0.55)}, {790, UNITS(0.28)}}},
    [MAP_COAST] = {true, {{270, UNITS(0.15)}, {83, UNITS(0.055)}}},
    [MAP_RIVER] = {true, {{2700, UNITS(0.97)}, {520, UNITS(0.13)}}},
    [MAP_RANGES] = {true, {{3700, UNIT}}},
    [MAP_PEAKS] = {true, {{640, UNIT}}},
    [MAP_GULLIES] = {true, {{330, 0}, {151, 0}, {71, 0}, {33, 0}, {15, 0}}},
    [MAP_CRAGS] = {true, {{190, UNITS(0.95)}, {67, UNITS(0.3)}}},
    [MAP_HILLINESS] = {true, {{870, UNIT}}},
    [MAP_HILLS] = {true, {{230, UNITS(0.9)}, {103, UNITS(0.38)}, {43, UNITS(0.13)}}},
    [MAP_HUMMOCKS] = {false, {{26, HEIGHT(0.75)}, {11, HEIGHT(0.26)}}},
    [MAP_DRYNESS] = {true, {{1500, UNITS(0.93)}, {270, UNITS(0.3)}}},
    [MAP_FOREST] = {true, {{530, UNITS(0.85)}, {140, UNITS(0.5)}}},
    [MAP_SPECIES] = {true, {{390, UNIT}}},
    [MAP_CAVE_MOUTHS] = {false, {{75, UNIT}}},
    [MAP_RAGGED] = {false, {{61, UNITS(0.85)}, {13, UNITS(0.5)}}},
};

void landscape_points(const Landscape *landscape, int64_t x, int64_t z, Points *points)
{
    memset(points, 0, sizeof *points);
    points->origin_x = landscape->home_x + x;
    points->origin_z = landscape->home_z + z;
}

void landscape_init(Landscape *landscape, const LandscapeSettings *settings)
{
    memset(landscape, 0, sizeof *landscape);
    landscape->settings = *settings;
    landscape->stretch = settings->height_range * 1024 / STANDARD_HEIGHT_RANGE;
    landscape->shrink = STANDARD_HEIGHT_RANGE * 1024 / settings->height_range;
    landscape->lone_trees = UNITS(0.012) * settings->forests / 256;
    landscape->densest_forest = settings->forests ? UNITS(0.95) : 0;
    landscape->highest = settings->height_range << HEIGHT_SHIFT;
    landscape->lowest = settings->oceans ? -landscape->highest / 8 : 0;
    landscape->land_bias = settings->oceans ? UNITS(0.42) - amount_shift(settings->oceans, UNITS(1.9)) : UNITS(3);
    landscape->forest_bias = amount_shift(settings->forests, UNITS(2.4));

    uint64_t series = noise_mix((uint64_t)settings->seed ^ SALT);
    for (MapName name = 0; name < MAP_COUNT; name++) {
        Map *map = &landscape->maps[name];
        const int32_t scale = recipes[name].scales ? settings->scale : 256;
        for (; map->count < MAP_OCTAVES_MAX && recipes[name].waves[map->count].wavelength; map->count++) {
            Wave wave = recipes[name].waves[map->count];
            if (name == MAP_WARP_X || name == MAP_WARP_Z) wave.spread = wave.spread * scale / 256;
            map->wavelengths[map->count] = wave.wavelength * scale / 256;
            const int32_t wavelength = wave.wavelength * scale >> (8 - POINT_SHIFT),
                          run = SLOPE_RUN * scale >> (8 - POINT_SHIFT);
            map->octaves[map->count] = noise2_octave(&series, wavelength, wave.spread, wavelength < run ? 0 : run);
        }
    }
}
