#include "service/read/changes.h"

#include "service/read/data.h"
#include "service/read/playback.h"
#include "service/read/versions.h"

static Status add_if_changed(const View *view, ChunkPos pos, int64_t after, int64_t until, PosMap *chunks)
{
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        Stamp stamp;
        TRY(versions_stamp(view, channel_of_layer(layer), pos, until, &stamp));
        if (stamp.revision > after) pos_map_add(chunks, pos);
    }
    return checkpoint();
}

/* Whichever is less work: the box's chunks, or the chunks that the commits between name. */
static Status find_candidates(const View *view, int64_t after, int64_t until, VoxelBox box, PosMap *candidates)
{
    const uint64_t in_box = box_chunk_count(box);
    if (in_box <= LIMIT_CHUNKS && in_box < (uint64_t)(until - after)) {
        const ChunkBox chunks = box_nodes(box, 0);
        FOR_EACH_CHUNK (pos, chunks) TRY(add_if_changed(view, pos, after, until, candidates));
        return STATUS_OK;
    }
    TRY(limit_commits("the change between those revisions", until - after));
    while (after < until) {
        Commit *commit;
        TRY(history_commit(view, ++after, &commit));
        outcome_list_chunks(&commit->outcome, box, candidates);
        commit_release(commit);
        TRY(limit_chunks("the change between those revisions", candidates->count));
    }
    return STATUS_OK;
}

typedef struct {
    const View *view;
    int64_t after;
    VoxelBox box;
    PosMap *chunks;
} Scan;

static Status scan_chunk(void *context, ChunkPos pos, int64_t first_revision)
{
    const Scan *scan = context;
    if (first_revision <= scan->view->revision && box_overlaps(scan->box, chunk_box(pos)))
        TRY(add_if_changed(scan->view, pos, scan->after, scan->view->revision, scan->chunks));
    TRY(limit_chunks("the change since the worlds parted", scan->chunks->count));
    return checkpoint();
}

/* Where the log is gone or too long, every chunk that has versions is asked. */
Status changes_find_chunks(const View *view, int64_t after, VoxelBox box, PosMap *chunks)
{
    if (after >= view->revision) return STATUS_OK;
    if (view->revision - after <= LIMIT_COMMITS_SCANNED && history_check_kept(view, after) == STATUS_OK)
        return find_candidates(view, after, view->revision, box, chunks);
    for (int64_t revision = view->revision; revision > after;) {
        const World *owner = world_owner(view->world, revision);
        for (Layer layer = 0; layer < LAYER_COUNT; layer++)
            TRY(versions_each(view->txn, owner, channel_of_layer(layer), true, scan_chunk,
                              &(Scan){view, after, box, chunks}));
        revision = world_base_revision(owner);
    }
    return STATUS_OK;
}

Status changes_visit_blocks(ChunkPos pos, const Chunk *before, const Chunk *after, VoxelBox box,
                            const ChangeVisitor *visitor)
{
    Diff whole = diff_between(before, after, 0, CHUNK_CELLS - 1), inside = diff_clip(whole, pos, box);
    const ChunkChange change = {pos, inside, diff_reach(inside, pos)};
    const Status status = inside.count ? visitor->take_blocks(visitor->context, &change, before) : STATUS_OK;
    free(whole.runs);
    free(inside.runs);
    return status;
}

static Status visit_datum(VoxelPos pos, Side before, Side after, const ChangeVisitor *visitor)
{
    bool is_same;
    Bytes json;
    TRY(data_compare(pos, before.view, before.revision, after.view, after.revision, &is_same));
    if (is_same) return STATUS_OK;
    TRY(data_read(after.view, pos, after.revision, &json, &(int64_t){0}));
    return visitor->take_datum(visitor->context, pos, json);
}

Status changes_visit_data(ChunkPos pos, Side before, Side after, VoxelBox box, const ChangeVisitor *visitor)
{
    const Chunk *old_marks = NULL, *new_marks = NULL;
    Status status = versions_load(before.view, CHANNEL_DATA, pos, before.revision, &old_marks);
    if (status == STATUS_OK) status = versions_load(after.view, CHANNEL_DATA, pos, after.revision, &new_marks);
    /* One version is one object, unless the cache has dropped it in between. */
    for (int in_old = -1, in_new = -1, cell = -1; status == STATUS_OK && old_marks != new_marks;) {
        if (in_old == cell) in_old = chunk_next_used(old_marks, cell + 1);
        if (in_new == cell) in_new = chunk_next_used(new_marks, cell + 1);
        cell = LESSER(in_old, in_new);
        if (cell == CHUNK_CELLS) break;
        if (box_contains(box, cell_voxel(pos, cell)))
            status = visit_datum(cell_voxel(pos, cell), before, after, visitor);
    }
    chunk_release(old_marks);
    chunk_release(new_marks);
    return status;
}

static Status visit_between(ChunkPos pos, Side from, Side to, VoxelBox box, const ChangeVisitor *visitor)
{
    const Chunk *before = NULL, *after = NULL;
    Status status = versions_load(from.view, CHANNEL_VOXELS, pos, from.revision, &before);
    if (status == STATUS_OK) status = versions_load(to.view, CHANNEL_VOXELS, pos, to.revision, &after);
    if (status == STATUS_OK) status = changes_visit_blocks(pos, before, after, box, visitor);
    chunk_release(before);
    chunk_release(after);
    return status == STATUS_OK ? changes_visit_data(pos, from, to, box, visitor) : status;
}

static Chunk *chunk_of(const Playback *playback, const Moment *moments)
{
    Chunk *chunk = chunk_copy(&(Chunk){.layout = CHUNK_UNIFORM});
    for (int cell = playback->first; cell <= playback->last; cell++)
        if (playback->is_touched[cell]) chunk_fill(&chunk, cell, 1, moments[cell].block);
    return chunk;
}

static Status visit_played(Playback *playback, ChunkPos pos, int64_t from, int64_t to, const ChangeVisitor *visitor)
{
    TRY(playback_play(playback, pos, LESSER(from, to) + 1, GREATER(from, to)));
    const Moment *first = from <= to ? playback->found : playback->left,
                 *last = from <= to ? playback->left : playback->found;
    const Chunk *before = chunk_of(playback, first), *after = chunk_of(playback, last);
    const Status status = changes_visit_blocks(pos, before, after, playback->box, visitor);
    chunk_release(before);
    chunk_release(after);
    TRY(status);
    for (int cell = playback->first; cell <= playback->last; cell++)
        if (playback->is_touched[cell] && playback->has_had_data[cell])
            TRY(visit_datum(cell_voxel(pos, cell), (Side){playback->view, first[cell].revision},
                            (Side){playback->view, last[cell].revision}, visitor));
    return STATUS_OK;
}

Status changes_visit(const View *view, int64_t from, int64_t to, const CommitFilter *filter,
                     const ChangeVisitor *visitor)
{
    const VoxelBox box = box_intersection(filter->box, world_bounds(view->world));
    const CommitFilter between = {LESSER(from, to), GREATER(from, to), filter->actor, filter->label, true, box};
    TRY(history_check_kept(view, between.after));
    Playback *playback = NULL;
    PosMap candidates = {0};
    Status status = filter->actor || filter->label ? playback_create(view, &between, NULL, NULL, &playback) : STATUS_OK;
    if (status == STATUS_OK) status = find_candidates(view, between.after, between.until, box, &candidates);
    pos_map_sort(&candidates);
    for (uint32_t i = 0; i < candidates.count && status == STATUS_OK; i++)
        status = playback ? visit_played(playback, candidates.positions[i], from, to, visitor)
                          : visit_between(candidates.positions[i], (Side){view, from}, (Side){view, to}, box, visitor);
    pos_map_free(&candidates);
    playback_free(playback);
    return status;
}
