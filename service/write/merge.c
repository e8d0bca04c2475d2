#include "service/write/merge.h"

#include "service/read/merge_bases.h"

#include <inttypes.h>

typedef struct {
    const Edit *edit;
    EditTypes *types;
    Draft *voxels;
    Receipt *receipt;
    Comparison comparison;
    MergeBases bases;
    VoxelBox box;
    uint64_t taken;
    BlockId ours[CHUNK_CELLS], theirs[CHUNK_CELLS], base[CHUNK_CELLS];
    const MergeBase *cell_bases[CHUNK_CELLS]; /* NULL once a cell is dealt with */
} Merging;

static VoxelPos voxel_of(ChunkPos pos, int cell)
{
    const VoxelPos corner = chunk_box(pos).min;
    return (VoxelPos){{corner.x + (cell >> 10), corner.y + (cell >> 5 & 31), corner.z + (cell & 31)}};
}

static void note_conflict(Merging *merging, VoxelPos voxel, int cell)
{
    Receipt *receipt = merging->receipt;
    if (receipt->conflicts++ >= LIMIT_CONFLICTS_LISTED) return;
    const BlockType *const *types = comparison_blocks(&merging->comparison)->types;
    for (int axis = 0; axis < 3; axis++) buffer_put_signed(&receipt->conflicting, voxel.axis[axis]);
    buffer_put_string(&receipt->conflicting, types[merging->base[cell]]->name);
    buffer_put_string(&receipt->conflicting, types[merging->ours[cell]]->name);
    buffer_put_string(&receipt->conflicting, types[merging->theirs[cell]]->name);
}

static Status take_theirs(Merging *merging, ChunkPos pos, int cell)
{
    const Comparison *comparison = &merging->comparison;
    if (++merging->taken > merging->edit->allowed_voxels)
        return FAIL(STATUS_FORBIDDEN, "the merge changes more voxels than the token's max_voxels of %" PRIu64,
                    merging->edit->allowed_voxels);
    TRY(limit_voxels("the merge", merging->taken, LIMIT_VOXELS_VISITED));
    BlockId block = merging->theirs[cell];
    if (block >= comparison->own->blocks->count)
        TRY(edit_types_bring(merging->types, comparison_blocks(comparison)->types[block], comparison->other, &block));
    Chunk **chunk;
    TRY(draft_write(merging->voxels, pos, cell, cell, &chunk));
    chunk_fill(chunk, cell, 1, block);
    return STATUS_OK;
}

/* Where the two sides differ. */
static Status merge_cell(Merging *merging, ChunkPos pos, int cell)
{
    if (merging->theirs[cell] == merging->base[cell]) return STATUS_OK;
    const VoxelPos voxel = voxel_of(pos, cell);
    if (!box_contains(merging->edit->allowed_region, voxel))
        return FAIL(STATUS_FORBIDDEN,
                    "the merge reaches [%" PRId64 ",%" PRId64 ",%" PRId64
                    "], outside the token's region; give min and max within it",
                    voxel.x, voxel.y, voxel.z);
    if (merging->ours[cell] == merging->base[cell]) return take_theirs(merging, pos, cell);
    note_conflict(merging, voxel, cell);
    return merging->edit->merge->policy == CONFLICTS_THEIRS ? take_theirs(merging, pos, cell) : STATUS_OK;
}

static Status merge_chunk(Merging *merging, ChunkPos pos)
{
    Comparison *comparison = &merging->comparison;
    TRY(comparison_read(comparison, comparison->own, pos, comparison->own->revision, merging->ours));
    TRY(comparison_read(comparison, comparison->other, pos, comparison->other->revision, merging->theirs));
    for (int cell = 0; cell < CHUNK_CELLS; cell++) {
        const bool differs =
            merging->ours[cell] != merging->theirs[cell] && box_contains(merging->box, voxel_of(pos, cell));
        merging->cell_bases[cell] = differs ? merge_bases_at(&merging->bases, voxel_of(pos, cell)) : NULL;
    }
    /* Nearly always, all have the same base. */
    for (int first = 0; first < CHUNK_CELLS; first++) {
        const MergeBase *base = merging->cell_bases[first];
        if (!base) continue;
        TRY(comparison_read(comparison, base->view, pos, base->revision, merging->base));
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

Status merge_apply(Registry *registry, const Edit *edit, EditTypes *types, Draft *voxels, Receipt *receipt,
                   MergeRecord *taken)
{
    World *world;
    View source = {0};
    int64_t revision = edit->merge->source.revision;
    TRY(registry_find(registry, edit->merge->source.world, &world));
    Merging *merging = memory_zeroed(1, sizeof *merging);
    merging->edit = edit;
    merging->types = types;
    merging->voxels = voxels;
    merging->receipt = receipt;
    receipt->is_merge = true;
    pending_begin_copying(types->pending);
    /* Under the lock, pruning has either gone past the revision already, or will see the hold. */
    registry_begin_change(registry);
    Status status = world_resolve_revision(world, &revision);
    if (status == STATUS_OK) pending_hold_history(types->pending, (World *)world_owner(world, revision), revision);
    registry_end_change(registry);
    if (status == STATUS_OK) status = view_open(world, revision, &source);
    if (status == STATUS_OK) status = merge_view(registry, merging, &source, taken);
    view_close(&source);
    world_release(world);
    free(merging);
    return status;
}
