/* nodes.h: a view's voxels, and its cells at the coarser levels. Threads: the view's. */
#pragma once

#include "service/read/view.h"
#include "service/voxel/coarse/cover.h"
#include "service/voxel/grid/volume.h"

/* A reference to a sealed chunk, for chunk_release(). Coarse nodes show the edits that are large enough. */
Status nodes_read(const View *view, NodePos node, const Chunk **chunk);
Status nodes_read_voxel(const View *view, VoxelPos pos, BlockId *block);
/* `cells` counts in cells of that level. The caller has checked it against its limit, and frees the volume, also on
 * failure. */
Status nodes_read_volume(const View *view, VoxelBox cells, int lod, Volume *volume);

/* Adds the generated chunks that measuring covers in the box `changed` of one chunk needs, where they are NULL. Call
 * the second afterwards, also on failure. */
Status nodes_load_generated(const World *world, VoxelBox changed, EditedChunk *chunk);
void nodes_release_generated(const EditedChunk *chunk);

/* A revision since which the node has been as it is in the view, and that is the same in later views until it changes.
 * `for_mesh` takes in all else that its mesh shows: the cells around it, and which of its children have edits. */
Status nodes_last_change(const View *view, NodePos node, bool for_mesh, int64_t *revision);
