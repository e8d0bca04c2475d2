/* heightmaps.h: heightmaps as they are stored: each PNG as it was uploaded, under the id of its values. They belong to
 * no world, and are never deleted. Threads: any that may wait for the disk. */
#pragma once

#include "service/database/database.h"

/* Stores the PNG, unless a sound one with the same values is there. Both give a reference, for shared_release(), or
 * NULL on failure. */
Status heightmaps_add(Database *database, Bytes png, const Elevation **elevation);
/* STATUS_NOT_FOUND if there is none. */
Status heightmaps_read(Store *store, Hash128 id, const Elevation **elevation);

/* Without decoding it. */
Status heightmaps_has(Txn *txn, Hash128 id, bool *found);
