/* Conflicts are judged by value: a voxel is someone else's when it no longer has the block and the data that the
 * selected commits left there. So undoing one's own edits one after another, newest first, never conflicts with the
 * undos before. */
#include "service/write/revert.h"

#include "service/read/data.h"
#include "service/read/playback.h"

#include <inttypes.h>

typedef struct {
    int64_t first, last;
} RevisionRange;

/* The selected commits, and for each chunk in the box, the first and last of them that changed it. */
typedef struct {
    const View *view;
    const Edit *edit;
    Drafts *drafts;
    Playback *playback;
    PosMap chunks;
    RevisionRange *ranges;
    uint64_t restored, skipped;
} Selection;

static Status select_commit(void *context, const Commit *commit)
{
    Selection *selection = context;
    PosMap chunks = {0};
    outcome_list_chunks(&commit->outcome, selection->edit->revert->select.box, &chunks);
    for (uint32_t i = 0; i < chunks.count; i++) {
        uint32_t count = selection->chunks.count, number = pos_map_add(&selection->chunks, chunks.positions[i]);
        if (number == count) ARRAY_PUSH(selection->ranges, count)->first = commit->revision;
        selection->ranges[number].last = commit->revision;
    }
    pos_map_free(&chunks);
    return limit_chunks("the revert", selection->chunks.count);
}

static Status is_still(const View *view, VoxelPos pos, BlockId now, bool has_data, Moment then, bool *is_same)
{
    *is_same = now == then.block;
    return *is_same && has_data ? data_compare(pos, view, then.revision, view, view->revision, is_same) : STATUS_OK;
}

/* `now` and `marks` are the chunk's before the revert. */
static Status restore_chunk(Selection *selection, ChunkPos pos, const Chunk *now, const Chunk *marks)
{
    const Playback *playback = selection->playback;
    Chunk **blocks = NULL;
    for (int cell = playback->first; cell <= playback->last; cell++) {
        if (!playback->is_touched[cell]) continue;
        const VoxelPos voxel = cell_voxel(pos, cell);
        const Moment target = playback->found[cell];
        const bool has_data = playback->has_had_data[cell] || chunk_get(marks, cell);
        bool is_done, is_ours = selection->edit->revert->force;
        TRY(is_still(selection->view, voxel, chunk_get(now, cell), has_data, target, &is_done));
        if (is_done) continue;
        if (!is_ours)
            TRY(is_still(selection->view, voxel, chunk_get(now, cell), has_data, playback->left[cell], &is_ours));
        selection->skipped += !is_ours;
        if (!is_ours) continue;
        selection->restored++;
        if (!blocks) TRY(draft_write(&selection->drafts->blocks, pos, cell, playback->last, &blocks));
        chunk_fill(blocks, cell, 1, target.block);
        if (!has_data) continue;
        Bytes json;
        TRY(data_read(selection->view, voxel, target.revision, &json, &(int64_t){0}));
        TRY(drafts_write_datum(selection->drafts, voxel, json));
    }
    if (selection->restored <= selection->edit->allowed_voxels)
        return limit_voxels("the revert", selection->restored, LIMIT_VOXELS_VISITED);
    return FAIL(STATUS_FORBIDDEN, "the revert restores more voxels than the token's max_voxels of %" PRIu64,
                selection->edit->allowed_voxels);
}

static Status revert_chunk(Selection *selection, ChunkPos pos, RevisionRange range)
{
    const View *view = selection->view;
    const Chunk *now = NULL, *marks = NULL;
    Status status = playback_play(selection->playback, pos, range.first, range.last);
    if (status == STATUS_OK) status = versions_load(view, CHANNEL_VOXELS, pos, view->revision, &now);
    if (status == STATUS_OK) status = versions_load(view, CHANNEL_DATA, pos, view->revision, &marks);
    if (status == STATUS_OK) status = restore_chunk(selection, pos, now, marks);
    chunk_release(now);
    chunk_release(marks);
    return status;
}

Status revert_apply(const View *view, const Edit *edit, Drafts *drafts, Receipt *receipt)
{
    Selection selection = {.view = view, .edit = edit, .drafts = drafts};
    CommitFilter filter = edit->revert->select;
    TRY(history_resolve(view, &filter));
    Status status = playback_create(view, &filter, select_commit, &selection, &selection.playback);
    selection.playback->stops_at_others = !edit->revert->force;
    for (uint32_t i = 0; i < selection.chunks.count && status == STATUS_OK; i++)
        status = revert_chunk(&selection, selection.chunks.positions[i], selection.ranges[i]);
    receipt->skipped = (int64_t)selection.skipped;
    if (status == STATUS_OK && selection.chunks.count == 0)
        notes_add(&receipt->notes, "No commit that changed a voxel was selected, so nothing was reverted.%s",
                  filter.actor || filter.label ? " Actors and labels must match in letter case too." : "");
    playback_free(selection.playback);
    pos_map_free(&selection.chunks);
    free(selection.ranges);
    return status;
}
