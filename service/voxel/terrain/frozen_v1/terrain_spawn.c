/* Finds a newcomer a place to stand. The landscape already puts a fine view at the origin, so near it is best. */
#include "service/voxel/terrain/frozen_v1/terrain_parts.h"

enum { SEARCH_SIDE = 16, SEARCH_SPACING_MAX = 1024 };

typedef struct {
    VoxelPos pos;
    int64_t penalty;
} Spot;

/* Standing on top of the bounds is worse than any distance, and water, a tree or a pit is worse still. */
#define PENALTY_ON_TOP (INT64_C(1) << 40)
#define PENALTY_UNSAFE (INT64_C(1) << 41)

static int64_t distance_between(VoxelPos a, VoxelPos b)
{
    return llabs(a.x - b.x) + llabs(a.z - b.z);
}

/* Improves `best` with the columns of the chunk around `near`. */
static void try_chunk(const Terrain *terrain, GeneratorScratch *scratch, VoxelPos near, VoxelPos start, Spot *best)
{
    const VoxelBox *bounds = &terrain->settings.bounds;
    const NodePos node = {0, voxel_chunk(near)};
    const VoxelPos corner = node_box(node).min;
    const Column *column = terrain_column(terrain, scratch, node);
    TopCells tops;
    kind_find_tops(&terrain_kind, terrain, scratch, bounds, node, column->base + column->summit - 1, &tops);

    for (int i = 0; i < CHUNK_AREA; i++) {
        if (tops.cell[i] == NO_TOP) continue;
        Spot spot = {.pos = {{corner.x + i / CHUNK_SIDE, tops.cell[i] + 1, corner.z + i % CHUNK_SIDE}}};
        const int64_t ground = column->base + column->top[i];
        /* Water and trees end above the ground, and the floor of a cave mouth below it. */
        if (spot.pos.y > bounds->max.y && spot.pos.y <= ground)
            spot.penalty = PENALTY_ON_TOP;
        else if (spot.pos.y != ground)
            spot.penalty = PENALTY_UNSAFE;
        spot.penalty += distance_between(spot.pos, start);

        if (spot.penalty < best->penalty) *best = spot;
    }
}

/* The nearest point of a grid around `start` where dry ground lies inside the bounds. */
static bool find_land(const Terrain *terrain, VoxelPos start, int32_t spacing, VoxelPos *found)
{
    const VoxelBox *bounds = &terrain->settings.bounds;
    Points points;
    landscape_points(&terrain->landscape, start.x, start.z, &points);
    for (int x = -SEARCH_SIDE / 2; x < SEARCH_SIDE / 2; x++)
        for (int z = -SEARCH_SIDE / 2; z < SEARCH_SIDE / 2; z++)
            points_add(&points, (int32_t)clamped(x * spacing, bounds->min.x - start.x, bounds->max.x - start.x),
                       (int32_t)clamped(z * spacing, bounds->min.z - start.z, bounds->max.z - start.z));
    int32_t heights[POINTS_MAX];
    KERNEL_PICK(landscape_heights)(&terrain->landscape, &points, heights);

    int64_t nearest = INT64_MAX;
    for (int i = 0; i < points.count; i++) {
        const int32_t above_sea = height_voxels(heights[i]);
        const VoxelPos ground = {{start.x + (points.x[i] >> POINT_SHIFT), terrain->settings.sea_level + above_sea - 1,
                                  start.z + (points.z[i] >> POINT_SHIFT)}};
        if (above_sea < 0 || !box_contains(*bounds, ground) || distance_between(ground, start) >= nearest) continue;
        nearest = distance_between(ground, start);
        *found = ground;
    }
    return nearest != INT64_MAX;
}

VoxelPos terrain_spawn(const void *self, GeneratorScratch *scratch)
{
    const Terrain *terrain = self;
    const VoxelPos start = spawn_search_start(&terrain->settings.bounds);
    Spot best = {start, INT64_MAX};
    /* The four chunks that meet nearest to the start. */
    for (int i = 0; i < 4; i++) {
        VoxelPos near = {{start.x + (i & 1 ? 16 : -16), start.y, start.z + (i & 2 ? 16 : -16)}};
        for (int axis = 0; axis < 3; axis += 2)
            near.axis[axis] = clamped(near.axis[axis], terrain->settings.bounds.min.axis[axis],
                                      terrain->settings.bounds.max.axis[axis]);
        try_chunk(terrain, scratch, near, start, &best);
    }
    for (int32_t spacing = 4; spacing <= SEARCH_SPACING_MAX && best.penalty >= PENALTY_ON_TOP; spacing *= 2) {
        VoxelPos ground;
        if (find_land(terrain, start, spacing, &ground)) try_chunk(terrain, scratch, ground, start, &best);
    }
    return best.pos;
}
