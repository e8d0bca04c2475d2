#include "service/write/apply.h"

#include "service/write/conditions.h"
#include "service/write/merge.h"
#include "service/write/revert.h"
#include "service/write/stored_receipts.h"

static Status count_change(void *context, const DraftChange *change)
{
    outcome_add(context, change->pos, change->before, change->diff, diff_reach(change->diff, change->pos).box);
    return STATUS_OK;
}

static Status count_data(void *context, const DraftChange *change)
{
    extent_add(context, change->pos, change->diff, diff_reach(change->diff, change->pos).box);
    return STATUS_OK;
}

static void note_ops(const Work *work, const Edit *edit, Receipt *receipt)
{
    size_t outside = 0, first = 0;
    for (size_t i = edit->op_count; i-- > 0;) {
        const VoxelBox target = op_target(&edit->ops[i]);
        if (box_is_empty(target) || box_overlaps(target, work->bounds)) continue;
        first = i;
        outside++;
    }
    if (outside)
        notes_add(&receipt->notes,
                  "ops[%zu]%s wholly outside the world's bounds, and did nothing. Positions count voxels, not metres.",
                  first, outside > 1 ? " and others lie" : " lies");
    buffer_put(&receipt->notes, edit->notes.data, edit->notes.size);
    receipt->has_target = edit->tells_target;
    if (edit->tells_target) receipt->target = op_target(&edit->ops[0]);
}

static Status finish(Work *work, Edit *edit, MergeRecord *merged, Receipt *receipt)
{
    PendingCommits *pending = work->pending;
    if (edit->dry_run) {
        OutcomeBuilder builder = {0};
        Status status = draft_finish(&work->drafts.blocks, count_change, &builder);
        if (status == STATUS_OK) status = draft_finish(&work->drafts.data.marks, count_data, &builder.outcome.data);
        receipt->outcome = outcome_finish(&builder);
        TRY(status);
    } else {
        const bool is_event = edit->note.meta && !edit->needs_change;
        TRY(pending_commit(pending, &work->drafts, edit_types_table(&work->types), &edit->note,
                           is_event || receipt->conflicts, &receipt->outcome));
    }
    receipt->revision = pending->head.revision;
    receipt->dry_run = edit->dry_run;
    edit_types_note(&work->types, &receipt->notes);
    note_ops(work, edit, receipt);
    merged->revision = receipt->revision;
    if (merged->source_key && !edit->dry_run) merge_records_put(&pending->writes, merged);

    if (work->types.grown && receipt->outcome.blocks.changed) {
        receipt->first_added_block = pending->blocks->count;
        receipt->added_block_count = work->types.grown->count - pending->blocks->count;
        if (!edit->dry_run) {
            pending_add_blocks(pending, work->types.grown);
            buffer_put(&pending->writes.entries, work->types.textures.entries.data, work->types.textures.entries.size);
        }
    }
    if (edit->has_key && !edit->dry_run) stored_receipts_record(pending, edit, receipt);
    return STATUS_OK;
}

static Status work_through(Work *work, Edit *edit, Receipt *receipt)
{
    TRY(checkpoint());
    TRY(edit_check_region(edit, work->bounds, &receipt->conflict));
    if (edit->has_key) TRY(stored_receipts_recall(work->pending, edit, receipt));
    if (receipt->replayed) return STATUS_OK;
    TRY(edit_check_chunks(edit, work->bounds));
    if (edit->guard) TRY(edit->guard(edit->guard_context));
    TRY(conditions_check_expected(work, edit, &receipt->conflict));
    MergeRecord merged = {0};
    if (edit->revert) TRY(revert_apply(&work->pending->view, edit, &work->drafts, receipt));
    if (edit->merge) TRY(merge_apply(work, edit, receipt, &merged));
    for (size_t i = 0; i < edit->op_count; i++) TRY(work_apply_op(work, &edit->ops[i]));
    TRY(conditions_check_changes(work, edit, &receipt->conflict));
    return finish(work, edit, &merged, receipt);
}

Status apply_edit(Registry *registry, PendingCommits *pending, Edit *edit, Receipt *receipt)
{
    Work work;
    work_begin(&work, registry, pending, edit);
    receipt->skipped = -1;
    Status status = work_through(&work, edit, receipt);
    receipt->blocks = block_table_retain(edit_types_table(&work.types));
    work_free(&work);
    return status;
}
