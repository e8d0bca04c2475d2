/* brush.h: the two ways to write into a draft: fill a shape, or paste a volume. Threads: the draft's. */
#pragma once

#include "service/voxel/blocks/outline.h"
#include "service/voxel/edit/draft.h"
#include "service/voxel/edit/shape.h"
#include "service/voxel/grid/volume.h"

/* Which blocks may be replaced: any, unless `active`. */
typedef struct {
    bool active;
    BlockId *blocks; /* by rising id */
    uint32_t count;
} BlockFilter;

void block_filter_sort(BlockFilter *filter);

typedef struct {
    Shape shape;
    BlockId block;
    bool hollow; /* only the voxels that have a face towards the outside of the shape */
} Fill;

typedef struct {
    VoxelPos to;       /* the least corner of the result */
    Mirror mirror;     /* applied first */
    int quarter_turns; /* 0 to 3, about +y: each takes +x to -z */
    bool air;          /* whether the volume's air overwrites */
} Placement;

/* Where a volume of that size lands. It may reach past the voxel range. */
VoxelBox placement_box(const Placement *placement, const int64_t size[3]);

/* The part of a source box that lands within `bounds`, which may be empty. The placement is changed to suit it. */
VoxelBox placement_clip(Placement *placement, VoxelBox source, VoxelBox bounds);

/* Both write only within `bounds`. `ids` gives the block for each value of a cell; NULL if that is the block.
 * A value other than 0 for which it gives air leaves what is there. */
Status brush_fill(Draft *draft, const Fill *fill, const BlockFilter *only, VoxelBox bounds);
Status brush_paste(Draft *draft, const Volume *volume, const BlockId *ids, const Placement *placement,
                   const BlockFilter *only, VoxelBox bounds);

/* Reads a box as the draft has it, with air outside `bounds`. The caller frees the volume, also on failure. */
Status brush_pick_up(Draft *draft, VoxelBox box, VoxelBox bounds, Volume *volume);
