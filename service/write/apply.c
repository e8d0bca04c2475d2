#include "service/write/apply.h"

#include "service/base/text.h"
#include "service/read/nodes.h"
#include "service/voxel/families/naming.h"
#include "service/write/edit_types.h"
#include "service/write/merge.h"
#include "service/write/revert.h"
#include "service/write/stored_receipts.h"

#include <inttypes.h>

/* All that an edit has done so far. None of it reaches the pending commits unless every op succeeds. */
typedef struct {
    Registry *registry;
    PendingCommits *pending;
    VoxelBox bounds;
    Draft voxels;
    EditTypes types;
    MergeRecord merged;
    struct {
        const Op *op; /* NULL if it cannot be used again */
        VoxelBox box;
        Volume volume;
        BlockId *ids;
    } copied; /* what the last copy read, for the next one from the same place */
} Work;

static Status meets(const BlockTable *blocks, BlockId found, const Expectation *expected, bool *is_met)
{
    *is_met = !expected->pattern && found == expected->block;
    if (!expected->pattern) return STATUS_OK;
    BlockId *ids = NULL;
    uint32_t count = 0;
    const Status status = blocks_matching(blocks, expected->pattern, &ids, &count);
    for (uint32_t i = 0; i < count; i++) *is_met |= ids[i] == found;
    free(ids);
    return status;
}

static Status check_voxels(Work *work, const Edit *edit, Receipt *receipt)
{
    for (size_t i = 0; i < edit->expectation_count; i++) {
        const Expectation expected = edit->expectations[i];
        const Chunk *chunk;
        TRY(draft_read(&work->voxels, voxel_chunk(expected.pos), &chunk));
        const BlockId found = chunk_get(chunk, voxel_cell_index(expected.pos));
        bool is_met;
        TRY(meets(work->pending->blocks, found, &expected, &is_met));
        if (is_met) continue;
        const BlockType *const *types = work->pending->blocks->types;
        receipt->conflict.pos = expected.pos;
        receipt->conflict.found = found;
        text_copy(receipt->conflict.expected, sizeof receipt->conflict.expected,
                  expected.pattern ? expected.pattern : types[expected.block]->name);
        return FAIL(STATUS_EXPECTATION_FAILED,
                    "expect[%zu] failed: the voxel at [%" PRId64 ",%" PRId64 ",%" PRId64 "] is %s, not %s", i,
                    expected.pos.x, expected.pos.y, expected.pos.z, types[found]->name, receipt->conflict.expected);
    }
    return STATUS_OK;
}

static Status check_unchanged(const Work *work, const Edit *edit, Receipt *receipt)
{
    if (box_is_empty(edit->unchanged_box)) return STATUS_OK;
    const PendingCommits *pending = work->pending;
    const VoxelBox box = box_intersection(edit->unchanged_box, work->bounds);
    int64_t since = edit->unchanged_since, *changed_at = &receipt->conflict.revision;
    TRY(world_resolve_revision(pending->world, &since));
    TRY(history_first_change(&pending->view, box, since, changed_at));
    for (size_t i = 0; i < pending->commit_count && !*changed_at; i++)
        for (uint32_t k = 0; k < pending->commits[i]->change_count; k++) {
            const ChunkChange *change = &pending->commits[i]->changes[k];
            if (diff_touches(change->diff, change->pos, box)) *changed_at = pending->commits[i]->revision;
        }
    if (!*changed_at) return STATUS_OK;
    return FAIL(STATUS_EXPECTATION_FAILED,
                "expect_unchanged failed: revision %" PRId64 " changed the box after revision %" PRId64, *changed_at,
                since);
}

static void forget_copied(Work *work)
{
    volume_free(&work->copied.volume);
    free(work->copied.ids);
    work->copied.ids = NULL;
    work->copied.op = NULL;
}

static bool has_copied(const Work *work, const Op *op, VoxelBox box)
{
    const Op *last = work->copied.op;
    return last && last->source.revision == op->source.revision && memcmp(&work->copied.box, &box, sizeof box) == 0 &&
           strcmp(last->source.world ? last->source.world : "", op->source.world ? op->source.world : "") == 0 &&
           last->placement.mirror == op->placement.mirror &&
           last->placement.quarter_turns == op->placement.quarter_turns;
}

/* `source` is NULL for the edit's own world, whose ids stay unless they are turned. */
static Status translate_copied(Work *work, const Op *op, const View *source)
{
    if (!source && op->placement.mirror == MIRROR_NONE && op->placement.quarter_turns == 0) return STATUS_OK;
    Tally used = {0};
    tally_add_ids(&used, work->copied.volume.cells, volume_cell_count(&work->copied.volume));
    const Status status =
        edit_types_translate(&work->types, &used, &(Paste){0}, source, &op->placement, &work->copied.ids);
    tally_free(&used);
    return status;
}

static Status read_from(Work *work, World *world, const Op *op, VoxelBox box)
{
    const bool is_own = world == work->pending->world;
    Volume *volume = &work->copied.volume;
    forget_copied(work);
    if (is_own && op->source.revision == REVISION_NEWEST) {
        if (!box_is_empty(box)) TRY(brush_pick_up(&work->voxels, box, work->bounds, volume));
        return translate_copied(work, op, NULL);
    }
    if (!is_own) pending_begin_copying(work->pending);
    work->copied.op = op;
    work->copied.box = box;
    View view;
    Status status = view_open(world, op->source.revision, &view);
    if (status == STATUS_OK && !box_is_empty(box)) status = nodes_read_volume(&view, box, 0, volume);
    if (status == STATUS_OK) status = translate_copied(work, op, is_own ? NULL : &view);
    view_close(&view);
    return status;
}

/* Only what will land within the bounds is read. */
static Status apply_copy(Work *work, const Op *op, const BlockFilter *only)
{
    Placement placement = op->placement;
    const VoxelBox box = placement_clip(&placement, op->source.box, work->bounds);
    World *other = NULL;
    if (op->source.world) TRY(registry_find(work->registry, op->source.world, &other));
    const Status status =
        has_copied(work, op, box) ? STATUS_OK : read_from(work, other ? other : work->pending->world, op, box);
    world_release(other);
    if (status != STATUS_OK || box_is_empty(box)) return status;
    return brush_paste(&work->voxels, &work->copied.volume, work->copied.ids, &placement, only, work->bounds);
}

static Status apply_filtered(Work *work, const Op *op, const BlockFilter *only)
{
    if (op->kind == OP_COPY) return apply_copy(work, op, only);
    if (op->kind != OP_PASTE) {
        Fill fill = op->fill;
        if (op->state) TRY(edit_types_find(&work->types, op->state, &fill.block));
        return brush_fill(&work->voxels, &fill, only, work->bounds);
    }
    BlockId *ids;
    Tally used = {0};
    sparse_tally(&op->paste.cells, &used);
    Status status = edit_types_translate(&work->types, &used, &op->paste, NULL, &op->placement, &ids);
    tally_free(&used);
    if (status == STATUS_OK)
        status = brush_paste_sparse(&work->voxels, &op->paste.cells, ids, &op->placement, work->bounds);
    free(ids);
    return status;
}

/* Patterns are matched only now, as the ops and edits before may have added states. */
static Status apply_op(Work *work, const Op *op)
{
    if (op->only_pattern_count == 0) return apply_filtered(work, op, &op->only);
    BlockFilter only = {.active = true};
    for (uint32_t i = 0; i < op->only.count; i++) *ARRAY_PUSH(only.blocks, only.count) = op->only.blocks[i];
    Status status = STATUS_OK;
    for (uint32_t i = 0; i < op->only_pattern_count && status == STATUS_OK; i++)
        status = blocks_matching(edit_types_table(&work->types), op->only_patterns[i], &only.blocks, &only.count);
    block_filter_sort(&only);
    if (status == STATUS_OK) status = apply_filtered(work, op, &only);
    free(only.blocks);
    return status;
}

static Status count_change(void *context, const DraftChange *change)
{
    outcome_add(context, change->pos, change->before, change->diff, diff_reach(change->diff, change->pos).box);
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

static Status finish(Work *work, Edit *edit, Receipt *receipt)
{
    PendingCommits *pending = work->pending;
    if (edit->dry_run) {
        OutcomeBuilder builder = {0};
        Status status = draft_finish(&work->voxels, count_change, &builder);
        receipt->outcome = outcome_finish(&builder);
        TRY(status);
    } else {
        TRY(pending_commit(pending, &work->voxels, &edit->note, edit->note.meta || receipt->conflicts,
                           &receipt->outcome));
    }
    receipt->revision = pending->head.revision;
    receipt->dry_run = edit->dry_run;
    edit_types_note(&work->types, &receipt->notes);
    note_ops(work, edit, receipt);
    work->merged.revision = receipt->revision;
    if (work->merged.source_key && !edit->dry_run) merge_records_put(&pending->writes, &work->merged);

    if (work->types.grown && receipt->outcome.changed) {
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
    if (edit->has_key) TRY(stored_receipts_recall(work->pending, edit, receipt));
    if (receipt->replayed) return STATUS_OK;
    TRY(edit_check_chunks(edit, work->bounds));
    if (edit->guard) TRY(edit->guard(edit->guard_context));
    TRY(check_voxels(work, edit, receipt));
    TRY(check_unchanged(work, edit, receipt));
    if (edit->revert) TRY(revert_apply(&work->pending->view, edit, &work->voxels, receipt));
    if (edit->merge) TRY(merge_apply(work->registry, edit, &work->types, &work->voxels, receipt, &work->merged));
    for (size_t i = 0; i < edit->op_count; i++) TRY(apply_op(work, &edit->ops[i]));
    return finish(work, edit, receipt);
}

Status apply_edit(Registry *registry, PendingCommits *pending, Edit *edit, Receipt *receipt)
{
    DraftSource source;
    Work work = {.registry = registry,
                 .pending = pending,
                 .types = {pending, edit->may_add_blocks},
                 .bounds = world_bounds(pending->world),
                 .voxels = pending_draft(pending, CHANNEL_VOXELS, &source)};
    receipt->skipped = -1;
    Status status = work_through(&work, edit, receipt);
    receipt->blocks = block_table_retain(edit_types_table(&work.types));
    edit_types_free(&work.types);
    forget_copied(&work);
    draft_free(&work.voxels);
    return status;
}
