/* ops.h: paints an edit's ops into its drafts. Private to this folder. Threads: whoever has the world's turn. */
#pragma once

#include "service/state/registry.h"
#include "service/write/edit_types.h"

/* All that an edit has done so far. None of it reaches the pending commits unless every op succeeds. */
typedef struct {
    Registry *registry;
    PendingCommits *pending;
    VoxelBox bounds;
    Drafts drafts;
    EditTypes types;
    struct {
        const Op *op; /* NULL if it cannot be used again */
        VoxelBox box;
        Volume volume;
        DataList data;
        BlockId *ids;
    } copied; /* what the last copy read, for the next one from the same place */
} Work;

void work_begin(Work *work, Registry *registry, PendingCommits *pending, const Edit *edit);
void work_free(Work *work);
Status work_apply_op(Work *work, const Op *op);
