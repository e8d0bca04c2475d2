/* loading.h: brings stored worlds into memory. Private to this folder.
 * Threads: one at a time: at start-up, or under change_lock. */
#pragma once

#include "service/world/state.h"

Status loading_enter_all(Service *service);
void loading_release_all(Service *service);

/* `value` is its record. A fork's base must have been entered. */
Status loading_enter_world(Service *service, Txn *txn, int64_t key, Bytes value);
/* Takes on the block types that are stored, and tells subscribers. It needs no lock. */
Status loading_read_appearance(Txn *txn, World *world);
