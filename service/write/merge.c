#include "service/write/merge.h"

#include "service/read/data.h"
#include "service/read/merge_bases.h"

#include <inttypes.h>

/* One chunk of either world. */
typedef struct {
    Side side;
    BlockId blocks[CHUNK_CELLS], marks[CHUNK_CELLS];
} Version;

typedef struct {
    const Edit *edit;
    EditTypes *types;
    Drafts *drafts;
    Receipt *receipt;
    Comparison comparison;
    MergeBases bases;
    VoxelBox box;
    uint64_t taken;
    BlockId brought[BLOCK_TYPES_MAX]; /* this world's id for each of the comparison's that it lacked, or 0 */
    Chunk **cells;                    /* the draft of the chunk at hand, once it is written to */
    Version ours, theirs, base;
    const MergeBase *cell_bases[CHUNK_CELLS]; /* NULL once a cell is dealt with */
} Merging;

static Status read_version(Merging *merging, const View *view, int64_t revision, ChunkPos pos, Version *version)
{
    const Chunk *marks;
    version->side = (Side){view, revision};
    TRY(comparison_read(&merging->comparison, view, pos, revision, version->blocks));
    TRY(versions_load(view, CHANNEL_DATA, pos, revision, &marks));
    chunk_read(marks, 0, CHUNK_CELLS, version->marks);
    chunk_release(marks);
    return STATUS_OK;
}

static Status compare_data(const Version *a, const Version *b, ChunkPos pos, int cell, bool *is_same)
{
    *is_same = !a->marks[cell] && !b->marks[cell];
    if (!a->marks[cell] || !b->marks[cell]) return STATUS_OK;
    return data_compare(cell_voxel(pos, cell), a->side.view, a->side.revision, b->side.view, b->side.revision, is_same);
}

static Status compare(const Version *a, const Version *b, ChunkPos pos, int cell, bool *is_same)
{
    *is_same = a->blocks[cell] == b->blocks[cell];
    return *is_same ? compare_data(a, b, pos, cell, is_same) : STATUS_OK;
}

static void note_conflict(Merging *merging, VoxelPos voxel, int cell, bool data_differs)
{
    Receipt *receipt = merging->receipt;
    if (receipt->conflicts++ >= LIMIT_CONFLICTS_LISTED) return;
    const BlockType *const *types = comparison_blocks(&merging->comparison)->types;
    for (int axis = 0; axis < 3; axis++) buffer_put_signed(&receipt->conflicting, voxel.axis[axis]);
    buffer_put_string(&receipt->conflicting, types[merging->base.blocks[cell]]->name);
    buffer_put_string(&receipt->conflicting, types[merging->ours.blocks[cell]]->name);
    buffer_put_string(&receipt->conflicting, types[merging->theirs.blocks[cell]]->name);
    buffer_put_u8(&receipt->conflicting, data_differs);
}

static Status take_theirs(Merging *merging, ChunkPos pos, int cell)
{
    const Comparison *comparison = &merging->comparison;
    if (++merging->taken > merging->edit->allowed_voxels)
        return FAIL(STATUS_FORBIDDEN, "the merge changes more voxels than the token's max_voxels of %" PRIu64,
                    merging->edit->allowed_voxels);
    TRY(limit_voxels("the merge", merging->taken, LIMIT_VOXELS_VISITED));
    BlockId block = merging->theirs.blocks[cell];
    if (block >= comparison->own->blocks->count && !merging->brought[block])
        TRY(edit_types_bring(merging->types, comparison_blocks(comparison)->types[block], comparison->other,
                             &merging->brought[block]));
    if (!merging->cells) TRY(draft_write(&merging->drafts->blocks, pos, 0, CHUNK_CELLS - 1, &merging->cells));
    chunk_fill(merging->cells, cell, 1, merging->brought[block] ? merging->brought[block] : block);
    if (!merging->theirs.marks[cell] && !merging->ours.marks[cell]) return STATUS_OK;
    Bytes json;
    TRY(data_read(comparison->other, cell_voxel(pos, cell), comparison->other->revision, &json, &(int64_t){0}));
    return drafts_write_datum(merging->drafts, cell_voxel(pos, cell), json);
}

/* Where the two sides differ. */
static Status merge_cell(Merging *merging, ChunkPos pos, int cell)
{
    bool is_same;
    TRY(compare(&merging->theirs, &merging->base, pos, cell, &is_same));
    if (is_same) return STATUS_OK;
    const VoxelPos voxel = cell_voxel(pos, cell);
    if (!box_contains(merging->edit->allowed_region, voxel)) {
        merging->receipt->conflict = (Conflict){CONFLICT_REGION, .pos = voxel};
        return edit_refuse(merging->edit, &merging->receipt->conflict);
    }
    TRY(compare(&merging->ours, &merging->base, pos, cell, &is_same));
    if (is_same) return take_theirs(merging, pos, cell);
    TRY(compare_data(&merging->ours, &merging->theirs, pos, cell, &is_same));
    note_conflict(merging, voxel, cell, !is_same);
    return merging->edit->merge->policy == CONFLICTS_THEIRS ? take_theirs(merging, pos, cell) : STATUS_OK;
}

static Status merge_chunk(Merging *merging, ChunkPos pos)
{
    const Comparison *comparison = &merging->comparison;
    merging->cells = NULL;
    TRY(read_version(merging, comparison->own, comparison->own->revision, pos, &merging->ours));
    TRY(read_version(merging, comparison->other, comparison->other->revision, pos, &merging->theirs));
    for (int cell = 0; cell < CHUNK_CELLS; cell++) {
        const Version *ours = &merging->ours, *theirs = &merging->theirs;
        merging->cell_bases[cell] = NULL;
        if (!((ours->blocks[cell] ^ theirs->blocks[cell]) | ours->marks[cell] | theirs->marks[cell])) continue;
        if (!box_contains(merging->box, cell_voxel(pos, cell))) continue;
        bool is_same;
        TRY(compare(ours, theirs, pos, cell, &is_same));
        if (!is_same) merging->cell_bases[cell] = merge_bases_at(&merging->bases, cell_voxel(pos, cell));
    }
    /* Nearly always, all have the same base. */
    for (int first = 0; first < CHUNK_CELLS; first++) {
        const MergeBase *base = merging->cell_bases[first];
        if (!base) continue;
        TRY(read_version(merging, base->view, base->revision, pos, &merging->base));
        for (int cell = first; cell < CHUNK_CELLS; cell++) {
            if (merging->cell_bases[cell] != base) continue;
            merging->cell_bases[cell] = NULL;
            TRY(merge_cell(merging, pos, cell));
        }
    }
    return STATUS_OK;
}

static Status merge_changes(Merging *merging, PosMap *chunks)
{
    const View *source = merging->comparison.other;
    if (source->world == merging->comparison.own->world)
        return FAIL(STATUS_INVALID, "source.world is this world itself; name a fork of it, or its parent");
    if (!merging->comparison.is_related)
        return FAIL(
            STATUS_INVALID,
            "\"%s\" and this world were not forked from one world, so they have no base to merge against; use a "
            "copy op",
            world_info(source->world)->name);
    if (box_is_empty(merging->box)) return STATUS_OK;
    TRY(merge_bases_find(&merging->comparison, merging->box, &merging->bases));
    TRY(changes_find_chunks(source, merge_bases_oldest_of_other(&merging->bases), merging->box, chunks));
    pos_map_sort(chunks);
    for (uint32_t i = 0; i < chunks->count; i++) TRY(merge_chunk(merging, chunks->positions[i]));
    const int64_t conflicts = merging->receipt->conflicts;
    if (conflicts == 0 || merging->edit->merge->policy != CONFLICTS_FAIL || merging->edit->dry_run) return STATUS_OK;
    return FAIL(STATUS_MERGE_CONFLICT,
                "both worlds changed %" PRId64
                " voxel%s differently, so nothing was merged; set conflicts to ours or theirs",
                conflicts, conflicts == 1 ? "" : "s");
}

static Status merge_view(Registry *registry, Merging *merging, const View *source, MergeRecord *taken)
{
    PendingCommits *pending = merging->types->pending;
    PosMap chunks = {0};
    merging->comparison = comparison_begin(registry, &pending->view, source);
    merging->box = box_intersection(merging->edit->merge->source.box, world_bounds(pending->world));
    const Status status = merge_changes(merging, &chunks);
    if (status == STATUS_OK && !box_is_empty(merging->box) &&
        source->revision > merge_bases_oldest_of_other(&merging->bases))
        *taken = (MergeRecord){world_key(pending->world), 0, world_key(world_owner(source->world, source->revision)),
                               source->revision, merging->box};
    if (merging->taken == 0 && merging->receipt->conflicts == 0)
        notes_add(&merging->receipt->notes, "\"%s\" has nothing new to merge.", world_info(source->world)->name);
    pos_map_free(&chunks);
    merge_bases_free(&merging->bases);
    comparison_end(&merging->comparison);
    return status;
}

Status merge_apply(Work *work, const Edit *edit, Receipt *receipt, MergeRecord *taken)
{
    Registry *registry = work->registry;
    World *world;
    View source = {0};
    int64_t revision = edit->merge->source.revision;
    TRY(registry_find(registry, edit->merge->source.world, &world));
    Merging *merging = memory_zeroed(1, sizeof *merging);
    merging->edit = edit;
    merging->types = &work->types;
    merging->drafts = &work->drafts;
    merging->receipt = receipt;
    receipt->is_merge = true;
    pending_begin_copying(work->pending);
    /* Under the lock, pruning has either gone past the revision already, or will see the hold. */
    registry_begin_change(registry);
    Status status = world_resolve_revision(world, &revision);
    if (status == STATUS_OK) pending_hold_history(work->pending, (World *)world_owner(world, revision), revision);
    registry_end_change(registry);
    if (status == STATUS_OK) status = view_open(world, revision, &source);
    if (status == STATUS_OK) status = merge_view(registry, merging, &source, taken);
    view_close(&source);
    world_release(world);
    free(merging);
    return status;
}
