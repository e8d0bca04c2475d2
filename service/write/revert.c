#include "service/write/revert.h"

#include "service/read/versions.h"
#include "service/voxel/edit/undo.h"

#include <inttypes.h>

typedef struct {
    int64_t first, last;
} RevisionRange;

/* The selected commits, and for each chunk in the box, the first and last of them that changed it. */
typedef struct {
    const View *view;
    const Edit *edit;
    CommitFilter filter;
    Buffer selected; /* a byte for each revision after filter.after */
    PosMap chunks;
    RevisionRange *ranges;
    Undo *undo;
    uint64_t restored, skipped;
} Selection;

static void select_commit(Selection *selection, const Commit *commit)
{
    for (uint32_t i = 0; i < commit->outcome.chunk_count; i++) {
        const ChunkPos pos = commit->outcome.chunks[i];
        if (!box_overlaps(selection->filter.box, chunk_box(pos))) continue;
        uint32_t count = selection->chunks.count, number = pos_map_add(&selection->chunks, pos);
        if (number == count) ARRAY_PUSH(selection->ranges, count)->first = commit->revision;
        selection->ranges[number].last = commit->revision;
    }
}

static Status select_commits(Selection *selection)
{
    TRY(history_resolve(selection->view, &selection->filter));
    TRY(limit_commits("the revert", selection->filter.until - selection->filter.after));
    /* The box is applied voxel by voxel later, which is exact, and cheaper than asking it of each commit. */
    CommitFilter by_actor = selection->filter;
    by_actor.boxed = false;
    for (int64_t revision = by_actor.after + 1; revision <= by_actor.until; revision++) {
        Commit *commit;
        bool matches = false;
        TRY(history_commit(selection->view, revision, &commit));
        Status status = history_matches(selection->view, &by_actor, commit, &matches);
        if (matches) select_commit(selection, commit);
        buffer_put_u8(&selection->selected, matches);
        commit_release(commit);
        TRY(status);
        TRY(limit_chunks("the revert", selection->chunks.count));
    }
    return STATUS_OK;
}

/* Plays a chunk's versions through `state`, noting the selected ones. */
static Status replay_chunk(Selection *selection, ChunkPos pos, RevisionRange range, Chunk **state)
{
    for (int64_t revision = range.first; revision && revision <= range.last;) {
        Diff diff;
        TRY(versions_diff(selection->view, pos, revision, &diff));
        if (selection->selected.data[revision - selection->filter.after - 1]) {
            Diff inside = diff_clip(diff, pos, selection->filter.box);
            undo_note(selection->undo, *state, inside);
            free(inside.runs);
        }
        diff_apply(diff, state);
        free(diff.runs);
        TRY(versions_next(selection->view, pos, revision, &revision));
    }
    return STATUS_OK;
}

static Status restore(Selection *selection, ChunkPos pos, Diff diff, Draft *voxels)
{
    const Edit *edit = selection->edit;
    if (diff.count == 0) return STATUS_OK;
    for (uint32_t i = 0; i < diff.count; i++) selection->restored += diff.runs[i].length;
    if (!box_encloses(edit->allowed_region, diff_reach(diff, pos).box))
        return FAIL(STATUS_FORBIDDEN,
                    "the revert reaches outside the region that the token allows; select a box within it");
    if (selection->restored > edit->allowed_voxels)
        return FAIL(STATUS_FORBIDDEN, "the revert restores more voxels than the token's max_voxels of %" PRIu64,
                    edit->allowed_voxels);
    TRY(limit_voxels("the revert", selection->restored, LIMIT_VOXELS_VISITED));

    Chunk **cells;
    TRY(draft_write(voxels, pos, selection->undo->first, selection->undo->last, &cells));
    diff_apply(diff, cells);
    return STATUS_OK;
}

static Status revert_chunk(Selection *selection, ChunkPos pos, RevisionRange range, Draft *voxels)
{
    const Chunk *start, *now;
    TRY(versions_load(selection->view, CHANNEL_VOXELS, pos, range.first - 1, &start));
    Chunk *state = chunk_copy(start);
    chunk_release(start);
    undo_begin(selection->undo, selection->edit->revert->force);
    Status status = replay_chunk(selection, pos, range, &state);
    chunk_release(state);
    TRY(status);

    TRY(draft_read(voxels, pos, &now));
    Diff diff = undo_finish(selection->undo, now, &selection->skipped);
    status = restore(selection, pos, diff, voxels);
    free(diff.runs);
    return status;
}

Status revert_apply(const View *view, const Edit *edit, Draft *voxels, Receipt *receipt)
{
    Selection selection = {
        .view = view, .edit = edit, .filter = edit->revert->select, .undo = memory_alloc(sizeof(Undo))};
    Status status = select_commits(&selection);
    for (uint32_t i = 0; i < selection.chunks.count && status == STATUS_OK; i++)
        status = revert_chunk(&selection, selection.chunks.positions[i], selection.ranges[i], voxels);
    receipt->skipped = (int64_t)selection.skipped;
    if (status == STATUS_OK && selection.chunks.count == 0)
        notes_add(&receipt->notes, "No commit that changed a voxel was selected, so nothing was reverted.%s",
                  selection.filter.actor || selection.filter.label ? " Actors and labels must match in letter case too."
                                                                   : "");
    buffer_free(&selection.selected);
    pos_map_free(&selection.chunks);
    free(selection.ranges);
    free(selection.undo);
    return status;
}
