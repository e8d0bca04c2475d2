#include "service/world/edit.h"

#include "service/world/sequencer.h"

#include <inttypes.h>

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
        if (op->kind == OP_COPY) free(op->source.world);
        if (op->kind != OP_PASTE) continue;
        volume_free(&op->paste.volume);
        free(op->paste.palette);
        free(op->paste.types);
    }
    if (edit->revert) free(edit->revert->select.actor);
    commit_note_free(&edit->note);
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

/* Counts what an edit visits, whether or not it would change it, so that the answer needs no voxel read. */
typedef struct {
    uint64_t voxels;
    PosMap chunks;
} Cost;

static Status add_cost(Cost *cost, VoxelBox box, bool counts_voxels)
{
    if (counts_voxels && __builtin_add_overflow(cost->voxels, box_volume(box), &cost->voxels))
        cost->voxels = UINT64_MAX;
    TRY(limit_voxels("the edit", cost->voxels, LIMIT_VOXELS_VISITED));
    TRY(limit_chunks("the edit", box_chunk_count(box)));
    const ChunkBox chunks = box_nodes(box, 0);
    FOR_EACH_CHUNK (pos, chunks) pos_map_add(&cost->chunks, pos);
    return limit_chunks("the edit", cost->chunks.count);
}

static VoxelBox target_of(const Op *op)
{
    if (op->kind == OP_SET || op->kind == OP_FILL) return op->fill.shape.box;
    if (op->kind == OP_PASTE) return placement_box(&op->placement, op->paste.volume.size);
    const VoxelBox box = op->source.box;
    return placement_box(&op->placement, (int64_t[]){box_side(box, 0), box_side(box, 1), box_side(box, 2)});
}

static Status check_op(const Edit *edit, size_t number, VoxelBox bounds, Cost *cost)
{
    const Op *op = &edit->ops[number];
    const VoxelBox target = target_of(op), written = box_intersection(target, bounds);
    if (op->kind == OP_SET && box_is_empty(written))
        return FAIL(STATUS_INVALID,
                    "pos [%" PRId64 ",%" PRId64 ",%" PRId64 "] of ops[%zu] is outside the world's bounds, "
                    "[%" PRId64 ",%" PRId64 ",%" PRId64 "] to [%" PRId64 ",%" PRId64 ",%" PRId64 "]",
                    target.min.x, target.min.y, target.min.z, number, bounds.min.x, bounds.min.y, bounds.min.z,
                    bounds.max.x, bounds.max.y, bounds.max.z);
    if (op->kind == OP_COPY) TRY(add_cost(cost, op->source.box, true));
    TRY(add_cost(cost, written, op->kind != OP_COPY));
    if (!box_is_empty(target) && !box_encloses(box_everywhere, target))
        return FAIL(STATUS_INVALID, "ops[%zu] would reach past the greatest coordinate, %" PRId64 "; give a lower %s",
                    number, VOXEL_MAX, op->kind == OP_COPY ? "to" : "at");
    if (!box_encloses(edit->allowed_region, written))
        return FAIL(STATUS_FORBIDDEN, "ops[%zu] reaches outside the region that the token allows", number);
    return STATUS_OK;
}

static Status check_cost(const Edit *edit, VoxelBox bounds, Cost *cost)
{
    for (size_t i = 0; i < edit->op_count; i++) TRY(check_op(edit, i, bounds, cost));
    if (cost->voxels > edit->allowed_voxels)
        return FAIL(STATUS_FORBIDDEN, "the edit visits %" PRIu64 " voxels, and the token's max_voxels is %" PRIu64,
                    cost->voxels, edit->allowed_voxels);
    for (size_t i = 0; i < edit->expectation_count; i++)
        TRY(add_cost(cost, (VoxelBox){edit->expectations[i].pos, edit->expectations[i].pos}, false));
    return add_cost(cost, box_intersection(edit->unchanged_box, bounds), false);
}

Status edit_submit(World *world, Edit *edit, EditDone *done, void *context)
{
    Cost cost = {0};
    Status status = check_cost(edit, world_bounds(world), &cost);
    pos_map_free(&cost.chunks);
    if (status == STATUS_OK) status = sequencer_enqueue(world, edit, done, context);
    if (status != STATUS_OK) edit_free(edit);
    return status;
}
