/* elevations.h: the heightmaps that lands are using, each decoded once and shared. Threads: any. */
#pragma once

#include "service/database/heightmaps.h"

typedef struct Elevations Elevations;

Elevations *elevations_create(void);
/* After the last has been given back. */
void elevations_destroy(Elevations *elevations);

/* As heightmaps_read(), but give it back with elevations_release(), which ignores NULL. */
Status elevations_acquire(Elevations *elevations, Store *store, Hash128 id, const Elevation **elevation);
void elevations_release(Elevations *elevations, const Elevation *elevation);
