/* prune.h: deletes the history that no reader or fork can reach any more.
 *
 * Pruning only ever deletes. A world's `oldest` is made durable first; then every version goes that lies in no chain
 * leading to a kept revision. So a crash at any point loses nothing that was promised, and the next pass finishes.
 * Threads: upkeep's. */
#pragma once

#include "service/state/registry.h"

typedef struct Pruner Pruner;

/* It returns early from its work, to go on another time, once `stopping` is set. Both are borrowed. */
Pruner *pruner_create(Registry *registry, const _Atomic bool *stopping);
void pruner_destroy(Pruner *pruner);

/* Applies a world's retention, or reclaims a deleted one. `reclaimed` is set if the world is now gone altogether. */
Status prune_world(Pruner *pruner, World *world, int64_t now_ms, bool *reclaimed);
