/* far_changes.h: where a world's blocks have changed in the last few seconds, as a bounded number of boxes. It is kept
 * once for all who ask for "far". Private to this folder. Threads: one at a time. */
#pragma once

#include "service/values/commit.h"

typedef struct FarChanges FarChanges;

/* It knows nothing of that revision and those before it. */
FarChanges *far_changes_create(int64_t revision);
/* NULL is ignored. */
void far_changes_destroy(FarChanges *far);

/* Each commit, in order. */
void far_changes_add(FarChanges *far, const Commit *commit);
/* Once a second. It forgets the oldest. */
void far_changes_age(FarChanges *far);

/* As "far": boxes that hold every block outside `near` that changed after one revision, up to another that has been
 * added. It is null if some of those are forgotten. */
void far_changes_to_json(Buffer *out, const FarChanges *far, VoxelBox near, int64_t after, int64_t until);
