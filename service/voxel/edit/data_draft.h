/* data_draft.h: the data on voxels as one edit has left it so far. Threads: one at a time. */
#pragma once

#include "service/voxel/edit/draft.h"
#include "service/voxel/grid/datum.h"

/* Lends the value from before the edit, which is empty if there was none, and gives the revision that set it. */
typedef Status DatumLoader(void *context, VoxelPos pos, Bytes *json, int64_t *revision);

/* Set the first four, and zero the rest. Its owner calls data_draft_free(). */
typedef struct {
    Draft marks; /* they end up different exactly where the value does */
    DatumLoader *load;
    void *context;
    bool may_have_any; /* until then nothing is looked up, so a world without data pays nothing for it */
    DataSet written;
    size_t written_bytes;
} DataDraft;

void data_draft_free(DataDraft *draft);

/* `json` is lent until the next call. `revision` is 0 if there is none, or if the edit wrote it. */
Status data_draft_read(DataDraft *draft, VoxelPos pos, Bytes *json, int64_t *revision);
/* No bytes remove it. */
Status data_draft_write(DataDraft *draft, VoxelPos pos, Bytes json);
/* Appends the voxels in a box that have any, with ARRAY_PUSH. */
Status data_draft_find(DataDraft *draft, VoxelBox box, VoxelPos **voxels, size_t *count);
