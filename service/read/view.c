#include "service/read/view.h"


/* The transaction begins after the revision is known to be durable, so it holds it; and before the revision is
 * checked against pruning, which raises `oldest` before it deletes anything. */
Status view_open(World *world, int64_t revision, View *view)
{
    *view = (View){.world = world};
    for (;;) {
        view->revision = revision;
        TRY(world_resolve_revision(world, &view->revision));
        TRY(txn_begin_read(world_store(world), &view->txn));
        Status status = world_resolve_revision(world, &view->revision);
        if (status == STATUS_OK) break;
        txn_end(view->txn);
        view->txn = NULL;
        if (status != STATUS_PRUNED || revision != REVISION_NEWEST) return status;
    }
    view->blocks = world_blocks(world);
    return STATUS_OK;
}

void view_close(View *view)
{
    txn_end(view->txn);
    block_table_release(view->blocks);
    *view = (View){0};
}

