#include "service/write/conditions.h"

#include "service/base/text.h"
#include "service/voxel/families/naming.h"
#include "service/write/zones.h"

#include <inttypes.h>

static Status meets(const BlockTable *blocks, BlockId found, const Expectation *expected, bool *is_met)
{
    *is_met = expected->takes_any_block || (!expected->pattern && found == expected->block);
    if (!expected->pattern) return STATUS_OK;
    BlockId *ids = NULL;
    uint32_t count = 0;
    const Status status = blocks_matching(blocks, expected->pattern, &ids, &count);
    for (uint32_t i = 0; i < count; i++) *is_met |= ids[i] == found;
    free(ids);
    return status;
}

static Status check_voxel(Work *work, const Expectation *expected, size_t number, Conflict *conflict)
{
    const VoxelPos pos = conflict->pos = expected->pos;
    const BlockType *const *types = work->pending->blocks->types;
    bool is_met;
    TRY(draft_read_voxel(&work->drafts.blocks, pos, &conflict->found));
    TRY(meets(work->pending->blocks, conflict->found, expected, &is_met));
    if (!is_met) {
        conflict->kind = CONFLICT_BLOCK;
        text_copy(conflict->name, sizeof conflict->name,
                  expected->pattern ? expected->pattern : types[expected->block]->name);
        return FAIL(STATUS_EXPECTATION_FAILED,
                    "expect[%zu] failed: the voxel at [%" PRId64 ",%" PRId64 ",%" PRId64 "] is %s, not %s", number,
                    pos.x, pos.y, pos.z, types[conflict->found]->name, conflict->name);
    }
    if (!expected->checks_data) return STATUS_OK;
    TRY(data_draft_read(&work->drafts.data, pos, &(Bytes){0}, &conflict->revision));
    if (conflict->revision == expected->data_revision) return STATUS_OK;
    conflict->kind = CONFLICT_DATA;
    return FAIL(STATUS_EXPECTATION_FAILED,
                "expect[%zu] failed: the voxel at [%" PRId64 ",%" PRId64 ",%" PRId64 "] has the data_revision %" PRId64
                ", not %" PRId64 "; read it again",
                number, pos.x, pos.y, pos.z, conflict->revision, expected->data_revision);
}

/* 0 if there is none. */
static int64_t first_pending_change(const PendingCommits *pending, VoxelBox box, int64_t since)
{
    int64_t revision = pending->earlier ? first_pending_change(pending->earlier, box, since) : 0;
    for (size_t i = 0; i < pending->commit_count && !revision; i++)
        if (pending->commits[i]->revision > since && commit_touches(pending->commits[i], box))
            revision = pending->commits[i]->revision;
    return revision;
}

static Status check_unchanged(const Work *work, const Edit *edit, Conflict *conflict)
{
    const PendingCommits *pending = work->pending;
    const VoxelBox box = box_intersection(edit->unchanged_box, work->bounds);
    int64_t since = edit->unchanged_since;
    TRY(world_resolve_revision(pending->world, &since));
    TRY(history_first_change(&pending->view, box, since, &conflict->revision));
    if (!conflict->revision) conflict->revision = first_pending_change(pending, box, since);
    if (!conflict->revision) return STATUS_OK;
    conflict->kind = CONFLICT_BOX;
    return FAIL(STATUS_EXPECTATION_FAILED,
                "expect_unchanged failed: revision %" PRId64 " changed the box after revision %" PRId64,
                conflict->revision, since);
}

Status conditions_check_expected(Work *work, const Edit *edit, Conflict *conflict)
{
    for (size_t i = 0; i < edit->expectation_count; i++) TRY(check_voxel(work, &edit->expectations[i], i, conflict));
    return box_is_empty(edit->unchanged_box) ? STATUS_OK : check_unchanged(work, edit, conflict);
}

typedef struct {
    const Edit *edit;
    const ZoneSet *zones; /* NULL if none apply */
    Conflict *conflict;
} Inspection;

static Status inspect(void *context, const DraftChange *change)
{
    const Inspection *inspection = context;
    const Edit *edit = inspection->edit;
    Conflict *conflict = inspection->conflict;
    const bool may_leave_region = edit->revert && !box_encloses(edit->allowed_region, chunk_box(change->pos));
    for (const Run *run = change->diff.runs; may_leave_region && run != change->diff.runs + change->diff.count; run++)
        for (int cell = run->index; cell < run->index + run->length; cell++) {
            if (box_contains(edit->allowed_region, conflict->pos = cell_voxel(change->pos, cell))) continue;
            conflict->kind = CONFLICT_REGION;
            return STATUS_FORBIDDEN;
        }
    const Zone *zone = inspection->zones ? zone_set_find_refusal(inspection->zones, edit->note.actor, change->pos,
                                                                 change->diff, &conflict->pos)
                                         : NULL;
    if (!zone) return STATUS_OK;
    conflict->kind = CONFLICT_ZONE;
    text_copy(conflict->name, sizeof conflict->name, zone->name);
    return STATUS_FORBIDDEN;
}

static Status differs(Draft *draft, VoxelPos pos, bool *is_different)
{
    const Chunk *before;
    BlockId now;
    TRY(draft_read_voxel(draft, pos, &now));
    TRY(draft_read_before(draft, voxel_chunk(pos), &before));
    *is_different = now != chunk_get(before, voxel_cell_index(pos));
    return STATUS_OK;
}

/* Drafts do not remember who wrote what, so the ops are applied again, up to the first that changes the voxel. */
static Status find_op(const Work *done, const Edit *edit, Layer layer, Conflict *conflict)
{
    Work work;
    Status status = STATUS_OK;
    work_begin(&work, done->registry, done->pending, edit);
    for (bool is_found = false; conflict->op + 1 < edit->op_count; conflict->op++) {
        status = work_apply_op(&work, &edit->ops[conflict->op]);
        if (status == STATUS_OK && box_contains(op_target(&edit->ops[conflict->op]), conflict->pos))
            status = differs(drafts_layer(&work.drafts, layer), conflict->pos, &is_found);
        if (status != STATUS_OK || is_found) break;
    }
    conflict->has_op = true;
    work_free(&work);
    return status;
}

Status conditions_check_changes(Work *work, const Edit *edit, Conflict *conflict)
{
    Inspection inspection = {edit, NULL, conflict};
    if (edit->obeys_zones) TRY(zones_in_force(&work->pending->view, &inspection.zones));
    if (inspection.zones && zone_set_is_empty(inspection.zones)) inspection.zones = NULL;
    if (!inspection.zones && (!edit->revert || box_encloses(edit->allowed_region, work->bounds))) return STATUS_OK;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        const Status status = draft_preview(drafts_layer(&work->drafts, layer), inspect, &inspection);
        if (status == STATUS_OK) continue;
        if (status != STATUS_FORBIDDEN) return status;
        if (edit->lists_ops) TRY(find_op(work, edit, layer, conflict));
        return edit_refuse(edit, conflict);
    }
    return STATUS_OK;
}
