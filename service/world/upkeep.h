/* upkeep.h: the background thread that gives space back: pruned history, deleted worlds and their generated chunks,
 * replaced textures and expired idempotency keys. Private to this folder. Threads: any. */
#pragma once

#include "service/world/state.h"

Upkeep *upkeep_start(Service *service);
/* Asks for a pass now, instead of within a second. */
void upkeep_wake(Upkeep *upkeep);
/* NULL is ignored. */
void upkeep_stop(Upkeep *upkeep);
