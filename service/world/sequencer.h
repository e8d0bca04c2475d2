/* sequencer.h: gives a world's edits their order. Private to this folder.
 *
 * One party at a time has a world's turn. Mostly that is a batch: all the edits that are waiting are applied one after
 * another, written as one job, and then published and answered. Those that arrive meanwhile wait for the next batch, so
 * the busier a world is, the more edits share each flush. No thread is held while the disk works.
 * Threads: any. */
#pragma once

#include "service/world/edit.h"
#include "service/world/state.h"

/* Takes the edit if it succeeds. */
Status sequencer_enqueue(World *world, Edit *edit, EditDone *done, void *context);

/* Waits until the edits before it are durable, and keeps later ones waiting until the turn is ended.
 * Not from LANE_EDIT. */
void sequencer_take_turn(World *world);
void sequencer_end_turn(World *world);
