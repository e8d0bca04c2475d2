/* loader.h: brings stored worlds into memory. Threads: one at a time: at start-up, or under the change lock. */
#pragma once

#include "service/state/registry.h"

Status loader_enter_all(Registry *registry);
/* `value` is its record. A fork's base must have been entered. */
Status loader_enter_world(Registry *registry, Txn *txn, int64_t key, Bytes value);
/* Takes on the block types that are stored, and tells subscribers. It needs no lock. */
Status loader_read_appearance(Txn *txn, World *world);
