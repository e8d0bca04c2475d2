/* The shape of the land. The loops here are plain C, which the compiler turns into each set's vectors.
 *
 * Continents and rivers are the zero lines of maps, and so are the spines of ranges. A range is first a smooth
 * massif; gullies are then cut down its slopes, each size along the slopes that the larger ones left, so they branch
 * as water would make them. */
#include "service/voxel/terrain/frozen_v1/landscape.h"

#include <string.h>

enum { MASSIF_HEIGHT = 448 };

/* The large forms at a batch of points. */
typedef struct {
    _Alignas(64) int32_t continent[POINTS_MAX]; /* the coast is near 0 */
    int32_t river[POINTS_MAX];                  /* how far from the middle of a valley */
    SlopedMap massif;                           /* heights, and slopes in UNITs */
    bool has_massif;
} Relief;

static void add_map(const Landscape *landscape, MapName name, const Points *points, int32_t *values)
{
    KERNEL(noise2_add)(landscape->maps[name].octaves, landscape->maps[name].count, points, values);
}

static void read_sloped(const Landscape *landscape, MapName name, const Points *points, SlopedMap *map)
{
    memset(map, 0, sizeof *map);
    KERNEL(noise2_add_sloped)(landscape->maps[name].octaves, landscape->maps[name].count, points, map);
}

INLINED Sloped sloped_at(const SlopedMap *map, int i)
{
    return (Sloped){map->value[i], map->x_slope[i], map->z_slope[i]};
}

INLINED void sloped_store(SlopedMap *map, int i, Sloped sloped)
{
    map->value[i] = sloped.value;
    map->x_slope[i] = sloped.x_slope;
    map->z_slope[i] = sloped.z_slope;
}

static void read_relief(const Landscape *landscape, const Points *points, Relief *restrict relief)
{
    const int count = points_padded(points);
    SlopedMap continents, rivers, ranges, peaks;
    read_sloped(landscape, MAP_CONTINENT, points, &continents);
    read_sloped(landscape, MAP_RIVER, points, &rivers);
    read_sloped(landscape, MAP_RANGES, points, &ranges);

    const int32_t land_bias = landscape->land_bias, dry = landscape->settings.oceans ? 0 : UNITS(0.1);
    int32_t any_uplift = 0;
    for (int i = 0; i < count; i++) {
        Sloped continent = sloped_at(&continents, i);
        continent.value += land_bias;
        /* Far inland the rivers dry up, and their valleys go on as passes. */
        const Sloped drying = sloped_line(sloped_ease(continent, UNITS(0.7), UNITS(2)), UNITS(0.5), dry);
        const Sloped river = sloped_sum(sloped_abs(sloped_at(&rivers, i)), drying);

        Sloped uplift = sloped_line(sloped_ease(sloped_abs(sloped_at(&ranges, i)), 0, UNITS(1.15)), -UNIT, UNIT);
        uplift = sloped_times(uplift, sloped_ease(continent, UNITS(-0.45), UNITS(0.9)));
        uplift = sloped_times(uplift, sloped_ease(river, 0, UNIT));
        relief->continent[i] = continent.value;
        relief->river[i] = river.value;
        sloped_store(&relief->massif, i, uplift);
        any_uplift |= uplift.value;
    }
    relief->has_massif = any_uplift != 0;
    if (!relief->has_massif) return;

    read_sloped(landscape, MAP_PEAKS, points, &peaks);
    for (int i = 0; i < count; i++) {
        const Sloped peak =
            sloped_line(sloped_ease(sloped_at(&peaks, i), UNITS(-2.9), UNITS(2.9)), UNITS(0.68), UNITS(0.32));
        const Sloped rise = sloped_times(peak, sloped_at(&relief->massif, i));
        /* Gentle foothills, and steeper towards the top. */
        const Sloped share = sloped_times(sloped_line(rise, UNITS(0.68), UNITS(0.32)), rise);
        relief->massif.value[i] = times(HEIGHT(MASSIF_HEIGHT), share.value);
        relief->massif.x_slope[i] = within(share.x_slope * MASSIF_HEIGHT / SLOPE_RUN, UNITS(-2), UNITS(2));
        relief->massif.z_slope[i] = within(share.z_slope * MASSIF_HEIGHT / SLOPE_RUN, UNITS(-2), UNITS(2));
    }
}

/* Within 7%. */
INLINED int32_t length_of(int32_t x, int32_t z)
{
    return most_of(abs(x), abs(z)) + (least_of(abs(x), abs(z)) * 3 >> 3);
}

/* The level way across a slope: about RIPPLE_ONE long where it is steep, and shorter towards the flat. */
INLINED void aim_across(int32_t x_slope, int32_t z_slope, int32_t *across_x, int32_t *across_z)
{
    const int32_t length = length_of(x_slope, z_slope);
    /* Tangents to 1 / length, from below. */
    const int32_t gentle = UNITS(3.6) - length * 13 / 4, steep = UNITS(1.8) - length * 13 / 16;
    const int32_t inverse = most_of(most_of(gentle, steep), UNITS(0.9) - length * 13 / 64) >> 2;
    *across_x = -z_slope * inverse >> (UNIT_SHIFT - 2);
    *across_z = x_slope * inverse >> (UNIT_SHIFT - 2);
}

static void erode(const Landscape *landscape, const Points *points, Relief *restrict relief)
{
    static const int32_t depths[MAP_OCTAVES_MAX] = {HEIGHT(66), HEIGHT(32), HEIGHT(13), HEIGHT(4.8), HEIGHT(1.5)};
    const int count = points_padded(points);
    int32_t *heights = relief->massif.value, *x_slope = relief->massif.x_slope, *z_slope = relief->massif.z_slope;
    _Alignas(64) int32_t strength[POINTS_MAX], crags[POINTS_MAX] = {0};
    add_map(landscape, MAP_CRAGS, points, crags);
    for (int i = 0; i < count; i++) {
        strength[i] =
            times(ramp(heights[i], 0, HEIGHT(60)), UNITS(0.35)) + times(ramp(heights[i], 0, HEIGHT(240)), UNITS(0.65));
        /* Gullies leave crests smooth, so a folded map breaks up the skyline. */
        heights[i] += times(times(HEIGHT(27), ramp(heights[i], HEIGHT(50), HEIGHT(230))), UNITS(0.45) - abs(crags[i]));
    }

    const Map *map = &landscape->maps[MAP_GULLIES];
    for (int octave = 0; octave < map->count; octave++) {
        const int32_t flat_share = octave == 0 ? UNITS(0.7) : octave == 1 ? UNITS(0.3) : UNITS(0.1);
        Ripples ripples;
        for (int i = 0; i < count; i++) aim_across(x_slope[i], z_slope[i], &ripples.across_x[i], &ripples.across_z[i]);
        KERNEL(noise2_ripples)(&map->octaves[octave], points, &ripples);
        for (int i = 0; i < count; i++) {
            /* The largest size raises the flat tops into peaks. If all did, they would be needles. */
            const int32_t length = length_of(ripples.across_x[i], ripples.across_z[i]);
            const int32_t share = times(strength[i], least_of(flat_share + length * 3 / 2, UNIT));
            heights[i] += times(times(depths[octave], share), ripples.height[i]);

            /* The banks of this gully turn the slope for the next. */
            const int32_t turn = times(times(ripples.slope[i], share), UNITS(0.75)), x = x_slope[i], z = z_slope[i];
            x_slope[i] = within(x - times(z, turn), UNITS(-2), UNITS(2));
            z_slope[i] = within(z + times(x, turn), UNITS(-2), UNITS(2));
        }
    }
}

INLINED int32_t lowland_height(int32_t continent, int32_t coast, int32_t river, int32_t hilliness, int32_t hills,
                               int32_t hummocks)
{
    const int32_t plains =
        times(HEIGHT(3), ramp(continent, 0, UNITS(0.07))) + times(HEIGHT(26), ramp(continent, UNITS(0.04), UNITS(1.8)));
    const int32_t hill_size = HEIGHT(14) + times(HEIGHT(80), ease(hilliness, UNITS(-0.5), UNITS(1.7)));
    const int32_t hill = ramp(hills, UNITS(-2.4), UNITS(3.4)), inland = ease(continent, UNITS(-0.05), UNITS(0.45));
    const int32_t valley = (ease(river, UNITS(0.01), UNITS(0.32)) * 7 + ramp(river, UNITS(0.02), UNITS(0.09))) >> 3;

    const int32_t sea_depth = times(HEIGHT(7), ramp(-continent, 0, UNITS(0.16))) +
                              times(HEIGHT(46), ease(-continent, UNITS(0.05), UNITS(1.3)));
    const int32_t river_depth = times(HEIGHT(5), UNIT - ease(river, 0, UNITS(0.055)));
    /* The hilliest country meets the sea in cliffs, and has crags under its summits. The coast's map breaks
     * them into stretches. */
    const int32_t ledges = times(HEIGHT(13), ramp(continent, UNITS(0.015), UNITS(0.028))) +
                           times(times(HEIGHT(15), inland), ramp(hills, UNITS(0.75), UNITS(0.95)));
    const int32_t crags =
        times(times(ledges, ease(hilliness, UNITS(0.2), UNITS(1))), ease(coast, UNITS(-0.03), UNITS(0.1)));
    return times(plains + crags + times(times(hill_size, times(hill, hill)) + hummocks, inland), valley) -
           most_of(sea_depth, river_depth);
}

void KERNEL(landscape_heights)(const Landscape *landscape, const Points *points, int32_t *restrict heights)
{
    const int count = points_padded(points);
    Points warped = *points;
    add_map(landscape, MAP_WARP_X, points, warped.x);
    add_map(landscape, MAP_WARP_Z, points, warped.z);

    Relief relief;
    read_relief(landscape, &warped, &relief);
    if (relief.has_massif) erode(landscape, &warped, &relief);
    _Alignas(64) int32_t coast[POINTS_MAX] = {0};
    add_map(landscape, MAP_COAST, &warped, coast);

    const int32_t least_continent = landscape->settings.oceans ? INT32_MIN : UNITS(0.1);
    int32_t farthest_inland = INT32_MIN;
    for (int i = 0; i < count; i++) {
        relief.continent[i] = most_of(relief.continent[i] + coast[i], least_continent);
        farthest_inland = most_of(farthest_inland, relief.continent[i]);
    }
    /* At sea, hills would be multiplied by 0. */
    _Alignas(64) int32_t hilliness[POINTS_MAX] = {0}, hills[POINTS_MAX] = {0}, hummocks[POINTS_MAX] = {0};
    if (farthest_inland > UNITS(-0.05)) {
        add_map(landscape, MAP_HILLINESS, &warped, hilliness);
        add_map(landscape, MAP_HILLS, &warped, hills);
        add_map(landscape, MAP_HUMMOCKS, points, hummocks);
    }

    const int32_t stretch = landscape->stretch, lowest = landscape->lowest, highest = landscape->highest;
    for (int i = 0; i < count; i++) {
        int32_t height =
            lowland_height(relief.continent[i], coast[i], relief.river[i], hilliness[i], hills[i], hummocks[i]) +
            relief.massif.value[i];
        /* Squeezes the highest peaks under the limit, where a cut would leave them flat. */
        height -= times(most_of(height - HEIGHT(400), 0), UNITS(0.65));
        heights[i] = within(height * stretch >> 10, lowest, highest);
    }
}

static void read_climate_map(const Landscape *landscape, MapName name, const Points *points, bool wanted,
                             int32_t shortest, int32_t *values)
{
    const Map *map = &landscape->maps[name];
    /* Raggedness can go altogether; any other map keeps its longest wave. */
    int count = name == MAP_RAGGED ? 0 : 1;
    while (count < map->count && map->wavelengths[count] >= shortest) count++;
    memset(values, 0, (size_t)points_padded(points) * sizeof *values);
    if (wanted) KERNEL(noise2_add)(map->octaves, count, points, values);
}

void KERNEL(landscape_climate)(const Landscape *landscape, const Points *points, unsigned parts, int32_t shortest,
                               Climate *climate)
{
    read_climate_map(landscape, MAP_DRYNESS, points, parts & CLIMATE_COVER, shortest, climate->dryness);
    read_climate_map(landscape, MAP_RAGGED, points, parts & CLIMATE_COVER, shortest, climate->ragged);
    read_climate_map(landscape, MAP_FOREST, points, parts & CLIMATE_FOREST, shortest, climate->forest);
    read_climate_map(landscape, MAP_SPECIES, points, parts & CLIMATE_FOREST, shortest, climate->species);
    read_climate_map(landscape, MAP_CAVE_MOUTHS, points, parts & CLIMATE_CAVES, shortest, climate->cave_mouths);
}
