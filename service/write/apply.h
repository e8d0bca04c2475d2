/* apply.h: turns one edit into a pending commit. Private to this folder. Threads: whoever has the world's turn. */
#pragma once

#include "service/state/registry.h"
#include "service/write/pending.h"

/* The receipt starts zeroed; the caller frees its outcome and releases its blocks, also on failure. An edit that is
 * refused or displaced leaves the pending commits, and itself, as they were. */
Status apply_edit(Registry *registry, PendingCommits *pending, Edit *edit, Receipt *receipt);
