#include "service/read/playback.h"

#include "service/read/data.h"
#include "service/read/versions.h"

Status playback_create(const View *view, const CommitFilter *filter, ChoiceVisitor *visit, void *context,
                       Playback **created)
{
    Playback *playback = *created = memory_alloc(sizeof *playback);
    playback->view = view;
    playback->after = filter->after;
    playback->chosen = (Buffer){0};
    playback->box = filter->box;
    playback->stops_at_others = false;
    TRY(limit_commits("that stretch of history", filter->until - filter->after));
    /* The box is applied voxel by voxel later, which is exact, and cheaper than asking it of each commit. */
    const CommitFilter by_note = {.actor = filter->actor, .label = filter->label};
    for (int64_t revision = filter->after + 1; revision <= filter->until; revision++) {
        Commit *commit;
        bool matches = false;
        TRY(history_commit(view, revision, &commit));
        Status status = history_matches(view, &by_note, commit, &matches);
        if (status == STATUS_OK && matches && visit) status = visit(context, commit);
        commit_release(commit);
        buffer_put_u8(&playback->chosen, matches);
        TRY(status);
    }
    return STATUS_OK;
}

void playback_free(Playback *playback)
{
    if (playback) buffer_free(&playback->chosen);
    free(playback);
}

/* A chosen commit leaves this block at a cell, and perhaps other data. */
static inline Status touch(Playback *playback, ChunkPos pos, int cell, BlockId block, int64_t revision)
{
    const Moment left = playback->left[cell];
    bool goes_on = playback->is_touched[cell] && (!playback->stops_at_others || left.block == playback->now[cell]);
    if (goes_on && playback->has_had_data[cell] && playback->stops_at_others && left.revision < revision - 1) {
        bool is_same;
        TRY(data_compare(cell_voxel(pos, cell), playback->view, left.revision, playback->view, revision - 1, &is_same));
        goes_on = is_same;
    }
    if (!goes_on) playback->found[cell] = (Moment){playback->now[cell], revision - 1};
    playback->left[cell] = (Moment){block, revision};
    playback->is_touched[cell] = true;
    return STATUS_OK;
}

/* A commit's blocks are played before its data. */
static Status play_diff(Playback *playback, Layer layer, ChunkPos pos, int64_t revision, Diff diff)
{
    const bool is_chosen = playback->chosen.data[revision - playback->after - 1],
               is_whole = box_encloses(playback->box, chunk_box(pos));
    for (uint32_t i = 0; i < diff.count; i++) {
        const Run run = diff.runs[i];
        const int end = run.index + run.length;
        for (int cell = run.index; is_chosen && cell < end; cell++)
            if (is_whole || box_contains(playback->box, cell_voxel(pos, cell)))
                TRY(touch(playback, pos, cell, layer == LAYER_BLOCKS ? run.block : playback->now[cell], revision));
        for (int cell = run.index; layer == LAYER_BLOCKS && cell < end; cell++) playback->now[cell] = run.block;
        if (layer == LAYER_DATA) memset(playback->has_had_data + run.index, true, run.length);
        if (is_chosen) playback->first = LESSER(playback->first, run.index);
        if (is_chosen) playback->last = GREATER(playback->last, end - 1);
    }
    return STATUS_OK;
}

static Status begin(Playback *playback, ChunkPos pos, int64_t revision)
{
    const Chunk *chunk;
    playback->first = CHUNK_CELLS;
    playback->last = -1;
    memset(playback->is_touched, 0, sizeof playback->is_touched);
    memset(playback->has_had_data, 0, sizeof playback->has_had_data);
    TRY(versions_load(playback->view, CHANNEL_VOXELS, pos, revision, &chunk));
    chunk_read(chunk, 0, CHUNK_CELLS, playback->now);
    chunk_release(chunk);
    TRY(versions_load(playback->view, CHANNEL_DATA, pos, revision, &chunk));
    for (int cell = 0; (cell = chunk_next_used(chunk, cell)) < CHUNK_CELLS; cell++) playback->has_had_data[cell] = true;
    chunk_release(chunk);
    return STATUS_OK;
}

Status playback_play(Playback *playback, ChunkPos pos, int64_t first, int64_t last)
{
    int64_t next[LAYER_COUNT];
    TRY(begin(playback, pos, first - 1));
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        TRY(versions_next(playback->view, channel_of_layer(layer), pos, first - 1, &next[layer]));
    for (;;) {
        const Layer layer = next[LAYER_DATA] && (!next[LAYER_BLOCKS] || next[LAYER_DATA] < next[LAYER_BLOCKS])
                                ? LAYER_DATA
                                : LAYER_BLOCKS;
        const int64_t revision = next[layer];
        if (!revision || revision > last) return STATUS_OK;
        Diff diff;
        TRY(versions_diff(playback->view, channel_of_layer(layer), pos, revision, &diff));
        const Status status = play_diff(playback, layer, pos, revision, diff);
        free(diff.runs);
        TRY(status);
        TRY(versions_next(playback->view, channel_of_layer(layer), pos, revision, &next[layer]));
    }
}
