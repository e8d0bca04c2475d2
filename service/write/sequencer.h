/* sequencer.h: gives each world's edits their order.
 *
 * One party at a time has a world's turn. Mostly that is a round: all the edits that are waiting are applied one after
 * another, written as one job, published and answered. In a busy world the next rounds are applied while the disk
 * works, and share its next flush; each fails if one before it does. No thread waits for the disk. Threads: any. */
#pragma once

#include "service/runtime/pool.h"
#include "service/state/registry.h"
#include "service/write/edit.h"

typedef struct Sequencer Sequencer;

/* Where edits are applied; each is the slower one of that before. */
typedef struct {
    Pool *quick, *slow, *bulk;
} EditPools;

/* All are borrowed. */
Sequencer *sequencer_create(Registry *registry, EditPools pools);
/* Waits until every edit is answered. NULL is ignored. */
void sequencer_destroy(Sequencer *sequencer);
size_t sequencer_waiting(Sequencer *sequencer);
/* Lets go of what it has kept for a busy world between its rounds. Call it now and then. */
void sequencer_tidy(Sequencer *sequencer);

/* Called once, on one of those pools, so it must not wait for another edit. After a failure, status_detail() has the
 * reason. The receipt is lent for the call. */
typedef void EditDone(void *context, Status status, const Receipt *receipt);

/* Takes the edit, whatever it returns. If it fails, `done` is not called. A world applies its edits in the order of
 * these calls. */
Status sequencer_submit(Sequencer *sequencer, World *world, Edit *edit, EditDone *done, void *context);

/* For edits that are let in together or not at all: asks once whether the world takes more. They then say
 * `is_admitted`. */
Status sequencer_check_room(Sequencer *sequencer, World *world);

/* Submits the task to `pool` once the edits before it are durable. Later ones wait until someone ends the turn. */
void sequencer_await_turn(Sequencer *sequencer, World *world, Pool *pool, Task *task, void (*run)(Task *task));
void sequencer_end_turn(Sequencer *sequencer, World *world);
