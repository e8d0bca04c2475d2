/* replayer.h: repeats a primary's journal on a follower.
 *
 * Entries are gathered, and written in one transaction together with the position that they lead to, so each is
 * applied exactly once whenever the process dies. Then memory is brought up to date in the order that the primary
 * keeps, so readers and subscribers cannot tell the two apart.
 * Threads: one at a time, and nothing else may write to the service. */
#pragma once

#include "service/state/registry.h"

typedef struct Replayer Replayer;

Replayer *replayer_create(Registry *registry);
/* Drops what was not flushed. */
void replayer_destroy(Replayer *replayer);

/* After the entries that were added, flushed or not. */
JournalPosition replayer_position(const Replayer *replayer);
/* Takes a copy of the next entry. STATUS_DAMAGED if it does not lead from this history to `position`. */
Status replayer_add(Replayer *replayer, Bytes bytes, JournalPosition position);
/* Whether it must be flushed before more is added. */
bool replayer_is_full(const Replayer *replayer);

/* If the write fails, the entries are dropped, and can be added again. If they are durable but memory could not follow,
 * `must_reopen` is set, and the service is good for nothing but closing. */
Status replayer_flush(Replayer *replayer, bool *must_reopen);
