/* merge_records.h: what each merge took, which is the base of the next. docs/storage.md has the rows. Threads: any. */
#pragma once

#include "service/voxel/grid/coords.h"
#include "storage/rows.h"
#include "storage/writes.h"

/* From `revision` on, a world has all that `source_key` had in the box at `source_revision`. The source is the world
 * that made that revision. */
typedef struct {
    int64_t world_key, revision, source_key, source_revision;
    VoxelBox box;
} MergeRecord;

/* It also pins the source's revision. */
void merge_records_put(Writes *writes, const MergeRecord *record);
/* Appends, with ARRAY_PUSH, a world's merges from one source up to a revision. */
Status merge_records_list(Txn *txn, int64_t world_key, int64_t revision, int64_t source_key, MergeRecord **records,
                          size_t *count);
/* Appends the revisions of a world that were merged into worlds which still exist. */
Status merge_records_list_pins(Txn *txn, int64_t world_key, int64_t **revisions, size_t *count);
