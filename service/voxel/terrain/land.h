/* land.h: what each kind of generator provides to generator.c, and how cells of any level map to voxels.
 *
 * A kind need not cut its cells to the bounds, nor seal them: generator.c does both, and asks only about nodes that
 * overlap the bounds.
 * Threads: as generator.h. */
#pragma once

#include "service/voxel/terrain/generator.h"

typedef struct {
    const GeneratorParam *params;
    int param_count;
    /* One allocation, for free(), which the other functions get as `land`. The spec has been checked. */
    void *(*create)(const GeneratorSpec *spec);
    Chunk *(*generate)(const void *land, GeneratorScratch *scratch, NodePos node);
    bool (*may_have_surface)(const void *land, GeneratorScratch *scratch, NodePos node);
    /* In cells of the level of `column`, whose y means nothing. The result may reach outside the bounds. */
    bool (*top_cells)(const void *land, GeneratorScratch *scratch, NodePos column, int64_t *lowest, int64_t *highest);
    VoxelPos (*spawn)(const void *land, GeneratorScratch *scratch);
} LandKind;

extern const LandKind terrain_land, density_land, layers_land;

static inline int64_t clamped(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* The least voxel of a cell, on any axis. */
static inline int64_t cell_start(int64_t cell, int lod)
{
    return cell * (INT64_C(1) << lod);
}

/* The border between cells that is nearest to a border between voxels. */
static inline int64_t nearest_cell_border(int64_t voxel, int lod)
{
    return (voxel + (1 << lod >> 1)) >> lod;
}

/* The voxel that stands for a cell on one axis: the middle of its part inside the bounds, or else of all of it. */
static inline int64_t cell_sample(const VoxelBox *bounds, int axis, int64_t cell, int lod)
{
    int64_t start = cell_start(cell, lod), end = cell_start(cell + 1, lod);
    int64_t from = GREATER(start, bounds->min.axis[axis]), to = LESSER(end, bounds->max.axis[axis] + 1);
    return (from < to ? from + to : start + end) >> 1;
}

/* Whether a box has a side on the bounds or beyond them, where even solid rock shows a face. */
static inline bool reaches_bounds(const VoxelBox *bounds, VoxelBox box)
{
    for (int axis = 0; axis < 3; axis++)
        if (box.min.axis[axis] <= bounds->min.axis[axis] || box.max.axis[axis] >= bounds->max.axis[axis]) return true;
    return false;
}

/* Where the search for a spawn starts: the origin if it is inside the bounds, or else their middle. */
static inline VoxelPos spawn_search_start(const VoxelBox *bounds)
{
    VoxelPos start = {{0, clamped(0, bounds->min.y, bounds->max.y), 0}};
    for (int axis = 0; axis < 3; axis += 2)
        if (bounds->min.axis[axis] >= 0 || bounds->max.axis[axis] <= 0)
            start.axis[axis] = (bounds->min.axis[axis] + bounds->max.axis[axis]) >> 1;
    return start;
}
