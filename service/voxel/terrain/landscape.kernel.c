/* The shape of the land. The loops here are plain C, which the compiler turns into each set's vectors. */
#include "service/voxel/terrain/landscape.h"

#include <string.h>

/* The maps that shape the ground, at a batch of warped points. */
typedef struct {
    _Alignas(64) int32_t continent[POINTS_MAX]; /* the coast is at 0 */
    int32_t river[POINTS_MAX];                  /* how far from the middle of a valley */
    int32_t uplift[POINTS_MAX];                 /* from 0 in the lowlands to 1 in the heart of a range */
    int32_t hilliness[POINTS_MAX], hills[POINTS_MAX];
    int32_t ridges[POINTS_MAX]; /* from 0 to about 1 */
} Relief;

static inline int32_t times(int32_t value, int32_t fraction)
{
    return value * fraction >> UNIT_SHIFT;
}

/* From 0 at `from` to 1 at `to`, and level outside them. */
static inline int32_t ramp(int32_t value, int32_t from, int32_t to)
{
    int32_t along = LESSER(GREATER(value, from), to) - from;
    return along * ((UNIT << 16) / (to - from)) >> 16;
}

/* The same with rounded ends. */
static inline int32_t ease(int32_t value, int32_t from, int32_t to)
{
    int32_t t = ramp(value, from, to);
    return times(times(t, t), 3 * UNIT - 2 * t);
}

static int padded_count(const Points *points)
{
    return (points->count + POINTS_STEP - 1) & -POINTS_STEP;
}

static void read_octaves(const Octave2 *octaves, int count, const Points *points, int32_t *values)
{
    memset(values, 0, (size_t)padded_count(points) * sizeof *values);
    KERNEL(noise2_add)(octaves, count, points, values);
}

static void read_map(const Landscape *landscape, MapName name, const Points *points, int32_t *values)
{
    read_octaves(landscape->maps[name].octaves, landscape->maps[name].count, points, values);
}

/* Musgrave's ridged multifractal: each octave folds into crests, and counts for most where those before it are high,
 * so peaks are jagged and valley floors smooth. */
static void read_ridges(const Landscape *landscape, const Points *points, int32_t *restrict ridges)
{
    static const int32_t shares[MAP_OCTAVES_MAX] = {UNITS(0.56),  UNITS(0.27), UNITS(0.135),
                                                    UNITS(0.066), UNITS(0.03), UNITS(0.012)};
    const Map *map = &landscape->maps[MAP_RIDGES];
    const int count = padded_count(points);
    _Alignas(64) int32_t noise[POINTS_MAX], weight[POINTS_MAX];
    for (int i = 0; i < count; i++) weight[i] = UNIT;
    for (int octave = 0; octave < map->count; octave++) {
        read_octaves(&map->octaves[octave], 1, points, noise);
        for (int i = 0; i < count; i++) {
            int32_t crest = UNIT - ramp(abs(noise[i]), 0, UNITS(3.2));
            crest = times(times(crest, crest), weight[i]);
            ridges[i] += times(crest, shares[octave]);
            weight[i] = LESSER(UNITS(0.15) + times(crest, UNITS(1.35)), UNIT);
        }
    }
}

static inline int32_t ground_height(const Relief *relief, int i)
{
    const int32_t continent = relief->continent[i], river = relief->river[i];
    const int32_t sea_floor = times(HEIGHT(7), ramp(-continent, 0, UNITS(0.16))) +
                              times(HEIGHT(46), ease(-continent, UNITS(0.05), UNITS(1.3)));
    const int32_t plains =
        times(HEIGHT(3), ramp(continent, 0, UNITS(0.07))) + times(HEIGHT(26), ramp(continent, UNITS(0.04), UNITS(1.8)));

    const int32_t hill_size = times(HEIGHT(5) + times(HEIGHT(62), ease(relief->hilliness[i], UNITS(-0.7), UNITS(1.5))),
                                    ease(continent, UNITS(-0.05), UNITS(0.45)));
    const int32_t hill = ramp(relief->hills[i], UNITS(-2.4), UNITS(3.4));
    const int32_t lowland =
        times(plains + times(hill_size, times(hill, hill) * 2),
              ease(river, UNITS(0.01), UNITS(0.42)) * 7 / 8 + ramp(river, UNITS(0.03), UNITS(0.12)) / 8);

    const int32_t river_bed = times(HEIGHT(5), UNIT - ease(river, 0, UNITS(0.075)));
    const int32_t mountains = times(times(HEIGHT(400), relief->uplift[i]), relief->ridges[i]);
    return lowland + mountains - GREATER(sea_floor, river_bed);
}

void KERNEL(landscape_heights)(const Landscape *landscape, const Points *points, int32_t *restrict heights)
{
    const int count = padded_count(points);
    Points warped = *points;
    const Map *warp = &landscape->maps[MAP_WARP_X];
    KERNEL(noise2_add)(warp[0].octaves, warp[0].count, points, warped.x);
    KERNEL(noise2_add)(warp[1].octaves, warp[1].count, points, warped.z);

    Relief relief;
    read_map(landscape, MAP_CONTINENT, &warped, relief.continent);
    read_map(landscape, MAP_RIVER, &warped, relief.river);
    read_map(landscape, MAP_UPLIFT, &warped, relief.uplift);
    const int32_t land_bias = landscape->land_bias, dry = landscape->settings.oceans ? 0 : UNITS(0.1);
    int32_t any_uplift = 0, farthest_inland = INT32_MIN;
    for (int i = 0; i < count; i++) {
        int32_t continent = relief.continent[i] + land_bias;
        if (dry) continent = GREATER(continent, dry);
        /* Far inland the rivers dry up, and their valleys go on as passes. */
        int32_t river = abs(relief.river[i]) + times(UNITS(0.45), ease(continent, UNITS(0.9), UNITS(2.2))) + dry;
        int32_t uplift =
            times(ease(relief.uplift[i], UNITS(-0.45), UNITS(1.0)), ease(continent, UNITS(-0.15), UNITS(0.75)));
        uplift = times(uplift, ease(river, UNITS(-0.02), UNITS(0.85)));
        relief.continent[i] = continent;
        relief.river[i] = river;
        relief.uplift[i] = uplift;
        relief.ridges[i] = relief.hilliness[i] = relief.hills[i] = 0;
        any_uplift |= uplift;
        farthest_inland = GREATER(farthest_inland, continent);
    }

    /* What these skip would be multiplied by 0. */
    if (any_uplift) read_ridges(landscape, &warped, relief.ridges);
    if (farthest_inland > UNITS(-0.05)) {
        read_map(landscape, MAP_HILLINESS, &warped, relief.hilliness);
        read_map(landscape, MAP_HILLS, &warped, relief.hills);
    }

    const int32_t stretch = landscape->stretch, highest = landscape->highest;
    for (int i = 0; i < count; i++) {
        int32_t height = ground_height(&relief, i);
        /* Squeezes the highest peaks under the limit, where a cut would leave them flat. */
        height -= times(GREATER(height - HEIGHT(330), 0), UNITS(0.62));
        heights[i] = LESSER(height * stretch >> 10, highest);
    }
}

static void read_smooth(const Landscape *landscape, MapName name, const Points *points, int32_t shortest,
                        int32_t *values)
{
    const Map *map = &landscape->maps[name];
    int count = 0;
    while (count < map->count && map->wavelengths[count] >= shortest) count++;
    if (count == 0 && name != MAP_RAGGED) count = 1;
    read_octaves(map->octaves, count, points, values);
}

void KERNEL(landscape_climate)(const Landscape *landscape, const Points *points, int lod, Climate *climate)
{
    const int32_t shortest = lod <= 2 ? 0 : 3 << lod;
    read_smooth(landscape, MAP_DRYNESS, points, shortest, climate->dryness);
    read_smooth(landscape, MAP_FOREST, points, shortest, climate->forest);
    read_smooth(landscape, MAP_SPECIES, points, shortest, climate->species);
    read_smooth(landscape, MAP_RAGGED, points, shortest, climate->ragged);
    read_smooth(landscape, MAP_CAVE_MOUTHS, points, shortest, climate->cave_mouths);
}
