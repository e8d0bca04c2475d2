/* relighting.h: where a change of voxels may change light, told without reading any. Threads: any. */
#pragma once

#include "service/voxel/blocks/block_table.h"
#include "service/voxel/grid/tally.h"

typedef enum {
    RELIGHT_NOTHING,
    RELIGHT_AROUND,
    RELIGHT_BELOW, /* and around: the sky may now fall further, or less far */
} Relighting;

Relighting relighting_after(const BlockTable *blocks, BlockCounts removed, BlockCounts placed);
/* The voxels whose light a change within a box may alter. */
VoxelBox relighting_box(Relighting relighting, VoxelBox changed);
/* The other way round: where a change may alter the light in a box. */
VoxelBox relighting_causes(VoxelBox lit);
