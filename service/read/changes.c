#include "service/read/changes.h"

#include "service/read/versions.h"

/* Whichever is less work: the box's chunks, or the chunks that the commits between name. */
static Status find_candidates(const View *view, int64_t after, int64_t until, VoxelBox box, PosMap *candidates)
{
    const uint64_t in_box = box_chunk_count(box);
    if (in_box <= LIMIT_CHUNKS && in_box < (uint64_t)(until - after)) {
        const ChunkBox chunks = box_nodes(box, 0);
        FOR_EACH_CHUNK (pos, chunks) {
            Stamp stamp;
            TRY(checkpoint());
            TRY(versions_stamp(view, CHANNEL_VOXELS, pos, until, &stamp));
            if (stamp.revision > after) pos_map_add(candidates, pos);
        }
        return STATUS_OK;
    }
    TRY(limit_commits("the change between those revisions", until - after));
    while (after < until) {
        Commit *commit;
        TRY(history_commit(view, ++after, &commit));
        for (uint32_t i = 0; i < commit->outcome.chunk_count; i++)
            if (box_overlaps(box, chunk_box(commit->outcome.chunks[i])))
                pos_map_add(candidates, commit->outcome.chunks[i]);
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

static Status add_if_changed(void *context, ChunkPos pos, int64_t first_revision)
{
    const Scan *scan = context;
    Stamp stamp = {0};
    if (first_revision <= scan->view->revision && box_overlaps(scan->box, chunk_box(pos)))
        TRY(versions_stamp(scan->view, CHANNEL_VOXELS, pos, scan->view->revision, &stamp));
    if (stamp.revision > scan->after) pos_map_add(scan->chunks, pos);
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
        TRY(versions_each(view->txn, owner, CHANNEL_VOXELS, true, add_if_changed, &(Scan){view, after, box, chunks}));
        revision = world_base_revision(owner);
    }
    return STATUS_OK;
}

Status changes_visit_chunk(ChunkPos pos, const Chunk *before, const Chunk *after, VoxelBox box, ChangeVisitor *visit,
                           void *context)
{
    Diff whole = diff_between(before, after, 0, CHUNK_CELLS - 1), inside = diff_clip(whole, pos, box);
    const Status status =
        inside.count ? visit(context, &(ChunkChange){pos, inside, diff_reach(inside, pos)}, before) : STATUS_OK;
    free(whole.runs);
    free(inside.runs);
    return status;
}

/* Some of the commits that follow `after`, played on one chunk. */
typedef struct {
    const View *view;
    int64_t after, until;
    Buffer chosen; /* a byte for each revision; empty if all are */
    BlockId now[CHUNK_CELLS], found[CHUNK_CELLS], left[CHUNK_CELLS];
    bool is_touched[CHUNK_CELLS];
} Playing;

static Status choose_commits(Playing *playing, const CommitFilter *filter)
{
    TRY(limit_commits("the change between those revisions", playing->until - playing->after));
    const CommitFilter by_note = {.actor = filter->actor, .label = filter->label};
    for (int64_t revision = playing->after + 1; revision <= playing->until; revision++) {
        Commit *commit;
        bool matches = false;
        TRY(history_commit(playing->view, revision, &commit));
        const Status status = history_matches(playing->view, &by_note, commit, &matches);
        commit_release(commit);
        buffer_put_u8(&playing->chosen, matches);
        TRY(status);
    }
    return STATUS_OK;
}

static void play_diff(Playing *playing, Diff diff, bool is_chosen)
{
    for (const Run *run = diff.runs; run != diff.runs + diff.count; run++)
        for (int cell = run->index; cell < run->index + run->length; cell++) {
            if (is_chosen && !playing->is_touched[cell]) playing->found[cell] = playing->now[cell];
            if (is_chosen) playing->left[cell] = run->block;
            playing->is_touched[cell] |= is_chosen;
            playing->now[cell] = run->block;
        }
}

/* Both ends are for the caller to release, also on failure. */
static Status load_ends(Playing *playing, ChunkPos pos, const Chunk *ends[2])
{
    const View *view = playing->view;
    TRY(versions_load(view, CHANNEL_VOXELS, pos, playing->after, &ends[0]));
    if (playing->chosen.size == 0) return versions_load(view, CHANNEL_VOXELS, pos, playing->until, &ends[1]);
    chunk_read(ends[0], 0, CHUNK_CELLS, playing->now);
    memset(playing->found, 0, sizeof playing->found);
    memset(playing->left, 0, sizeof playing->left);
    memset(playing->is_touched, 0, sizeof playing->is_touched);
    int64_t revision;
    TRY(versions_next(view, pos, playing->after, &revision));
    while (revision && revision <= playing->until) {
        Diff diff;
        TRY(versions_diff(view, pos, revision, &diff));
        play_diff(playing, diff, playing->chosen.data[revision - playing->after - 1]);
        free(diff.runs);
        TRY(versions_next(view, pos, revision, &revision));
    }
    chunk_release(ends[0]);
    ends[0] = chunk_from_ids(playing->found);
    ends[1] = chunk_from_ids(playing->left);
    return STATUS_OK;
}

Status changes_visit(const View *view, int64_t from, int64_t to, const CommitFilter *filter, ChangeVisitor *visit,
                     void *context)
{
    TRY(history_check_kept(view, LESSER(from, to)));
    const VoxelBox box = box_intersection(filter->box, world_bounds(view->world));
    Playing *playing = memory_alloc(sizeof *playing);
    playing->view = view;
    playing->after = LESSER(from, to);
    playing->until = GREATER(from, to);
    playing->chosen = (Buffer){0};
    PosMap candidates = {0};
    Status status = filter->actor || filter->label ? choose_commits(playing, filter) : STATUS_OK;
    if (status == STATUS_OK) status = find_candidates(view, playing->after, playing->until, box, &candidates);
    pos_map_sort(&candidates);
    for (uint32_t i = 0; i < candidates.count && status == STATUS_OK; i++) {
        const ChunkPos pos = candidates.positions[i];
        const Chunk *ends[2] = {0};
        status = load_ends(playing, pos, ends);
        if (status == STATUS_OK)
            status = changes_visit_chunk(pos, ends[from > to], ends[from <= to], box, visit, context);
        chunk_release(ends[0]);
        chunk_release(ends[1]);
    }
    pos_map_free(&candidates);
    buffer_free(&playing->chosen);
    free(playing);
    return status;
}
