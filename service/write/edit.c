#include "service/write/edit.h"

#include "service/base/checkpoint.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void notes_add(Buffer *notes, const char *format, ...)
{
    char sentence[STATUS_DETAIL_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    buffer_put(notes, sentence, strlen(sentence) + 1);
}

void receipt_clear(Receipt *receipt)
{
    outcome_free(&receipt->outcome);
    block_table_release(receipt->blocks);
    buffer_free(&receipt->notes);
    buffer_free(&receipt->conflicting);
    *receipt = (Receipt){0};
}

Edit *edit_create(void)
{
    Edit *edit = memory_alloc(sizeof *edit);
    *edit = (Edit){.note.tick = TICK_NONE,
                   .unchanged_box = box_nowhere,
                   .allowed_region = box_everywhere,
                   .allowed_voxels = UINT64_MAX,
                   .may_add_blocks = true};
    return edit;
}

void edit_free(Edit *edit)
{
    if (!edit) return;
    for (size_t i = 0; i < edit->op_count; i++) {
        Op *op = &edit->ops[i];
        free(op->only.blocks);
        for (uint32_t k = 0; k < op->only_pattern_count; k++) free(op->only_patterns[k]);
        free((void *)op->only_patterns);
        free(op->state);
        free(op->data);
        if (op->kind == OP_COPY) free(op->source.world);
        if (op->kind != OP_PASTE) continue;
        sparse_free(&op->paste.cells);
        data_list_free(&op->paste.data);
        free(op->paste.palette);
        free(op->paste.types);
    }
    if (edit->revert) commit_filter_free(&edit->revert->select);
    if (edit->merge) free(edit->merge->source.world);
    free(edit->merge);
    buffer_free(&edit->notes);
    commit_note_free(&edit->note);
    for (size_t i = 0; i < edit->expectation_count; i++) free(edit->expectations[i].pattern);
    free(edit->expectations);
    free(edit->ops);
    free(edit->revert);
    free(edit);
}

Op *edit_add_op(Edit *edit, OpKind kind)
{
    Op *op = ARRAY_PUSH(edit->ops, edit->op_count);
    memset(op, 0, sizeof *op);
    op->kind = kind;
    return op;
}

void edit_set_key(Edit *edit, const char *subject, const char *key, uint64_t fingerprint)
{
    Buffer both = {0};
    buffer_put_string(&both, subject);
    buffer_put_string(&both, key);
    edit->has_key = true;
    edit->key = hash_bytes_wide(both.data, both.size, 0);
    edit->fingerprint = fingerprint;
    buffer_free(&both);
}

bool op_is_sparse(const Op *op)
{
    return op->kind == OP_PASTE && (op->paste.cells.background || !op->placement.air);
}

VoxelBox op_target(const Op *op)
{
    if (op->kind != OP_COPY && op->kind != OP_PASTE) return op->fill.shape.box;
    if (op->kind == OP_PASTE) return placement_box(&op->placement, op->paste.cells.size);
    const VoxelBox box = op->source.box;
    return placement_box(&op->placement, (int64_t[]){box_side(box, 0), box_side(box, 1), box_side(box, 2)});
}

/* The box's corners as a message shows them. */
typedef struct {
    char text[128];
} BoxText;

static BoxText box_text(VoxelBox box)
{
    BoxText shown;
    const int length = snprintf(shown.text, sizeof shown.text, "[%" PRId64 ",%" PRId64 ",%" PRId64 "]", box.min.x,
                                box.min.y, box.min.z);
    if (box_volume(box) > 1)
        snprintf(shown.text + length, sizeof shown.text - (size_t)length, " to [%" PRId64 ",%" PRId64 ",%" PRId64 "]",
                 box.max.x, box.max.y, box.max.z);
    return shown;
}

typedef struct {
    char text[32];
} OpName;

static OpName op_name(const Edit *edit, size_t number)
{
    OpName name;
    snprintf(name.text, sizeof name.text, "ops[%zu]", number);
    if (!edit->lists_ops) strcpy(name.text, edit->revert ? "the revert" : edit->merge ? "the merge" : "the edit");
    return name;
}

static Status check_place(const Edit *edit, size_t number, VoxelBox bounds)
{
    const Op *op = &edit->ops[number];
    const VoxelBox target = op_target(op);
    if ((op->kind == OP_SET || op->kind == OP_DATA) && !box_overlaps(target, bounds))
        return FAIL(STATUS_INVALID, "%s sets pos %s, which is outside the world's bounds, %s",
                    op_name(edit, number).text, box_text(target).text, box_text(bounds).text);
    if (box_encloses(box_everywhere, target)) return STATUS_OK;
    return FAIL(STATUS_INVALID, "%s would reach past the greatest coordinate, %" PRId64 "; give a lower %s",
                op_name(edit, number).text, VOXEL_MAX, op->kind == OP_COPY ? "to" : "at");
}

Status edit_refuse(const Edit *edit, const Conflict *conflict)
{
    const BoxText voxel = box_text((VoxelBox){conflict->pos, conflict->pos});
    if (conflict->kind == CONFLICT_ZONE)
        return FAIL(
            STATUS_FORBIDDEN,
            "%s would change the voxel at %s, in the zone \"%.64s\", which does not list \"%s\" among its writers",
            op_name(edit, conflict->op).text, voxel.text, conflict->name, edit->note.actor);
    return FAIL(STATUS_FORBIDDEN, "%s reaches the voxel at %s, outside the token's region, %s%s",
                op_name(edit, conflict->op).text, voxel.text, box_text(edit->allowed_region).text,
                edit->op_count ? "" : "; choose a box within it");
}

/* It goes by each op's box, whether or not the op would change all of that. */
Status edit_check_region(const Edit *edit, VoxelBox bounds, Conflict *conflict)
{
    const VoxelBox region = edit->allowed_region;
    if (box_encloses(region, bounds)) return STATUS_OK;
    for (size_t i = 0; i < edit->op_count; i++) {
        const VoxelBox box = box_intersection(op_target(&edit->ops[i]), bounds);
        if (box_encloses(region, box)) continue;
        *conflict = (Conflict){CONFLICT_REGION, .has_op = edit->lists_ops, .op = i};
        /* The middle of a side, which a sphere reaches too. */
        for (int axis = 0; axis < 3; axis++) conflict->pos.axis[axis] = box.min.axis[axis] + box_side(box, axis) / 2;
        for (int axis = 0; axis < 3 && box_contains(region, conflict->pos); axis++) {
            if (box.min.axis[axis] < region.min.axis[axis]) conflict->pos.axis[axis] = box.min.axis[axis];
            if (box.max.axis[axis] > region.max.axis[axis]) conflict->pos.axis[axis] = box.max.axis[axis];
        }
        return edit_refuse(edit, conflict);
    }
    return STATUS_OK;
}

/* Counts what an edit visits, whether or not it would change it, so that the answer needs no voxel read. */
Status edit_check_limits(const Edit *edit, VoxelBox bounds, uint64_t *visited)
{
    uint64_t voxels = 0;
    for (size_t i = 0; i < edit->op_count; i++) {
        const Op *op = &edit->ops[i];
        const VoxelBox box = op->kind == OP_COPY ? op->source.box : box_intersection(op_target(op), bounds);
        /* A sparse paste takes the time and the memory of its chunks, which its reader has limited. */
        const uint64_t count = op_is_sparse(op)
                                   ? LESSER(box_volume(box), (uint64_t)op->paste.cells.positions.count * CHUNK_CELLS)
                                   : box_volume(box);
        if (__builtin_add_overflow(voxels, count, &voxels)) voxels = UINT64_MAX;
        if (!op_is_sparse(op)) TRY(limit_voxels("the edit", voxels, LIMIT_VOXELS_VISITED));
        if (!op_is_sparse(op)) TRY(limit_chunks("the edit", box_chunk_count(box)));
        TRY(check_place(edit, i, bounds));
    }
    *visited = voxels;
    if (voxels <= edit->allowed_voxels) return STATUS_OK;
    return FAIL(STATUS_FORBIDDEN, "the edit visits %" PRIu64 " voxels, and the token's max_voxels is %" PRIu64, voxels,
                edit->allowed_voxels);
}

static Status add_chunks(PosMap *touched, VoxelBox box)
{
    TRY(limit_chunks("the edit", box_chunk_count(box)));
    if (box_volume(box) > 1) TRY(checkpoint());
    const ChunkBox chunks = box_nodes(box, 0);
    FOR_EACH_CHUNK (pos, chunks) pos_map_add(touched, pos);
    return limit_chunks("the edit", touched->count);
}

static Status gather_chunks(const Edit *edit, VoxelBox bounds, PosMap *touched)
{
    for (const Op *op = edit->ops; op != edit->ops + edit->op_count; op++) {
        if (op->kind == OP_COPY) TRY(add_chunks(touched, op->source.box));
        if (!op_is_sparse(op)) TRY(add_chunks(touched, box_intersection(op_target(op), bounds)));
        for (uint32_t i = 0; op_is_sparse(op) && i < op->paste.cells.positions.count; i++) {
            const Sparse *cells = &op->paste.cells;
            const VoxelBox part = placement_part(&op->placement, cells->size, sparse_part(cells, i));
            TRY(add_chunks(touched, box_intersection(part, bounds)));
        }
    }
    for (size_t i = 0; i < edit->expectation_count; i++)
        TRY(add_chunks(touched, (VoxelBox){edit->expectations[i].pos, edit->expectations[i].pos}));
    return add_chunks(touched, box_intersection(edit->unchanged_box, bounds));
}

Status edit_check_chunks(const Edit *edit, VoxelBox bounds)
{
    if (edit->op_count + edit->expectation_count <= 1 && box_is_empty(edit->unchanged_box) &&
        (!edit->op_count || edit->ops[0].kind == OP_SET))
        return STATUS_OK;
    PosMap touched = {0};
    Status status = gather_chunks(edit, bounds, &touched);
    pos_map_free(&touched);
    return status;
}
