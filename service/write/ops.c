#include "service/write/ops.h"

#include "service/read/data.h"
#include "service/read/nodes.h"
#include "service/voxel/families/naming.h"

void work_begin(Work *work, Registry *registry, PendingCommits *pending, const Edit *edit)
{
    *work = (Work){registry, pending, world_bounds(pending->world), .types = {pending, edit->may_add_blocks}};
    drafts_begin(&work->drafts, pending);
}

/* The voxels with data where an op writes, and their blocks before it. `{0}` is none. */
typedef struct {
    VoxelPos *voxels;
    BlockId *blocks;
    size_t count;
} Holders;

static Status find_holders(Work *work, const Op *op, Holders *holders)
{
    const Sparse *cells = op_is_sparse(op) ? &op->paste.cells : NULL;
    for (uint32_t i = 0; work->drafts.data.may_have_any && i < (cells ? cells->positions.count : 1); i++) {
        const VoxelBox box = cells ? placement_part(&op->placement, cells->size, sparse_part(cells, i)) : op_target(op);
        TRY(data_draft_find(&work->drafts.data, box_intersection(box, work->bounds), &holders->voxels,
                            &holders->count));
    }
    if (holders->count) holders->blocks = memory_alloc(holders->count * sizeof *holders->blocks);
    for (size_t i = 0; i < holders->count; i++)
        TRY(draft_read_voxel(&work->drafts.blocks, holders->voxels[i], &holders->blocks[i]));
    return STATUS_OK;
}

static Status drop_data_of_replaced(Work *work, const Holders *holders)
{
    const BlockType *const *types = edit_types_table(&work->types)->types;
    for (size_t i = 0; i < holders->count; i++) {
        BlockId now;
        TRY(draft_read_voxel(&work->drafts.blocks, holders->voxels[i], &now));
        const uint64_t family = types[holders->blocks[i]]->family_hash;
        if (now != holders->blocks[i] && (!family || family != types[now]->family_hash))
            TRY(drafts_write_datum(&work->drafts, holders->voxels[i], (Bytes){0}));
    }
    return STATUS_OK;
}

/* What a copy or a paste is about to lay down. Its cells are in one of the first two. */
typedef struct {
    const Volume *volume;
    const Sparse *sparse;
    const BlockId *ids;
    const Placement *placement;
    const BlockFilter *only;
    const DataList *data;
    VoxelPos data_origin;
} Laying;

static const int64_t *size_of(const Laying *laying)
{
    return laying->volume ? laying->volume->size : laying->sparse->size;
}

static Status lay_datum(Work *work, const Laying *laying, VoxelPos voxel, Bytes json)
{
    if (!box_contains(box_intersection(placement_box(laying->placement, size_of(laying)), work->bounds), voxel))
        return STATUS_OK;
    const VoxelPos cell = placement_cell(laying->placement, size_of(laying), voxel);
    const BlockId value = laying->volume ? laying->volume->cells[volume_index(laying->volume, cell.x, cell.y, cell.z)]
                                         : sparse_get(laying->sparse, cell);
    BlockId block = BLOCK_AIR;
    if (laying->only->active) TRY(draft_read_voxel(&work->drafts.blocks, voxel, &block));
    if (!paste_writes(value, laying->ids, laying->placement) || !block_filter_allows(laying->only, block))
        return STATUS_OK;
    return drafts_write_datum(&work->drafts, voxel, json);
}

/* Each voxel that is written gets the data of its source, or none. It comes before the blocks, which `only` judges. */
static Status lay_data(Work *work, const Laying *laying, const Holders *holders)
{
    for (size_t i = 0; i < holders->count; i++) TRY(lay_datum(work, laying, holders->voxels[i], (Bytes){0}));
    for (const Datum *datum = laying->data->items; datum != laying->data->items + laying->data->count; datum++) {
        VoxelPos cell = datum->pos;
        for (int axis = 0; axis < 3; axis++) cell.axis[axis] -= laying->data_origin.axis[axis];
        TRY(lay_datum(work, laying, placement_voxel(laying->placement, size_of(laying), cell),
                      bytes_of_text(datum->json)));
    }
    return STATUS_OK;
}

static void forget_copied(Work *work)
{
    volume_free(&work->copied.volume);
    data_list_free(&work->copied.data);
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

static Status pick_up_data(Work *work, VoxelBox box)
{
    VoxelPos *voxels = NULL;
    size_t count = 0;
    Status status = data_draft_find(&work->drafts.data, box_intersection(box, work->bounds), &voxels, &count);
    for (size_t i = 0; i < count && status == STATUS_OK; i++) {
        Bytes json;
        status = data_draft_read(&work->drafts.data, voxels[i], &json, &(int64_t){0});
        data_list_add(&work->copied.data, voxels[i], json, 0);
        if (status == STATUS_OK) status = limit_data("the copy", work->copied.data.bytes);
    }
    free(voxels);
    return status;
}

static Status read_from(Work *work, World *world, const Op *op, VoxelBox box)
{
    const bool is_own = world == work->pending->world;
    Volume *volume = &work->copied.volume;
    forget_copied(work);
    if (is_own && op->source.revision == REVISION_NEWEST) {
        if (!box_is_empty(box)) TRY(brush_pick_up(&work->drafts.blocks, box, work->bounds, volume));
        TRY(pick_up_data(work, box));
        return translate_copied(work, op, NULL);
    }
    if (!is_own) pending_begin_copying(work->pending);
    work->copied.op = op;
    work->copied.box = box;
    View view;
    Status status = view_open(world, op->source.revision, &view);
    if (status == STATUS_OK && !box_is_empty(box)) status = nodes_read_volume(&view, box, 0, volume);
    if (status == STATUS_OK) status = data_list(&view, box, &work->copied.data);
    if (status == STATUS_OK) status = translate_copied(work, op, is_own ? NULL : &view);
    view_close(&view);
    return status;
}

/* Only what will land within the bounds is read. */
static Status apply_copy(Work *work, const Op *op, const BlockFilter *only, const Holders *holders)
{
    Placement placement = op->placement;
    const VoxelBox box = placement_clip(&placement, op->source.box, work->bounds);
    World *other = NULL;
    if (op->source.world) TRY(registry_find(work->registry, op->source.world, &other));
    const Status status =
        has_copied(work, op, box) ? STATUS_OK : read_from(work, other ? other : work->pending->world, op, box);
    world_release(other);
    if (status != STATUS_OK || box_is_empty(box)) return status;
    TRY(lay_data(work,
                 &(Laying){&work->copied.volume, NULL, work->copied.ids, &placement, only, &work->copied.data, box.min},
                 holders));
    return brush_paste(&work->drafts.blocks, &work->copied.volume, work->copied.ids, &placement, only, work->bounds);
}

static Status apply_paste(Work *work, const Op *op, const Holders *holders)
{
    const Paste *paste = &op->paste;
    BlockId *ids;
    Tally used = {0};
    sparse_note_values(&paste->cells, &used);
    Status status = edit_types_translate(&work->types, &used, paste, NULL, &op->placement, &ids);
    if (status == STATUS_OK && paste->replaces_data)
        status = lay_data(work, &(Laying){NULL, &paste->cells, ids, &op->placement, &op->only, .data = &paste->data},
                          holders);
    if (status == STATUS_OK)
        status = brush_paste_sparse(&work->drafts.blocks, &paste->cells, ids, &op->placement, work->bounds);
    if (status == STATUS_OK && !paste->replaces_data) status = drop_data_of_replaced(work, holders);
    tally_free(&used);
    free(ids);
    return status;
}

static Status apply_fill(Work *work, const Op *op, const BlockFilter *only, const Holders *holders)
{
    Fill fill = op->fill;
    BlockId former = BLOCK_AIR;
    if (op->sets_data && only->active) TRY(draft_read_voxel(&work->drafts.blocks, fill.shape.box.min, &former));
    if (op->state) TRY(edit_types_find(&work->types, op->state, &fill.block));
    if (op->kind != OP_DATA) TRY(brush_fill(&work->drafts.blocks, &fill, only, work->bounds));
    if (!op->sets_data || !block_filter_allows(only, former)) return drop_data_of_replaced(work, holders);
    return drafts_write_datum(&work->drafts, fill.shape.box.min, bytes_of_text(op->data));
}

static Status apply_filtered(Work *work, const Op *op, const BlockFilter *only)
{
    Holders holders = {0};
    Status status = find_holders(work, op, &holders);
    if (status == STATUS_OK)
        status = op->kind == OP_COPY    ? apply_copy(work, op, only, &holders)
                 : op->kind == OP_PASTE ? apply_paste(work, op, &holders)
                                        : apply_fill(work, op, only, &holders);
    free(holders.voxels);
    free(holders.blocks);
    return status;
}

/* Patterns are matched only now, as the ops and edits before may have added states. */
Status work_apply_op(Work *work, const Op *op)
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

void work_free(Work *work)
{
    edit_types_free(&work->types);
    forget_copied(work);
    drafts_free(&work->drafts);
}
