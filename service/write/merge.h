/* merge.h: brings what a related world has changed into the drafts, voxel by voxel, and records that it has.
 * Private to this folder. Threads: whoever has the world's turn, with no commit pending. */
#pragma once

#include "service/database/merge_records.h"
#include "service/write/ops.h"

/* It fills in the receipt's conflicts. `taken` is to be stored, with its revision, unless its `source_key` is 0. */
Status merge_apply(Work *work, const Edit *edit, Receipt *receipt, MergeRecord *taken);
