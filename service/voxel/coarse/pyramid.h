/* pyramid.h: keeps the stored covers of levels 3 to 7 in step with one commit.
 *
 * A level's covers are two grids of 16-bit cells, kept and versioned just as voxels are. Shares are rounded, so most
 * small edits change none, and cost no storage above level 0.
 * Threads: one at a time. */
#pragma once

#include "service/voxel/coarse/cover.h"
#include "service/voxel/edit/draft.h"
#include "service/voxel/edit/outcome.h"

/* A grid that a world versions: its blocks, one half of a level's covers, or the marks of its data. A mark is 0 where
 * a voxel has no data, and else goes back and forth between 1 and 2 as that changes. The numbers are stored. */
typedef int Channel;
enum { CHANNEL_VOXELS, CHANNEL_FIRST_COVER, CHANNEL_DATA = 1 + 2 * (LOD_COUNT - COVER_STORED_FROM_LOD), CHANNEL_COUNT };

static inline Channel channel_of_layer(Layer layer)
{
    return layer == LAYER_BLOCKS ? CHANNEL_VOXELS : CHANNEL_DATA;
}

static inline Channel channel_of_blocks(int lod)
{
    return 1 + 2 * (lod - COVER_STORED_FROM_LOD);
}

static inline Channel channel_of_shares(int lod)
{
    return channel_of_blocks(lod) + 1;
}

static inline int channel_lod(Channel channel)
{
    return channel == CHANNEL_VOXELS || channel == CHANNEL_DATA ? 0 : (channel - 1) / 2 + COVER_STORED_FROM_LOD;
}

/* `drafts` has one for each Channel. `changed` starts as {0}; pyramid_free() releases it. */
typedef struct {
    Draft *drafts;
    struct {
        PosMap nodes;
        VoxelBox *cells; /* for each node, a box around its changed cells, counted in cells */
    } changed[LOD_COUNT];
} Pyramid;

/* Measures the level-3 cells again that a change to one chunk touches. */
Status pyramid_add_chunk(Pyramid *pyramid, VoxelBox changed, const EditedChunk *chunk);
/* After the last chunk: carries what changed up to level 7. */
Status pyramid_raise(Pyramid *pyramid);
void pyramid_free(Pyramid *pyramid);
