/* apply.h: turns one edit into a commit of a batch. Private to this folder. Threads: whoever has the world's turn. */
#pragma once

#include "service/world/batch.h"

/* The receipt starts zeroed; the caller frees its outcome and releases its blocks, also on failure. An edit that is
 * refused leaves the batch as it was. */
Status apply_edit(Batch *batch, Edit *edit, Receipt *receipt);
