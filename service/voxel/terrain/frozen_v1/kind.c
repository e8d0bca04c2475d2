#include "service/voxel/terrain/frozen_v1/kind.h"

#include "service/voxel/blocks/block_type.h"

/* More nodes than lie between the sky and the rock of any world. */
enum { TOP_SEARCH_NODES_MAX = 256 };

ChunkBox kind_cells_inside(const VoxelBox *bounds, NodePos node)
{
    const VoxelBox inside = box_intersection(node_box(node), *bounds);
    ChunkBox cells;
    for (int axis = 0; axis < 3; axis++) {
        cells.min.axis[axis] = (int32_t)(inside.min.axis[axis] >> node.lod & (CHUNK_SIDE - 1));
        cells.max.axis[axis] = (int32_t)(inside.max.axis[axis] >> node.lod & (CHUNK_SIDE - 1));
    }
    return cells;
}

void kind_sample_grid(const VoxelBox *bounds, NodePos node, int rows, Grid3 *grid)
{
    grid->origin = node_box(node).min;
    grid->rows = rows;
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < NOISE3_ROWS_MAX; i++) grid->offset[axis][i] = (2 * i + 1) << node.lod >> 1;
        /* Only the cells that hold the ends of the bounds can straddle them. */
        const int64_t ends[2] = {bounds->min.axis[axis] >> node.lod, bounds->max.axis[axis] >> node.lod};
        for (int end = 0; end < 2; end++) {
            int64_t i = ends[end] - (int64_t)node.pos.axis[axis] * CHUNK_SIDE;
            if (i >= 0 && i < NOISE3_ROWS_MAX)
                grid->offset[axis][i] =
                    (int32_t)(cell_sample(bounds, axis, ends[end], node.lod) - grid->origin.axis[axis]);
        }
    }
}

/* Looks at rows `cells.max.y` down to `cells.min.y` of the columns still without a top. Returns how many remain. */
static int note_tops(const Chunk *chunk, int64_t bottom, ChunkBox cells, TopCells *tops)
{
    if (chunk_is_all(chunk, BLOCK_AIR)) return CHUNK_AREA;
    int open = 0;
    for (int x = cells.min.x; x <= cells.max.x; x++)
        for (int z = cells.min.z; z <= cells.max.z; z++) {
            const int i = x * CHUNK_SIDE + z;
            if (tops->cell[i] != NO_TOP) continue;
            int y = cells.max.y;
            while (y >= cells.min.y && chunk_get(chunk, cell_index(x, y, z)) == BLOCK_AIR) y--;
            if (y < cells.min.y) {
                open++;
                continue;
            }
            tops->cell[i] = bottom + y;
            tops->block[i] = chunk_get(chunk, cell_index(x, y, z));
            tops->lowest = LESSER(tops->lowest, bottom + y);
            tops->highest = GREATER(tops->highest, bottom + y);
        }
    return open;
}

void kind_find_tops(const KindOfGenerator *kind, const void *self, GeneratorScratch *scratch, const VoxelBox *bounds,
                    NodePos column, int64_t from_cell, TopCells *tops)
{
    for (int i = 0; i < CHUNK_AREA; i++) tops->cell[i] = NO_TOP;
    tops->lowest = INT64_MAX;
    tops->highest = NO_TOP;

    const int64_t floor = bounds->min.y >> column.lod;
    int64_t cell = LESSER(from_cell, bounds->max.y >> column.lod);
    for (int searched = 0; cell >= floor; searched++) {
        if (searched == TOP_SEARCH_NODES_MAX) {
            tops->lowest = floor;
            tops->highest = GREATER(tops->highest, cell);
            return;
        }
        column.pos.y = (int32_t)(cell >> CHUNK_SHIFT);
        const int64_t bottom = (int64_t)column.pos.y * CHUNK_SIDE;
        ChunkBox cells = kind_cells_inside(bounds, column);
        cells.max.y = (int32_t)(cell - bottom);

        Chunk *chunk = chunk_seal(kind->generate(self, scratch, column));
        int open = note_tops(chunk, bottom, cells, tops);
        chunk_release(chunk);
        if (open == 0) return;
        cell = bottom - 1;
    }
}
