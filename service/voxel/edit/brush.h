/* brush.h: the two ways to write into a draft: fill a shape, or paste cells. Threads: the draft's. */
#pragma once

#include "service/voxel/edit/draft.h"
#include "service/voxel/edit/placement.h"
#include "service/voxel/edit/shape.h"
#include "service/voxel/edit/sparse.h"

/* Which blocks may be replaced: any, unless `active`. */
typedef struct {
    bool active;
    BlockId *blocks; /* by rising id */
    uint32_t count;
} BlockFilter;

void block_filter_sort(BlockFilter *filter);
bool block_filter_allows(const BlockFilter *filter, BlockId block);

typedef struct {
    Shape shape;
    BlockId block;
    bool hollow; /* only the voxels that have a face towards the outside of the shape */
} Fill;

/* These write only within `bounds`. `ids` gives the block for each value of a cell; NULL if that is the block.
 * A value other than 0 for which it gives air leaves what is there. */
Status brush_fill(Draft *draft, const Fill *fill, const BlockFilter *only, VoxelBox bounds);
Status brush_paste(Draft *draft, const Volume *volume, const BlockId *ids, const Placement *placement,
                   const BlockFilter *only, VoxelBox bounds);
Status brush_paste_sparse(Draft *draft, const Sparse *cells, const BlockId *ids, const Placement *placement,
                          VoxelBox bounds);

static inline bool paste_writes(BlockId value, const BlockId *ids, const Placement *placement)
{
    return value ? !ids || ids[value] : placement->air;
}

/* Reads a box as the draft has it, with air outside `bounds`. The caller frees the volume, also on failure. */
Status brush_pick_up(Draft *draft, VoxelBox box, VoxelBox bounds, Volume *volume);
