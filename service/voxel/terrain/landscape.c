#include "service/voxel/terrain/landscape.h"

#include "service/voxel/terrain/land.h"

#include <string.h>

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
    [MAP_WARP_X] = {true, {{830, 42 << POINT_SHIFT}, {190, 8 << POINT_SHIFT}}},
    [MAP_WARP_Z] = {true, {{830, 42 << POINT_SHIFT}, {190, 8 << POINT_SHIFT}}},
    [MAP_CONTINENT] =
        {true, {{4700, UNITS(0.76)}, {1900, UNITS(0.55)}, {790, UNITS(0.3)}, {310, UNITS(0.13)}, {113, UNITS(0.045)}}},
    [MAP_RIVER] = {true, {{1700, UNITS(0.95)}, {470, UNITS(0.22)}}},
    [MAP_UPLIFT] = {true, {{2900, UNITS(0.9)}, {1130, UNITS(0.42)}}},
    [MAP_RIDGES] = {true, {{710, UNIT}, {337, UNIT}, {163, UNIT}, {79, UNIT}, {37, UNIT}, {17, UNIT}}},
    [MAP_HILLINESS] = {true, {{870, UNIT}}},
    [MAP_HILLS] = {true, {{230, UNITS(0.9)}, {103, UNITS(0.38)}, {43, UNITS(0.11)}}},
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

/* What a newcomer should see towards -z, in voxels and heights of the standard scale and range. */
static const struct {
    int32_t x, z;
    int32_t least, most;
    int32_t weight; /* the penalty for each voxel outside that */
} view[] = {
    {0, 0, 14, 34, 60},        {0, 40, 10, 60, 10},      {0, -40, 3, 18, 20},     {0, -150, -40, -3, 30},
    {-110, -240, -40, -2, 12}, {110, -240, -40, -2, 12}, {0, -400, -40, 60, 2},   {0, -850, 220, 400, 2},
    {-420, -800, 150, 400, 1}, {420, -800, 150, 400, 1}, {0, -1300, 260, 400, 1},
};

enum { HOME_BATCHES = 8, HOME_SIDE = 16, HOME_SPACING = 480 };

/* Shifts the maps so that the origin has the best view of some thousands of places. */
static void choose_home(Landscape *landscape)
{
    int64_t best_x = 0, best_z = 0, least_penalty = INT64_MAX;
    for (int batch = 0; batch < HOME_BATCHES; batch++) {
        Points points;
        landscape_points(landscape, 0, 0, &points);
        for (int i = 0; i < POINTS_MAX; i++)
            points_add(&points, i / HOME_SIDE * HOME_SPACING - 3600, i % HOME_SIDE * HOME_SPACING - 3600);

        const int64_t batch_x = (int64_t)batch * 40000;
        int64_t penalties[POINTS_MAX] = {0};
        for (size_t spot = 0; spot < COUNT_OF(view); spot++) {
            int32_t heights[POINTS_MAX];
            points.origin_x = batch_x + view[spot].x * landscape->settings.scale / 256;
            points.origin_z = view[spot].z * landscape->settings.scale / 256;
            KERNEL_PICK(landscape_heights)(landscape, &points, heights);
            const int64_t least = view[spot].least * landscape->stretch / 4,
                          most = view[spot].most * landscape->stretch / 4;
            for (int i = 0; i < POINTS_MAX; i++)
                penalties[i] += view[spot].weight * llabs(heights[i] - clamped(heights[i], least, most));
        }
        for (int i = 0; i < POINTS_MAX; i++) {
            if (penalties[i] >= least_penalty) continue;
            least_penalty = penalties[i];
            best_x = batch_x + (points.x[i] >> POINT_SHIFT);
            best_z = points.z[i] >> POINT_SHIFT;
        }
    }
    landscape->home_x = best_x;
    landscape->home_z = best_z;
}

void landscape_init(Landscape *landscape, const LandscapeSettings *settings)
{
    memset(landscape, 0, sizeof *landscape);
    landscape->settings = *settings;
    landscape->stretch = settings->height_range * 1024 / STANDARD_HEIGHT_RANGE;
    landscape->shrink = STANDARD_HEIGHT_RANGE * 1024 / settings->height_range;
    landscape->lone_trees = UNITS(0.012) * settings->forests / 256;
    landscape->highest = settings->height_range << HEIGHT_SHIFT;
    landscape->lowest = -landscape->highest / 4;
    landscape->land_bias = settings->oceans ? UNITS(0.5) - amount_shift(settings->oceans, UNITS(1.9)) : UNITS(3);
    landscape->forest_bias = amount_shift(settings->forests, UNITS(2.4));

    uint64_t series = noise_mix((uint64_t)settings->seed);
    for (MapName name = 0; name < MAP_COUNT; name++) {
        Map *map = &landscape->maps[name];
        const int32_t scale = recipes[name].scales ? settings->scale : 256;
        for (; map->count < MAP_OCTAVES_MAX && recipes[name].waves[map->count].wavelength; map->count++) {
            Wave wave = recipes[name].waves[map->count];
            if (name == MAP_WARP_X || name == MAP_WARP_Z) wave.spread = wave.spread * scale / 256;
            map->wavelengths[map->count] = wave.wavelength * scale / 256;
            map->octaves[map->count] =
                noise2_octave(&series, wave.wavelength * scale >> (8 - POINT_SHIFT), wave.spread);
        }
    }
    choose_home(landscape);
}
