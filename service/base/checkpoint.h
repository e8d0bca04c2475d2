/* checkpoint.h: lets long work be stopped or moved by whoever runs it, without knowing who that is.
 *
 * Any loop whose length a client decides calls checkpoint() in each round, and passes its failure on like any other.
 * Threads: any; the hook lives with the thread, as a failure's sentence does. */
#pragma once

#include "service/base/status.h"

/* STATUS_OK to go on, STATUS_BUSY if nobody wants the result any more, and STATUS_DISPLACED to begin again elsewhere.
 * It costs about as much as reading the clock. */
Status checkpoint(void);

/* NULL for none, and then every checkpoint is passed. */
void checkpoint_set_hook(Status (*hook)(void));
