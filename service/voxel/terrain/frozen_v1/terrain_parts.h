/* terrain_parts.h: the parts of the `terrain` generator.
 *
 * A node is made in two steps. Its Column holds all that depends on x and z alone, and is kept in the scratch for
 * the nodes above and below. Filling then lays rock, soil and water, carves caves, and adds the column's trees.
 * Threads: a Terrain is immutable; a Column belongs to one scratch. */
#pragma once

#include "service/voxel/terrain/frozen_v1/kind.h"
#include "service/voxel/terrain/frozen_v1/trees.h"

enum {
    CAVE_LOD_MAX = 1, /* coarser levels have neither caves nor ores, which would be hidden noise there */
    CAVE_TAPER = 8,   /* caves narrow over this many voxels as they near their ceiling */
    COLUMN_TREES_MAX = 1024,
};

typedef enum { ROCK_TUNNEL_A, ROCK_TUNNEL_B, ROCK_CAVERN, ROCK_ROUGH, ROCK_ORE, ROCK_FIELD_COUNT } RockField;

enum { ROCK_SPREAD = 2048 }; /* the standard deviation of each */

/* All that a column depends on. It has no padding, so it can be compared as bytes. */
typedef struct {
    VoxelBox bounds;
    int64_t sea_level;
    LandscapeSettings landscape;
} TerrainSettings;

typedef struct {
    TerrainSettings settings;
    Landscape landscape;
    Woodland woodland;
    Octave3 rock[ROCK_FIELD_COUNT];
    bool has_own_blocks; /* they may be see-through or small, and so have faces inside the rock */
} Terrain;

typedef struct {
    int16_t y;
    int8_t x, z; /* of the trunk, which may stand outside the node */
    uint8_t kind, variant;
} Tree;

/* Heights are in cells above `base`, and name the first cell that is no longer ground, rock, and so on. */
typedef struct {
    TerrainSettings settings;
    NodePos node;
    int64_t base;
    int water_top;
    int least_top, least_rock_top, least_cave_top, greatest_cave_top;
    int summit; /* of ground, water and trees */
    int tree_count;
    _Alignas(64) int16_t top[CHUNK_AREA];
    int16_t rock_top[CHUNK_AREA], cave_top[CHUNK_AREA];
    int16_t cover[CHUNK_AREA], soil[CHUNK_AREA]; /* the top block, and those between it and the rock */
    Tree trees[COLUMN_TREES_MAX];
} Column;

/* Valid until the scratch is next used. */
const Column *terrain_column(const Terrain *terrain, GeneratorScratch *scratch, NodePos node);

/* Both work out `column->node`; the ground comes first. */
typedef void ColumnStep(const Terrain *terrain, Column *column);
KERNEL_DECLARE(ColumnStep, column_lay_ground);
KERNEL_DECLARE(ColumnStep, column_plant_trees);

/* Writes every cell of a node of this column, whose lowest cells are `bottom` above the base. */
typedef void TerrainFill(const Terrain *terrain, const Column *column, NodePos node, int bottom,
                         GeneratorScratch *scratch, uint8_t *cells);
KERNEL_DECLARE(TerrainFill, terrain_fill);

typedef void ColumnDrawTrees(const Terrain *terrain, const Column *column, int bottom, uint8_t *cells);
KERNEL_DECLARE(ColumnDrawTrees, column_draw_trees);

VoxelPos terrain_spawn(const void *self, GeneratorScratch *scratch);
