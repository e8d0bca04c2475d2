/* biome.h: what covers the ground at a point, and what grows there.
 *
 * Columns and trees both decide by these rules, so a tree always finds the ground that it was chosen for. They have
 * no branches, so that loops over them turn into vectors. Threads: any. */
#pragma once

#include "service/voxel/terrain/frozen_v1/landscape.h"

typedef enum { TREE_OAK, TREE_BIRCH, TREE_PINE, TREE_AUTUMN, TREE_BUSH, TREE_KIND_COUNT } TreeKind;

enum { STEEPNESS_ONE = 1 << 12, TREE_LINE = 160, SNOW_LINE = 178 };

/* The square of a slope, in the units of Ground.steepness. */
#define STEEPNESS(slope) ((int32_t)((slope) * (slope)*STEEPNESS_ONE))

typedef struct {
    int32_t height;
    int32_t steepness;
    int32_t beach;    /* the height under which there is sand */
    int32_t altitude; /* the height that the climate feels: in the standard range, with ragged lines */
    int32_t dryness, forest, species, cave_mouths, ragged;
} Ground;

/* `x_rise` and `z_rise` are how much higher the ground is one cell further on. */
INLINED Ground ground_at(const Landscape *landscape, const Climate *climate, int i, int32_t height, int32_t x_rise,
                         int32_t z_rise, int lod)
{
    const int32_t x_slope = least_of(abs(x_rise) >> lod, HEIGHT(16)),
                  z_slope = least_of(abs(z_rise) >> lod, HEIGHT(16));
    /* Slopes measured over a long way come out gentler than what the eye sees there. */
    const int32_t eighths = 8 + most_of(lod - 3, 0) * most_of(lod - 3, 0);
    return (Ground){
        .height = height,
        .steepness = ((x_slope * x_slope + z_slope * z_slope) >> 4) * eighths >> 3,
        /* Coarse cells keep only the sand that is level with the sea, or each lake would have a wall of it. */
        .beach = most_of((lod < 2 ? HEIGHT(2.2) : HEIGHT(0.9)) + (climate->ragged[i] >> 7), 0),
        .altitude = (height * landscape->shrink >> 10) + (climate->ragged[i] >> 3) - (climate->dryness[i] >> 3),
        .dryness = climate->dryness[i],
        .forest = climate->forest[i],
        .species = climate->species[i],
        .cave_mouths = climate->cave_mouths[i],
        .ragged = climate->ragged[i],
    };
}

INLINED int32_t ground_cover(const Ground *ground)
{
    const int32_t parched = (ground->dryness + (ground->ragged >> 3) > UNITS(0.85)) | (ground->altitude > HEIGHT(150));
    int32_t cover = either(parched, BLOCK_DRY_GRASS, BLOCK_GRASS);
    cover = either(ground->height < ground->beach, BLOCK_SAND, cover);
    cover = either(ground->height < HEIGHT(-14) + (ground->ragged >> 6), BLOCK_GRAVEL, cover);

    /* As the land rises, soil holds on ever gentler slopes, and snow on ever steeper ones. */
    const int32_t steepness = most_of(ground->steepness + (ground->ragged >> 5), 0);
    const int32_t soil_holds = STEEPNESS(1.45) - (within(ground->altitude - HEIGHT(90), 0, HEIGHT(160)) * 3 >> 3);
    const int32_t snow_holds = least_of(ground->altitude - HEIGHT(SNOW_LINE), HEIGHT(200)) * 5 >> 2;
    cover = either(steepness > soil_holds, BLOCK_STONE, cover);
    return either(steepness < snow_holds, BLOCK_SNOW, cover);
}

INLINED int32_t is_grassy(int32_t cover)
{
    return least_of(cover ^ BLOCK_GRASS, cover ^ BLOCK_DRY_GRASS) == 0; /* two tests would become a 64-bit mask */
}

/* Positive where caves may break through the ground. Elsewhere they keep a roof, which trees rest on. */
INLINED int32_t ground_openness(const Ground *ground)
{
    return ground->cave_mouths - UNITS(0.75);
}

/* The share of sites that have a tree, in UNITs. */
INLINED int32_t ground_tree_share(const Landscape *landscape, const Ground *ground, int32_t cover)
{
    /* Forests shun dry plains, like foothills, and thin out towards the tree line. */
    const int32_t liking = (least_of(ground->altitude, HEIGHT(100)) >> 2) -
                           most_of(ground->altitude - HEIGHT(115), 0) * 3 - (most_of(ground->dryness, 0) >> 1);
    const int32_t share = within((ground->forest + landscape->forest_bias + liking) * 2, landscape->lone_trees,
                                 landscape->densest_forest);
    return either(is_grassy(cover) & (ground->steepness < STEEPNESS(1.2)) & (ground->altitude < HEIGHT(TREE_LINE)),
                  share, 0);
}

/* `whim`, of up to a UNIT either way, mixes the kinds where their woods meet. */
INLINED int32_t ground_tree_kind(const Ground *ground, int32_t whim)
{
    const int32_t species = ground->species + (whim >> 1);
    int32_t kind = either(species > UNITS(0.55), TREE_BIRCH, TREE_OAK);
    kind = either((species < UNITS(-0.8)) & (ground->dryness + (whim >> 2) > UNITS(-0.1)), TREE_AUTUMN, kind);
    return either(ground->altitude - (species >> 2) - (ground->dryness >> 2) > HEIGHT(66), TREE_PINE, kind);
}

INLINED int32_t tree_leaves(int32_t kind)
{
    const int32_t leaves = either(kind == TREE_BIRCH, BLOCK_BIRCH_LEAVES, BLOCK_LEAVES);
    return either(kind == TREE_PINE, BLOCK_PINE_LEAVES, either(kind == TREE_AUTUMN, BLOCK_AUTUMN_LEAVES, leaves));
}

INLINED int32_t tree_wood(int32_t kind)
{
    return either(kind == TREE_PINE, BLOCK_PINE_WOOD, either(kind == TREE_BIRCH, BLOCK_BIRCH_WOOD, BLOCK_WOOD));
}
