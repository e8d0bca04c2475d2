/* view.h: one world at one revision. Every read goes through a view, so it sees exactly that revision, whatever is
 * committed or pruned meanwhile.
 *
 * A view holds a read transaction, which keeps the database from reusing space: close it before waiting on a client.
 * Threads: one at a time; off the network threads, as it may generate. */
#pragma once

#include "service/state/world.h"

typedef struct {
    World *world; /* borrowed from the opener */
    int64_t revision;
    const BlockTable *blocks;
    Txn *txn;
} View;

/* `revision` may be REVISION_NEWEST. view_close() is safe after a failure, and on `{0}`. */
Status view_open(World *world, int64_t revision, View *view);
void view_close(View *view);
