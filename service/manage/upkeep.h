/* upkeep.h: the background thread that gives space back: pruned history, deleted worlds and their generated chunks,
 * replaced textures, expired idempotency keys, and memory after large requests. Threads: any. */
#pragma once

#include "service/state/registry.h"
#include "service/write/sequencer.h"

typedef struct Upkeep Upkeep;

/* On a follower it leaves the worlds alone: they change only as its primary's journal says. */
Upkeep *upkeep_start(Registry *registry, Sequencer *sequencer, bool follows);
/* How far the clock has leapt, or a commit is ahead of it; 0 unless the log has warned of that. */
int64_t upkeep_clock_ahead_ms(const Upkeep *upkeep);
/* Asks for a pass now, instead of within a second. */
void upkeep_wake(Upkeep *upkeep);
/* NULL is ignored. */
void upkeep_stop(Upkeep *upkeep);
