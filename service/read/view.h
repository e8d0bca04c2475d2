/* view.h: one world at one revision. Every read goes through a view, so it sees exactly that revision, whatever is
 * committed or pruned meanwhile.
 *
 * A view holds a read transaction, which keeps the database from reusing space: close it before waiting on a client.
 * During long work it moves on to a newer one at checkpoints, so no cursor or stored value may be held across one.
 * Threads: the one that opened it; off the network threads, as it may generate. */
#pragma once

#include "service/runtime/pool.h"
#include "service/state/world.h"

typedef struct {
    World *world; /* borrowed from the opener */
    int64_t revision;
    const BlockTable *blocks;
    Txn *txn;
    HistoryHold hold; /* the oldest revision that it reads */
    bool is_holding;
    Chore chore;
} View;

/* `revision` may be REVISION_NEWEST. view_close() is safe after a failure, and on `{0}`. */
Status view_open(World *world, int64_t revision, View *view);
void view_close(View *view);

/* Call it before reading an older revision than the view's, which is kept. */
void view_reach_back(const View *view, int64_t revision);
