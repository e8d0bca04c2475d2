/* kind.h: what each kind of generator provides to generator.c, and how cells of any level map to voxels.
 *
 * A kind need not cut its cells to the bounds, nor seal them: generator.c does both, and asks only about nodes that
 * overlap the bounds.
 * Threads: as generator.h. */
#pragma once

#include "service/voxel/terrain/frozen_v1/noise/noise.h"
#include "service/voxel/terrain/spec.h"

typedef struct {
    const GeneratorParam *params;
    int param_count;
    /* One allocation, for free(), which the other functions get as `self`. The spec has been checked. */
    void *(*create)(const GeneratorSpec *spec);
    Chunk *(*generate)(const void *self, GeneratorScratch *scratch, NodePos node);
    bool (*may_have_surface)(const void *self, GeneratorScratch *scratch, NodePos node);
    /* In cells of the level of `column`, whose y means nothing. The result may reach outside the bounds. */
    bool (*top_cells)(const void *self, GeneratorScratch *scratch, NodePos column, int64_t *lowest, int64_t *highest);
    VoxelPos (*spawn)(const void *self, GeneratorScratch *scratch);
    /* Lists each block that it can make, and returns their count. NULL if it takes no palette and no veins. */
    int (*strata)(const GeneratorSpec *spec, Stratum *strata);
} KindOfGenerator;

extern const KindOfGenerator terrain_kind, density_kind, layers_kind;

#define NO_TOP INT64_MIN

/* The highest cell that is not air in each of a node's columns, by x and then z. */
typedef struct {
    int64_t cell[CHUNK_AREA]; /* or NO_TOP */
    BlockId block[CHUNK_AREA];
    int64_t lowest, highest; /* of those found; `highest` is NO_TOP if there are none */
} TopCells;

/* Finds them by generating nodes from `from_cell` down, inside the bounds. */
void kind_find_tops(const KindOfGenerator *kind, const void *self, GeneratorScratch *scratch, const VoxelBox *bounds,
                    NodePos column, int64_t from_cell, TopCells *tops);

/* The cells of a node, from 0 to 31 on each axis, that the bounds touch. They must touch some. */
ChunkBox kind_cells_inside(const VoxelBox *bounds, NodePos node);

/* The voxels that stand for a node's cells, and for those above it if `rows` is over 32. */
void kind_sample_grid(const VoxelBox *bounds, NodePos node, int rows, Grid3 *grid);

/* A parameter in 256ths. Nothing else in generation is floating-point, and this is exact up to the rounding. */
static inline int32_t quantised(double value)
{
    int32_t rounded = (int32_t)(value * 256 + (value < 0 ? -0.5 : 0.5));
    return rounded == 0 && value > 0 ? 1 : rounded;
}

/* How far an amount in 256ths moves a threshold: by nothing at 1, and towards `reach` either way, by as much for a
 * half as for double. */
static inline int32_t amount_shift(int32_t amount, int32_t reach)
{
    return reach * (amount - 256) / (amount + 256);
}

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
