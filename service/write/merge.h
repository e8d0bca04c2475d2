/* merge.h: brings what a related world has changed into a draft, voxel by voxel, and records that it has.
 * Private to this folder. Threads: whoever has the world's turn, with no commit pending. */
#pragma once

#include "service/database/merge_records.h"
#include "service/state/registry.h"
#include "service/write/edit_types.h"

/* It fills in the receipt's conflicts. `taken` is to be stored, with its revision, unless its `source_key` is 0. */
Status merge_apply(Registry *registry, const Edit *edit, EditTypes *types, Draft *voxels, Receipt *receipt,
                   MergeRecord *taken);
