#include "service/read/history.h"

#include "service/read/data.h"
#include "service/read/versions.h"
#include "service/values/cache_keys.h"

#include <inttypes.h>

enum { LIST_SCAN_MAX = 200000, TICKS_PASSED_MAX = 64, REPLAY_COMMITS_MAX = 2048, REPLAY_BYTES_MAX = 1 << 20 };

CommitFilter commit_filter_all(void)
{
    return (CommitFilter){REVISION_OLDEST, INT64_MAX, NULL, NULL, false, box_everywhere};
}

void commit_filter_free(CommitFilter *filter)
{
    free(filter->actor);
    free(filter->label);
}

void commit_list_free(CommitList *list)
{
    for (size_t i = 0; i < list->count; i++) commit_release(list->items[i]);
    free((void *)list->items);
    *list = (CommitList){0};
}

/* Pruning may have moved on since the view opened, but the view's transaction still has what was kept then. */
static int64_t oldest_in(const View *view)
{
    const int64_t oldest = world_oldest_revision(view->world);
    return LESSER(oldest, view->revision);
}

Status history_check_kept(const View *view, int64_t revision)
{
    view_reach_back(view, revision);
    return revision >= oldest_in(view) ? STATUS_OK : world_resolve_revision(view->world, &revision);
}

Status history_resolve(const View *view, CommitFilter *filter)
{
    if (filter->after == REVISION_OLDEST)
        view_reach_back(view, filter->after = oldest_in(view));
    else
        TRY(history_check_kept(view, filter->after));
    filter->until = LESSER(filter->until, view->revision);
    return STATUS_OK;
}

Status history_commit(const View *view, int64_t revision, Commit **commit)
{
    const Key key = KEY(world_key(world_owner(view->world, revision)), revision);
    Bytes value;
    *commit = NULL;
    TRY(checkpoint());
    TRY(txn_get(view->txn, TABLE_LOG, &key, &value));
    return commit_decode(value, revision, commit);
}

static Status version_touches(const View *view, Layer layer, ChunkPos pos, int64_t revision, VoxelBox box,
                              bool *touches)
{
    *touches = box_encloses(box, chunk_box(pos));
    if (*touches || !box_overlaps(box, chunk_box(pos))) return STATUS_OK;
    Diff diff;
    TRY(versions_diff(view, channel_of_layer(layer), pos, revision, &diff));
    *touches = diff_touches(diff, pos, box);
    free(diff.runs);
    return STATUS_OK;
}

static bool text_passes(const char *text, const char *wanted)
{
    return !wanted || (text && strcmp(text, wanted) == 0);
}

Status history_matches(const View *view, const CommitFilter *filter, const Commit *commit, bool *matches)
{
    const Outcome *outcome = &commit->outcome;
    *matches = text_passes(commit->note.actor, filter->actor) && text_passes(commit->note.label, filter->label);
    if (!*matches || !filter->boxed) return STATUS_OK;
    *matches = !outcome_is_empty(outcome) && box_encloses(filter->box, outcome_box(outcome));
    if (!box_overlaps(filter->box, outcome_box(outcome))) return STATUS_OK;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        for (uint32_t i = 0; i < outcome->layers[layer].chunk_count && !*matches; i++)
            TRY(version_touches(view, layer, outcome->layers[layer].chunks[i], commit->revision, filter->box, matches));
    return STATUS_OK;
}

Status history_list(const View *view, const CommitFilter *filter, size_t limit, CommitList *list)
{
    *list = (CommitList){.reached = filter->after};
    while (list->reached < filter->until && list->count < limit && list->reached - filter->after < LIST_SCAN_MAX) {
        Commit *commit;
        bool matches = false;
        TRY(history_commit(view, ++list->reached, &commit));
        Status status = history_matches(view, filter, commit, &matches);
        /* A page of huge commits would hold a gigabyte of chunk lists that no caller reads. */
        for (Extent *extent = commit->outcome.layers; extent != commit->outcome.layers + LAYER_COUNT; extent++) {
            free(extent->chunks);
            *extent = (Extent){extent->changed, extent->box, NULL, 0};
        }
        if (matches) *ARRAY_PUSH(list->items, list->count) = commit_retain(commit);
        commit_release(commit);
        TRY(status);
    }
    return STATUS_OK;
}

static Status load_data(const View *view, Commit *commit, ChunkPos pos)
{
    Diff marks;
    TRY(versions_diff(view, CHANNEL_DATA, pos, commit->revision, &marks));
    Status status = STATUS_OK;
    for (const Run *run = marks.runs; run != marks.runs + marks.count; run++)
        for (int cell = run->index; cell < run->index + run->length && status == STATUS_OK && !commit->truncated;
             cell++) {
            Bytes json;
            status = data_read(view, cell_voxel(pos, cell), commit->revision, &json, &(int64_t){0});
            commit_add_datum(commit, cell_voxel(pos, cell), json);
        }
    free(marks.runs);
    return status;
}

Status history_load_changes(const View *view, Commit *commit, VoxelBox box, PosMap *stale)
{
    for (uint32_t i = 0; i < commit->outcome.blocks.chunk_count && (stale || !commit->truncated); i++) {
        const ChunkPos pos = commit->outcome.blocks.chunks[i];
        if (!box_overlaps(box, chunk_box(pos))) continue;
        Diff diff;
        TRY(versions_diff(view, CHANNEL_VOXELS, pos, commit->revision, &diff));
        const Reach reach = diff_reach(diff, pos);
        commit_add_change(commit, pos, diff, &reach);
        free(diff.runs);
        for (int lod = 0; stale && lod < LOD_COUNT; lod++) reach_add_stale(&reach, lod, &stale[lod]);
    }
    const Extent *data = &commit->outcome.data;
    for (uint32_t i = 0; i < data->chunk_count && !commit->truncated; i++)
        if (box_overlaps(box, chunk_box(data->chunks[i]))) TRY(load_data(view, commit, data->chunks[i]));
    return STATUS_OK;
}

Status history_replay(const View *view, int64_t after, int64_t until, VoxelBox box, CommitList *list)
{
    *list = (CommitList){.reached = after};
    TRY(history_check_kept(view, after));
    until = LESSER(until, view->revision);
    for (size_t bytes = 0; list->reached < until && list->count < REPLAY_COMMITS_MAX && bytes < REPLAY_BYTES_MAX;) {
        Commit *commit;
        TRY(history_commit(view, ++list->reached, &commit));
        *ARRAY_PUSH(list->items, list->count) = commit;
        TRY(history_load_changes(view, commit, box, NULL));
        bytes += commit_bytes(commit);
    }
    return STATUS_OK;
}

static Status time_of(const View *view, int64_t revision, int64_t *time_ms)
{
    Commit *commit;
    TRY(history_commit(view, revision, &commit));
    *time_ms = commit->time_ms;
    commit_release(commit);
    return STATUS_OK;
}

Status history_revision_at_time(const View *view, int64_t time_ms, int64_t *revision)
{
    int64_t low = oldest_in(view), high = view->revision, made_ms = INT64_MIN;
    view_reach_back(view, low);
    if (low > 0) TRY(time_of(view, low, &made_ms));
    if (time_ms < made_ms)
        return FAIL(STATUS_PRUNED, "the revision of that time has been pruned; the oldest that is kept is %" PRId64,
                    low);
    while (low < high) {
        const int64_t middle = (low + high + 1) / 2;
        TRY(time_of(view, middle, &made_ms));
        if (made_ms <= time_ms)
            low = middle;
        else
            high = middle - 1;
    }
    *revision = low;
    return STATUS_OK;
}

typedef struct {
    Shared shared;
    int64_t tick, revision; /* TICK_NONE and 0 if there is none */
} TickedCommit;

/* Among one world's own commits up to `newest`. */
typedef struct {
    const View *view;
    const World *owner;
    int64_t newest;
} TickSearch;

/* Finds the last with the greatest tick at or below `found->tick`. The later commits lie among those, so it gives up,
 * with a revision above `newest`, once it has passed `passes_max` of their ticks. */
static Status search_ticks(const TickSearch *search, int64_t passes_max, TickedCommit *found)
{
    const Key prefix = KEY(world_key(search->owner));
    do {
        TRY(checkpoint());
        const Key key = KEY(world_key(search->owner), found->tick, search->newest);
        Cursor cursor = cursor_open(search->view->txn, TABLE_TICKS, &prefix);
        const bool has_any = cursor_seek_back(&cursor, &key);
        Reader rest = has_any ? cursor_key_rest(&cursor) : (Reader){0};
        found->tick = has_any ? key_read(&rest) : TICK_NONE;
        found->revision = has_any ? key_read(&rest) : 0;
        TRY(cursor_close(&cursor, STATUS_OK));
    } while (found->revision > search->newest && passes_max-- > 0);
    return STATUS_OK;
}

static Status make_greatest_tick(void *context, const void **object)
{
    TickedCommit *greatest = shared_create(sizeof *greatest);
    greatest->tick = INT64_MAX;
    const Status status = search_ticks(context, INT64_MAX, greatest);
    if (status == STATUS_OK)
        *object = greatest;
    else
        shared_release(greatest);
    return status;
}

/* A parent that has gone on since it was forked mostly has only greater ticks from then on. They are passed once, and
 * later searches begin below them. */
static Status find_tick(TickSearch *search, TickedCommit *found)
{
    TRY(search_ticks(search, TICKS_PASSED_MAX, found));
    if (found->revision <= search->newest) return STATUS_OK;
    const CacheKey key = cache_key(CACHED_GREATEST_TICK, world_key(search->owner), search->newest, 0, (ChunkPos){0});
    const void *greatest;
    TRY(cache_get_or_make(world_cache(search->owner), &key, make_greatest_tick, search, &greatest));
    found->tick = LESSER(found->tick, ((const TickedCommit *)greatest)->tick);
    shared_release(greatest);
    return search_ticks(search, INT64_MAX, found);
}

Status history_revision_at_tick(const View *view, int64_t tick, int64_t *revision)
{
    int64_t best_tick = TICK_NONE;
    *revision = 0;
    view_reach_back(view, oldest_in(view));
    /* Each ancestor's commits are older than those already seen, so it wins only with a greater tick. */
    for (int64_t newest = view->revision; newest > 0;) {
        TickSearch search = {view, world_owner(view->world, newest), newest};
        TickedCommit found = {.tick = tick};
        TRY(find_tick(&search, &found));
        if (found.tick > best_tick) {
            best_tick = found.tick;
            *revision = found.revision;
        }
        newest = world_base_revision(search.owner);
    }
    if (*revision >= oldest_in(view)) return STATUS_OK;
    return FAIL(STATUS_PRUNED, "the revision of tick %" PRId64 " has been pruned; the oldest that is kept is %" PRId64,
                tick, oldest_in(view));
}

Status history_first_change(const View *view, VoxelBox box, int64_t after, int64_t *revision)
{
    *revision = 0;
    if (after >= view->revision) return STATUS_OK;
    view_reach_back(view, after);
    int64_t scanned = 0;
    const ChunkBox chunks = box_nodes(box, 0);
    FOR_EACH_CHUNK (pos, chunks)
        for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
            TRY(versions_next(view, channel_of_layer(layer), pos, after, revision));
            while (*revision) {
                bool touches;
                TRY(limit_commits("expect_unchanged", ++scanned));
                TRY(version_touches(view, layer, pos, *revision, box, &touches));
                if (touches) return STATUS_OK;
                TRY(versions_next(view, channel_of_layer(layer), pos, *revision, revision));
            }
        }
    return STATUS_OK;
}
