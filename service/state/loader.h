/* loader.h: brings stored worlds into memory. Threads: one at a time: at start-up, or under the change lock. */
#pragma once

#include "service/state/registry.h"

/* A world whose own record cannot be read ends this, unless there is an `on_fault` to hear of it. */
Status loader_enter_all(Registry *registry, void (*on_fault)(void *context), void *context);
/* `value` is its record. A fork's base must have been entered. */
Status loader_enter_world(Registry *registry, int64_t key, Bytes value);
/* Takes on the stored types from `first_id` up to, not including, `end_id`, and tells subscribers. It needs no lock. */
Status loader_read_appearance(Txn *txn, World *world, uint32_t first_id, uint32_t end_id);
