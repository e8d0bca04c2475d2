/* Gives every seed a good first sight: an open meadow above a shore, with mountains across the water.
 *
 * Some regions of the maps are surveyed coarsely. The place in each that best fits the far part of that view is then
 * searched closely for the near part. */
#include "service/voxel/terrain/frozen_v1/landscape_home.h"
#include "service/voxel/terrain/frozen_v1/biome.h"
#include "service/voxel/terrain/frozen_v1/kind.h"

enum {
    REGIONS = 12,
    REGION_SIDE = 48, /* samples */
    FAR_SPACING = 150,
    NEAR_SIDE = 16,
    NEAR_SPACING = 17,
};

/* The heights wanted at an offset from home, in voxels of the standard scale and range. */
typedef struct {
    int32_t x, z;
    int32_t least, most;
    int32_t weight; /* the penalty for each voxel outside them */
} Wish;

/* These lie on the coarse grid. */
static const Wish far_wishes[] = {
    {0, 0, 14, 60, 12},       {0, -150, -60, -4, 20}, {0, -300, -60, -4, 20},   {-150, -300, -60, -1, 9},
    {150, -300, -60, -1, 9},  {0, -450, -60, 30, 3},  {-300, -300, -60, 70, 2}, {300, -300, -60, 70, 2},
    {0, -600, -60, 130, 2},   {0, -900, 300, 480, 3}, {0, -1050, 280, 480, 1},  {-450, -900, 180, 480, 1},
    {450, -900, 180, 480, 1},
};

static const Wish near_wishes[] = {
    {0, 0, 28, 44, 30},     {0, 35, 10, 42, 20},    {0, -16, 8, 22, 24},      {0, -55, 1, 12, 12},
    {0, -130, -60, -3, 20}, {0, -230, -60, -3, 20}, {-90, -180, -60, -1, 10}, {90, -180, -60, -1, 10},
    {-45, -35, -9, 22, 8},  {45, -35, -9, 22, 8},
};

typedef struct {
    int64_t x, z;
    int64_t penalty;
} Site;

static int32_t scaled(const Landscape *landscape, int32_t voxels)
{
    return voxels * landscape->settings.scale / 256;
}

static int64_t wish_penalty(const Landscape *landscape, const Wish *wish, int32_t height)
{
    const int32_t standard = height * landscape->shrink >> 10;
    return wish->weight * llabs(standard - clamped(standard, HEIGHT(wish->least), HEIGHT(wish->most)));
}

static Site best_far_view(const Landscape *landscape, int64_t region_x)
{
    const int32_t spacing = scaled(landscape, FAR_SPACING);
    int32_t heights[REGION_SIDE][REGION_SIDE];
    for (int x = 0; x < REGION_SIDE; x += 8)
        for (int z = 0; z < REGION_SIDE; z += 8) {
            Points points;
            int32_t tile[8 * 8];
            landscape_points(landscape, region_x + (x + 4) * spacing, (z + 4) * spacing, &points);
            for (int i = 0; i < 8 * 8; i++) points_add(&points, (i / 8 - 4) * spacing, (i % 8 - 4) * spacing);
            KERNEL_PICK(landscape_heights)(landscape, &points, tile);
            for (int i = 0; i < 8 * 8; i++) heights[x + i / 8][z + i % 8] = tile[i];
        }

    Site best = {.penalty = INT64_MAX};
    for (int x = 3; x < REGION_SIDE - 3; x++)
        for (int z = 7; z < REGION_SIDE; z++) {
            Site site = {region_x + x * spacing, z * spacing, 0};
            for (const Wish *wish = far_wishes; wish < far_wishes + COUNT_OF(far_wishes) && site.penalty < best.penalty;
                 wish++)
                site.penalty +=
                    wish_penalty(landscape, wish, heights[x + wish->x / FAR_SPACING][z + wish->z / FAR_SPACING]);
            if (site.penalty < best.penalty) best = site;
        }
    return best;
}

static Site best_near_view(const Landscape *landscape, Site around)
{
    const int32_t spacing = scaled(landscape, NEAR_SPACING);
    Points points;
    landscape_points(landscape, around.x, around.z, &points);
    for (int i = 0; i < NEAR_SIDE * NEAR_SIDE; i++)
        points_add(&points, (i / NEAR_SIDE - NEAR_SIDE / 2) * spacing, (i % NEAR_SIDE - NEAR_SIDE / 2) * spacing);

    int64_t penalties[POINTS_MAX] = {0};
    for (const Wish *wish = near_wishes; wish < near_wishes + COUNT_OF(near_wishes); wish++) {
        int32_t heights[POINTS_MAX];
        Climate climate;
        points.origin_x = around.x + scaled(landscape, wish->x);
        points.origin_z = around.z + scaled(landscape, wish->z);
        KERNEL_PICK(landscape_heights)(landscape, &points, heights);
        KERNEL_PICK(landscape_climate)(landscape, &points, CLIMATE_COVER | CLIMATE_FOREST, 0, &climate);
        for (int i = 0; i < points.count; i++) {
            penalties[i] += wish_penalty(landscape, wish, heights[i]);
            /* Neither forest nor steppe. The amount of forest must not move the land, so it plays no part. */
            if (wish->x == 0 && wish->least > 0)
                penalties[i] +=
                    8 * GREATER(climate.forest[i] + UNITS(0.2), 0) + 4 * GREATER(climate.dryness[i] - UNITS(0.4), 0);
        }
    }

    int best = 0;
    for (int i = 1; i < points.count; i++)
        if (penalties[i] < penalties[best]) best = i;
    return (Site){around.x + (points.x[best] >> POINT_SHIFT), around.z + (points.z[best] >> POINT_SHIFT),
                  around.penalty + penalties[best]};
}

void landscape_choose_home(Landscape *landscape)
{
    Site best = {.penalty = INT64_MAX};
    for (int region = 0; region < REGIONS; region++) {
        Site site = best_far_view(landscape, (int64_t)region * REGION_SIDE * scaled(landscape, FAR_SPACING));
        if (site.penalty < best.penalty) site = best_near_view(landscape, site);
        if (site.penalty < best.penalty) best = site;
    }
    landscape->home_x = best.x;
    landscape->home_z = best.z;
}
