/* revert.h: writes into drafts what undoes the commits that an edit selects. Private to this folder.
 * Threads: whoever has the world's turn, with a view of its newest revision. */
#pragma once

#include "service/write/pending.h"

/* `skipped` counts the voxels that were left as others have changed them since. */
Status revert_apply(const View *view, const Edit *edit, Drafts *drafts, Receipt *receipt);
