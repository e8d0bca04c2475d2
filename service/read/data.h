/* data.h: the data on a world's voxels.
 *
 * CHANNEL_DATA says which voxels have any and when that changed, so history, forks and pruning treat it as they treat
 * blocks. Each value is a row of its own, which is empty where the data was removed.
 * Revisions passed here must be kept or pinned, and at most the view's own. Threads: the view's. */
#pragma once

#include "service/read/view.h"
#include "service/voxel/grid/datum.h"

/* `json` is empty if there is none, and is lent until the next checkpoint. `since` is the revision that set it. */
Status data_read(const View *view, VoxelPos pos, int64_t revision, Bytes *json, int64_t *since);
Status data_compare(VoxelPos pos, const View *view, int64_t revision, const View *other, int64_t other_revision,
                    bool *is_same);
/* False if the world and its ancestors have never had any. */
Status data_exists(const View *view, bool *exists);

/* Where a listing stands. Set `box`, and zero the rest or give the voxel to go on after. */
typedef struct {
    VoxelBox box;
    bool has_after, has_more;
    VoxelPos after;
} DataPage;

/* Adds the view's data in the box, chunk by chunk, until the list has either that many items or that many bytes. */
Status data_list_page(const View *view, DataPage *page, size_t items_max, size_t bytes_max, DataList *list);
/* All of it, or STATUS_TOO_LARGE. The caller frees the list, also on failure. */
Status data_list(const View *view, VoxelBox box, DataList *list);

/* The prefix of the keys of a chunk's values. The cell and the revision follow it. */
Key data_prefix(const World *world, ChunkPos pos);
void data_put(Writes *writes, const World *world, VoxelPos pos, int64_t revision, Bytes json);
