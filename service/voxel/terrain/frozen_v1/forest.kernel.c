/* Finds the trees that reach into a column, and draws them.
 *
 * A site is judged on the landscape at its own voxel, whatever the level, so levels 0 to 2 show the same trees. Every
 * column lists its trees in the same order, so where crowns meet, the same one wins on both sides of a border. */
#include "service/voxel/terrain/frozen_v1/noise/lanes.h"
#include "service/voxel/terrain/frozen_v1/terrain_parts.h"

#include <assert.h>

/* A site that would have a tree if it were level. */
typedef struct {
    int point;
    uint64_t dice;
} Candidate;

/* No tree stands at the origin, or in the way of its view. */
static bool is_in_clearing(int64_t x, int64_t z)
{
    return llabs(x) < 18 && z > -28 && z < 36;
}

typedef enum { GROWTH_NONE, GROWTH_BUSH, GROWTH_TREE } Growth;

static Growth growth_at(const Landscape *landscape, const Ground *ground, uint64_t dice)
{
    if (ground_openness(ground) > 0) return GROWTH_NONE;
    const int32_t share = ground_tree_share(landscape, ground, ground_cover(ground)),
                  roll = (int32_t)(dice & (UNIT - 1));
    /* Bushes dot the meadows and fringe the woods. */
    return roll < share ? GROWTH_TREE : roll < share + least_of(2 * share, UNITS(0.07)) ? GROWTH_BUSH : GROWTH_NONE;
}

static void plant(const Terrain *terrain, Column *column, int32_t x, int32_t z, const Ground *ground, uint64_t dice)
{
    const int lod = column->node.lod;
    const Growth growth = growth_at(&terrain->landscape, ground, dice);
    if (growth == GROWTH_NONE || (growth == GROWTH_BUSH && lod == TREE_LOD_MAX)) return;

    const int32_t whim = (int32_t)(dice >> 16 & (2 * UNIT - 1)) - UNIT;
    const int64_t foot = terrain->settings.sea_level + height_voxels(ground->height);
    const Tree tree = {
        .x = (int8_t)(x >> lod),
        .y = (int16_t)(nearest_cell_border(foot, lod) - column->base),
        .z = (int8_t)(z >> lod),
        .kind = (uint8_t)(growth == GROWTH_BUSH ? TREE_BUSH : ground_tree_kind(ground, whim)),
        .variant = (uint8_t)(dice >> 40 & (TREE_VARIANTS - 1)),
    };
    assert(column->tree_count < COLUMN_TREES_MAX);
    column->trees[column->tree_count++] = tree;
    column->summit = GREATER(column->summit, tree.y + terrain->woodland.shapes[lod][tree.kind][tree.variant].crown_to);
}

static void plant_sites(const Terrain *terrain, const Points *sites, Column *column)
{
    const Landscape *landscape = &terrain->landscape;
    const VoxelPos corner = node_box(column->node).min;
    Climate climate;
    int32_t heights[POINTS_MAX], beside[POINTS_MAX];
    KERNEL(landscape_heights)(landscape, sites, heights);
    KERNEL(landscape_climate)(landscape, sites, CLIMATE_ALL, 0, &climate);

    /* The slope costs two more heights, so it is measured only where it can matter. */
    Candidate candidates[POINTS_MAX / 2];
    int count = 0;
    Points neighbours = {.origin_x = sites->origin_x, .origin_z = sites->origin_z};
    for (int i = 0; i < sites->count; i++) {
        const int32_t x = sites->x[i] >> POINT_SHIFT, z = sites->z[i] >> POINT_SHIFT;
        if (is_in_clearing(corner.x + x, corner.z + z)) continue;
        const uint64_t row_key = noise_mix(terrain->woodland.key + (uint64_t)(sites->origin_x + x));
        const uint64_t dice = noise_mix(row_key + (uint64_t)(sites->origin_z + z));
        const Ground level = ground_at(landscape, &climate, i, heights[i], 0, 0, 0);
        if (growth_at(landscape, &level, dice) == GROWTH_NONE) continue;
        candidates[count++] = (Candidate){i, dice};
        points_add(&neighbours, x + 1, z);
        points_add(&neighbours, x, z + 1);
    }
    if (count == 0) return;

    KERNEL(landscape_heights)(landscape, &neighbours, beside);
    for (int n = 0; n < count; n++) {
        const int i = candidates[n].point;
        Ground ground = ground_at(landscape, &climate, i, heights[i], beside[2 * n] - heights[i],
                                  beside[2 * n + 1] - heights[i], 0);

        plant(terrain, column, sites->x[i] >> POINT_SHIFT, sites->z[i] >> POINT_SHIFT, &ground, candidates[n].dice);
    }
}

void KERNEL(column_plant_trees)(const Terrain *terrain, Column *column)
{
    _Static_assert(TREE_REACH == 1 << SITE_SHIFT, "trees reach in from one ring of plots");
    const VoxelPos corner = node_box(column->node).min;
    const int plots = CHUNK_SIDE << column->node.lod >> SITE_SHIFT, plot_side = 1 << SITE_SHIFT;

    Points sites;
    landscape_points(&terrain->landscape, corner.x, corner.z, &sites);
    for (int x = -1; x <= plots; x++) {
        if (sites.count + plots + 2 > POINTS_MAX / 2) {
            plant_sites(terrain, &sites, column);
            sites.count = 0;
        }
        const uint8_t *row = terrain->woodland.sites[((corner.x >> SITE_SHIFT) + x) & (SITE_PLOTS - 1)];
        for (int z = -1; z <= plots; z++) {
            const int site = row[((corner.z >> SITE_SHIFT) + z) & (SITE_PLOTS - 1)];
            points_add(&sites, x * plot_side + site / plot_side, z * plot_side + site % plot_side);
            sites.count -= site == NO_SITE;
        }
    }
    plant_sites(terrain, &sites, column);
}

static void draw_trunk(const Column *column, Tree tree, const TreeShape *shape, int bottom, uint8_t *cells)
{
    if (tree.x < 0 || tree.x >= CHUNK_SIDE || tree.z < 0 || tree.z >= CHUNK_SIDE) return;
    /* At a coarse level the cell's ground may differ a little from the site's. */
    const int from = column->top[tree.x * CHUNK_SIDE + tree.z] - bottom, to = tree.y + shape->trunk_height - bottom;
    /* A trunk four voxels wide would show far more than the real one. */
    const int32_t block = column->node.lod == TREE_LOD_MAX ? tree_leaves(tree.kind) : tree_wood(tree.kind);
    for (int y = GREATER(from, 0); y < LESSER(to, CHUNK_SIDE); y++)
        cells[cell_index(tree.x, y, tree.z)] = (uint8_t)block;
}

static void draw_crown(Tree tree, const TreeShape *shape, int bottom, uint8_t *cells)
{
    const int foot = tree.y - bottom;
    const int from = GREATER(shape->crown_from, -foot), to = LESSER(shape->crown_to, CHUNK_SIDE - foot);
    if (from >= to) return;
    const uint8_t leaves = (uint8_t)tree_leaves(tree.kind);
    const int last_x = LESSER(tree.x + shape->reach, CHUNK_SIDE - 1), shift = tree.z + TREE_REACH;
    for (int x = GREATER(tree.x - shape->reach, 0); x <= last_x; x++) {
        const uint16_t *rows = shape->leaves[x - tree.x + TREE_REACH];
        for (int y = from; y < to; y++)
            row_fill_air(cells + cell_index(x, foot + y, 0), (uint32_t)((uint64_t)rows[y] << shift >> 2 * TREE_REACH),
                         leaves);
    }
}

void KERNEL(column_draw_trees)(const Terrain *terrain, const Column *column, int bottom, uint8_t *cells)
{
    for (int i = 0; i < column->tree_count; i++) {
        const Tree tree = column->trees[i];
        const TreeShape *shape = &terrain->woodland.shapes[column->node.lod][tree.kind][tree.variant];
        draw_trunk(column, tree, shape, bottom, cells);
        draw_crown(tree, shape, bottom, cells);
    }
}
