/* biome.h: what covers the ground at a point, and what grows there.
 *
 * Columns and trees both decide by these rules, so a tree always finds the ground that it was chosen for. They have
 * no branches to speak of, so that loops over them turn into vectors. Threads: any. */
#pragma once

#include "service/voxel/terrain/landscape.h"

typedef enum { TREE_OAK, TREE_BIRCH, TREE_PINE, TREE_AUTUMN, TREE_KIND_COUNT } TreeKind;

enum { STEEPNESS_ONE = 1 << 12 };

/* The square of a slope, in the units of Ground.steepness. */
#define STEEPNESS(slope) ((int32_t)((slope) * (slope)*STEEPNESS_ONE))

typedef struct {
    int32_t height;
    int32_t steepness;
    int32_t altitude; /* the height that the climate feels: in the standard range, with ragged lines */
    int32_t dryness, forest, species, cave_mouths, ragged;
} Ground;

/* `x_rise` and `z_rise` are how much higher the ground is one cell further on. */
static inline Ground ground_at(const Landscape *landscape, const Climate *climate, int i, int32_t height,
                               int32_t x_rise, int32_t z_rise, int lod)
{
    const int32_t x_slope = LESSER(abs(x_rise) >> lod, HEIGHT(16)), z_slope = LESSER(abs(z_rise) >> lod, HEIGHT(16));
    const int32_t steepness = (x_slope * x_slope + z_slope * z_slope) >> 4;
    return (Ground){
        .height = height,
        /* Slopes measured over a long way come out gentler than what the eye sees there. */
        .steepness = steepness * (8 + GREATER(lod - 2, 0) * GREATER(lod - 2, 0)) >> 3,
        .altitude = (height * landscape->shrink >> 10) + (climate->ragged[i] >> 3) - (climate->dryness[i] >> 3),
        .dryness = climate->dryness[i],
        .forest = climate->forest[i],
        .species = climate->species[i],
        .cave_mouths = climate->cave_mouths[i],
        .ragged = climate->ragged[i],
    };
}

static inline int32_t ground_cover(Ground ground)
{
    const int32_t steepness = ground.steepness + (ground.ragged >> 5);
    int32_t cover = ground.dryness + (ground.ragged >> 3) > UNITS(0.85) ? BLOCK_DRY_GRASS : BLOCK_GRASS;
    cover = ground.altitude > HEIGHT(165) ? BLOCK_DRY_GRASS : cover;
    cover = ground.height < HEIGHT(2.2) + (ground.ragged >> 7) ? BLOCK_SAND : cover;
    cover = ground.height < HEIGHT(-0.5) ? BLOCK_SAND : cover;
    cover = ground.height < HEIGHT(-14) + (ground.ragged >> 6) ? BLOCK_GRAVEL : cover;

    /* Soil holds on ever less as the land rises, and snow on ever more. */
    const int32_t soil_holds = STEEPNESS(1.3) - (LESSER(GREATER(ground.altitude - HEIGHT(80), 0), HEIGHT(160)) >> 2);
    const int32_t snow_holds = LESSER(ground.altitude - HEIGHT(190), HEIGHT(200)) >> 1;
    cover = steepness > soil_holds ? BLOCK_STONE : cover;
    return steepness < snow_holds && snow_holds > 0 ? BLOCK_SNOW : cover;
}

/* Whether caves may break through the ground. Elsewhere they keep a roof, which trees and the sea rest on. */
static inline bool ground_may_open(Ground ground)
{
    return (ground.cave_mouths > UNITS(0.9)) & (ground.height > HEIGHT(5));
}

/* The share of sites that have a tree, in UNITs. */
static inline int32_t ground_tree_share(const Landscape *landscape, Ground ground, int32_t cover)
{
    int32_t forest = ground.forest + landscape->forest_bias - (GREATER(ground.dryness, 0) >> 1) -
                     GREATER(ground.altitude - HEIGHT(125), 0) * 2;
    int32_t share = LESSER(GREATER((forest + UNITS(0.1)) * 2, landscape->lone_trees), UNIT);
    bool fertile = (cover == BLOCK_GRASS) | (cover == BLOCK_DRY_GRASS);
    bool possible = fertile & (ground.steepness < STEEPNESS(1.05)) & (ground.altitude < HEIGHT(170));
    return (possible & (landscape->settings.forests > 0)) ? share : 0;
}

/* `whim`, of up to a UNIT either way, mixes the kinds where their woods meet. */
static inline int32_t ground_tree_kind(Ground ground, int32_t whim)
{
    const int32_t species = ground.species + (whim >> 1);
    int32_t kind = species > UNITS(0.55) ? TREE_BIRCH : TREE_OAK;
    kind = species < UNITS(-0.8) && ground.dryness + (whim >> 2) > UNITS(-0.1) ? TREE_AUTUMN : kind;
    return ground.altitude - (species >> 2) - (ground.dryness >> 2) > HEIGHT(62) ? TREE_PINE : kind;
}

static inline int32_t tree_leaves(int32_t kind)
{
    return kind == TREE_OAK     ? BLOCK_LEAVES
           : kind == TREE_BIRCH ? BLOCK_BIRCH_LEAVES
           : kind == TREE_PINE  ? BLOCK_PINE_LEAVES
                                : BLOCK_AUTUMN_LEAVES;
}

static inline int32_t tree_wood(int32_t kind)
{
    return kind == TREE_BIRCH ? BLOCK_BIRCH_WOOD : kind == TREE_PINE ? BLOCK_PINE_WOOD : BLOCK_WOOD;
}
