/* prune.h: deletes the history that no reader or fork can reach any more. Private to this folder.
 *
 * Pruning only ever deletes. A world's `oldest` is made durable first; then every version goes that lies in no chain
 * leading to a kept revision. So a crash at any point loses nothing that was promised, and the next pass finishes.
 * Threads: upkeep's. */
#pragma once

#include "service/world/state.h"

/* Applies a world's retention, or reclaims a deleted one. `reclaimed` is set if the world is now gone altogether.
 * It returns early, to go on another time, once `stopping` is set. */
Status prune_world(World *world, const _Atomic bool *stopping, bool *reclaimed);
