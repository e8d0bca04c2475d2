/* placement.h: where the cells of a copy or an import land. Threads: any; all are plain values. */
#pragma once

#include "service/voxel/blocks/outline.h"
#include "service/voxel/grid/coords.h"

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

/* Where one of its cells lands, and a box of them; and the cell that lands on a voxel. */
VoxelPos placement_voxel(const Placement *placement, const int64_t size[3], VoxelPos cell);
VoxelBox placement_part(const Placement *placement, const int64_t size[3], VoxelBox cells);
VoxelPos placement_cell(const Placement *placement, const int64_t size[3], VoxelPos voxel);
