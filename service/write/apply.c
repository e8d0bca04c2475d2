#include "service/write/apply.h"

#include "service/database/textures.h"
#include "service/read/nodes.h"
#include "service/write/revert.h"
#include "service/write/stored_receipts.h"

#include <inttypes.h>

/* All that an edit has done so far. None of it reaches the pending commits unless every op succeeds. */
typedef struct {
    Registry *registry;
    PendingCommits *pending;
    VoxelBox bounds;
    Draft voxels;
    BlockTable *grown; /* the pending block types and those that the edit adds, if it adds any */
    struct {
        const CopySource *source; /* NULL if it cannot be used again */
        VoxelBox box;
        Volume volume;
        BlockId *ids;
    } copied;        /* what the last copy read, for the next one from the same place */
    Writes textures; /* of the types that it brings from another world */
} Work;

static Status check_voxels(Work *work, const Edit *edit, Receipt *receipt)
{
    for (size_t i = 0; i < edit->expectation_count; i++) {
        const Expectation expected = edit->expectations[i];
        const Chunk *chunk;
        TRY(draft_read(&work->voxels, voxel_chunk(expected.pos), &chunk));
        const BlockId found = chunk_get(chunk, voxel_cell_index(expected.pos));
        if (found == expected.block) continue;
        receipt->conflict.expected = expected;
        receipt->conflict.found = found;
        const BlockType *const *types = work->pending->blocks->types;
        return FAIL(STATUS_EXPECTATION_FAILED,
                    "expect[%zu] failed: the voxel at [%" PRId64 ",%" PRId64 ",%" PRId64 "] is %s, not %s", i,
                    expected.pos.x, expected.pos.y, expected.pos.z, types[found]->name, types[expected.block]->name);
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

static Status find_or_add_type(Work *work, const BlockType *type, const View *source, BlockId *id)
{
    PendingCommits *pending = work->pending;
    if (block_table_find(work->grown ? work->grown : pending->blocks, type->name, id)) return STATUS_OK;
    if (!work->grown) work->grown = block_table_copy(pending->blocks, pending->blocks->count);
    BlockType added = *type;
    added.added_at = added.changed_at = pending->head.revision + 1;
    if (!added.guid[0]) uuid_create(added.guid);
    TRY(block_table_add(work->grown, &added, id));
    if (!source) return STATUS_OK;
    return textures_copy_missing(source->txn, world_key(source->world), pending->view.txn, world_key(pending->world),
                                 &added, &work->textures);
}

/* Gives this world's id for each of a volume's cells, for the caller to free. Only the entries that it uses are looked
 * up, or added. */
static Status translate(Work *work, const Volume *volume, const PaletteEntry *palette, uint32_t palette_count,
                        const View *source, BlockId **translated)
{
    Tally used = {0};
    tally_add_ids(&used, volume->cells, volume_cell_count(volume));
    BlockId *ids = *translated = memory_zeroed(used.size, sizeof *ids);
    Status status = STATUS_OK;
    for (uint32_t cell = 1; cell < used.size && status == STATUS_OK; cell++) {
        if (used.counts[cell] == 0) continue;
        PaletteEntry entry = source                 ? (PaletteEntry){source->blocks->types[cell], 0}
                             : cell < palette_count ? palette[cell]
                                                    : (PaletteEntry){NULL, (BlockId)cell};
        ids[cell] = entry.id;
        if (entry.type)
            status = find_or_add_type(work, entry.type, source, &ids[cell]);
        else if (entry.id >= work->pending->blocks->count)
            status = FAIL(STATUS_INVALID,
                          "the data holds the block id %u, but this world's ids end at %u; add the type first",
                          entry.id, work->pending->blocks->count - 1);
    }
    tally_free(&used);
    return status;
}

static void forget_copied(Work *work)
{
    volume_free(&work->copied.volume);
    free(work->copied.ids);
    work->copied.ids = NULL;
    work->copied.source = NULL;
}

static bool has_copied(const Work *work, const CopySource *source, VoxelBox box)
{
    const CopySource *last = work->copied.source;
    return last && last->revision == source->revision && memcmp(&work->copied.box, &box, sizeof box) == 0 &&
           strcmp(last->world ? last->world : "", source->world ? source->world : "") == 0;
}

static Status read_from(Work *work, World *world, const CopySource *source, VoxelBox box)
{
    const bool is_own = world == work->pending->world;
    Volume *volume = &work->copied.volume;
    forget_copied(work);
    if (is_own && source->revision == REVISION_NEWEST)
        return box_is_empty(box) ? STATUS_OK : brush_pick_up(&work->voxels, box, work->bounds, volume);
    if (!is_own) pending_begin_copying(work->pending);
    work->copied.source = source;
    work->copied.box = box;
    View view;
    Status status = view_open(world, source->revision, &view);
    if (status == STATUS_OK && !box_is_empty(box)) status = nodes_read_volume(&view, box, 0, volume);
    if (status == STATUS_OK && !is_own) status = translate(work, volume, NULL, 0, &view, &work->copied.ids);
    view_close(&view);
    return status;
}

/* Only what will land within the bounds is read. */
static Status apply_copy(Work *work, const Op *op)
{
    Placement placement = op->placement;
    const VoxelBox box = placement_clip(&placement, op->source.box, work->bounds);
    World *other = NULL;
    if (op->source.world) TRY(registry_find(work->registry, op->source.world, &other));
    const Status status = has_copied(work, &op->source, box)
                              ? STATUS_OK
                              : read_from(work, other ? other : work->pending->world, &op->source, box);
    world_release(other);
    if (status != STATUS_OK || box_is_empty(box)) return status;
    return brush_paste(&work->voxels, &work->copied.volume, work->copied.ids, &placement, &op->only, work->bounds);
}

static Status apply_op(Work *work, const Op *op)
{
    if (op->kind == OP_COPY) return apply_copy(work, op);
    if (op->kind != OP_PASTE) return brush_fill(&work->voxels, &op->fill, &op->only, work->bounds);
    BlockId *ids;
    Status status = translate(work, &op->paste.volume, op->paste.palette, op->paste.palette_count, NULL, &ids);
    if (status == STATUS_OK)
        status = brush_paste(&work->voxels, &op->paste.volume, ids, &op->placement, &op->only, work->bounds);
    free(ids);
    return status;
}

static Status count_change(void *context, const DraftChange *change)
{
    outcome_add(context, change->pos, change->before, change->diff, diff_reach(change->diff, change->pos).box);
    return STATUS_OK;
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
        TRY(pending_commit(pending, &work->voxels, &edit->note, &receipt->outcome));
    }
    receipt->revision = pending->head.revision;
    receipt->dry_run = edit->dry_run;

    if (work->grown && receipt->outcome.changed) {
        receipt->first_added_block = pending->blocks->count;
        receipt->added_block_count = work->grown->count - pending->blocks->count;
        if (!edit->dry_run) {
            pending_add_blocks(pending, work->grown);
            buffer_put(&pending->writes.entries, work->textures.entries.data, work->textures.entries.size);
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
    if (edit->revert) TRY(revert_apply(&work->pending->view, edit, &work->voxels, &receipt->skipped));
    for (size_t i = 0; i < edit->op_count; i++) TRY(apply_op(work, &edit->ops[i]));
    if (work->grown && !edit->may_add_blocks)
        return FAIL(STATUS_FORBIDDEN,
                    "the copy would add the block type \"%s\" to this world, which needs the scope admin",
                    work->grown->types[work->pending->blocks->count]->name);
    return finish(work, edit, receipt);
}

Status apply_edit(Registry *registry, PendingCommits *pending, Edit *edit, Receipt *receipt)
{
    DraftSource source;
    Work work = {.registry = registry,
                 .pending = pending,
                 .bounds = world_bounds(pending->world),
                 .voxels = pending_draft(pending, CHANNEL_VOXELS, &source)};
    receipt->skipped = -1;
    Status status = work_through(&work, edit, receipt);
    receipt->blocks = block_table_retain(work.grown ? work.grown : pending->blocks);
    block_table_release(work.grown);
    writes_free(&work.textures);
    forget_copied(&work);
    draft_free(&work.voxels);
    return status;
}
