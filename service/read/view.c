#include "service/read/view.h"

static bool is_still_kept(void *context)
{
    const View *view = context;
    return !world_is_deleted(view->world) && world_oldest_revision(view->world) <= view->hold.revision;
}

/* The hold asks pruning to wait. Where that comes too late, the view stays with the transaction that it has. */
static void catch_up(Chore *chore)
{
    View *view = CONTAINER_OF(chore, View, chore);
    if (!view->is_holding) world_hold_history(view->world, &view->hold);
    view->is_holding = true;
    txn_catch_up(view->txn, is_still_kept, view);
}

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
    view->hold.revision = view->revision;
    task_add_chore(&view->chore, catch_up);
    return STATUS_OK;
}

void view_close(View *view)
{
    task_remove_chore(&view->chore);
    if (view->is_holding) world_release_history(view->world, &view->hold);
    txn_end(view->txn);
    block_table_release(view->blocks);
    *view = (View){0};
}

void view_reach_back(const View *view, int64_t revision)
{
    if (view->chore.run && revision < view->hold.revision) ((View *)view)->hold.revision = revision;
}
