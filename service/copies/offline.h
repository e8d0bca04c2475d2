/* offline.h: a file of worlds, opened by a command while no daemon has the directory. It stores no generated chunk, and
 * so makes each afresh, which also shows a generator that has drifted. Private to this folder. Threads: one. */
#pragma once

#include "service/state/registry.h"

/* It starts zeroed, and is closed also after a failure. */
typedef struct {
    Database database;
    Cache *cache;
    Lands *lands;
    Registry *registry; /* NULL until offline_load() */
} Offline;

/* Once `database` is open. The rest is as for loader_enter_all(). */
Status offline_load(Offline *offline, void (*on_fault)(void *context), void *context);
void offline_close(Offline *offline);
