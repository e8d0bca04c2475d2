#include "service/world/prune.h"

#include "service/runtime/clock.h"
#include "service/world/history.h"
#include "service/world/records.h"
#include "service/world/versions.h"
#include "service/world/world_list.h"
#include "service/world/writer.h"

/* Work is done in steps, each with a short read transaction and a small write, so that edits are not held up. */
enum { STEP_BYTES = 64 << 10, STEP_ROWS = 20000, STEP_COMMITS = 2048 };
/* Each deletion may copy a page, so on a full disk the steps are this many times smaller, to fit in the reserve. */
enum { CRAMPED_DIVISOR = 64 };

/* A world keeps the revisions from `oldest` to `newest`, and those that forks began from. */
typedef struct {
    World *world;
    const _Atomic bool *stopping;
    int64_t oldest, newest;
    int64_t *pins; /* `oldest` and the forks' revisions below it, falling */
    size_t pin_count;
    bool has_forks, needs_sweep;
    Txn *txn;
    Writes writes;
    size_t rows;
    int divisor;
} Pass;

static Status oldest_by_retention(World *world, int64_t *oldest)
{
    const Retention retention = world_retention(world);
    *oldest = retention.max_revisions ? world->revision - retention.max_revisions + 1 : 0;
    if (!retention.max_age_ms || world->deleted || world->damage) return STATUS_OK;
    View view;
    int64_t by_age = 0;
    Status status = view_open(world, REVISION_NEWEST, &view);
    if (status == STATUS_OK) status = history_revision_at_time(&view, clock_now_ms() - retention.max_age_ms, &by_age);
    view_close(&view);
    *oldest = GREATER(*oldest, by_age);
    return status == STATUS_PRUNED || status == STATUS_WORLD_NOT_FOUND ? STATUS_OK : status;
}

static int compare_falling(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left < right) - (left > right);
}

/* The revisions of `ancestor` that a fork shows. False if it does not descend from it. */
static bool shown_by(const World *fork, const World *ancestor, int64_t *oldest, int64_t *newest)
{
    *oldest = 0;
    *newest = INT64_MAX;
    for (; fork && fork != ancestor; fork = fork->base) {
        const int64_t own_oldest = fork->oldest;
        *newest = LESSER(*newest, fork->base_revision);
        *oldest = LESSER(GREATER(*oldest, LESSER(own_oldest, fork->base_revision)), *newest);
    }
    return fork && *newest != INT64_MAX;
}

/* Under change_lock, so that no fork appears between raising `oldest` and listing the pins. A deleted world keeps
 * only what its forks still show. */
static Status decide(Pass *pass, int64_t wanted_oldest)
{
    World *world = pass->world;
    Standing standing = records_standing(world);
    WorldList all = world->fork_count ? world_list_everything(world->service) : (WorldList){0};
    int64_t forks_oldest = INT64_MAX, forks_newest = 0;
    for (size_t i = 0; i < all.count; i++) {
        const World *fork = all.items[i];
        int64_t oldest, newest;
        pass->has_forks |= fork->base == world;
        if (fork->deleted || !shown_by(fork, world, &oldest, &newest)) continue;
        *ARRAY_PUSH(pass->pins, pass->pin_count) = newest;
        forks_oldest = LESSER(forks_oldest, oldest);
        forks_newest = GREATER(forks_newest, newest);
    }
    world_list_release(&all);

    pass->needs_sweep = standing.needs_sweep;
    pass->newest = standing.deleted ? forks_newest : INT64_MAX;
    if (standing.deleted) wanted_oldest = LESSER(forks_oldest, forks_newest);
    if (wanted_oldest > standing.oldest) {
        standing.oldest = wanted_oldest;
        TRY(records_set_standing(world, standing));
    }
    pass->oldest = LESSER(standing.oldest, pass->newest);

    size_t below = 0;
    for (size_t i = 0; i < pass->pin_count; i++)
        if (pass->pins[i] < pass->oldest) pass->pins[below++] = pass->pins[i];
    pass->pins = memory_resize(pass->pins, (below + 1) * sizeof *pass->pins);
    pass->pins[below] = pass->oldest;
    pass->pin_count = below + 1;
    qsort(pass->pins, pass->pin_count, sizeof *pass->pins, compare_falling);
    return STATUS_OK;
}

static bool is_kept(const Pass *pass, int64_t revision)
{
    if (revision >= pass->oldest) return revision <= pass->newest;
    return bsearch(&revision, pass->pins, pass->pin_count, sizeof *pass->pins, compare_falling) != NULL;
}

static bool step_is_full(const Pass *pass)
{
    return pass->writes.entries.size * (size_t)pass->divisor >= STEP_BYTES || pass->rows >= STEP_ROWS;
}

/* Writes what the step has gathered, and begins the next. No cursor may be open. */
static Status next_step(Pass *pass)
{
    txn_end(pass->txn);
    pass->txn = NULL;
    pass->rows = 0;
    TRY(writer_write(pass->world->service->writer, &pass->writes,
                     (WriteNote){.kind = WRITE_FREEING, .world = pass->world}));
    if (*pass->stopping) return FAIL(STATUS_BUSY, "the service is stopping");
    return txn_begin_read(pass->world->service->store, &pass->txn);
}

/* Walks a chain from its newest version back. Passing a pin makes versions needed, until one stands alone. */
static Status prune_chain(Pass *pass, const Key *prefix)
{
    Key from = key_with(prefix, pass->newest == INT64_MAX ? pass->oldest : INT64_MAX);
    size_t passed = 0;
    bool needed = false;
    for (bool more = true; more;) {
        Cursor cursor = cursor_open(pass->txn, TABLE_VERSIONS, prefix);
        for (more = cursor_seek_back(&cursor, &from); more && !step_is_full(pass); more = cursor_previous(&cursor)) {
            const int64_t revision = cursor_key_part(&cursor);
            for (; passed < pass->pin_count && pass->pins[passed] >= revision; passed++) needed = true;
            Bytes value;
            if (!needed && (revision <= pass->oldest || revision > pass->newest))
                writes_delete(&pass->writes, TABLE_VERSIONS, cursor.key);
            else if (needed && cursor_value(&cursor, &value) == STATUS_OK)
                needed = !versions_stands_alone(value);
            pass->rows++;
        }
        if (more) from = key_from_bytes(cursor.key);
        TRY(cursor_close(&cursor, STATUS_OK));
        if (step_is_full(pass)) TRY(next_step(pass));
    }
    return STATUS_OK;
}

static Status prune_chains_above(Pass *pass, const PosMap *chunks)
{
    PosMap nodes[LOD_COUNT] = {{0}};
    Status status = STATUS_OK;
    for (Layer layer = 0; layer < LAYER_COUNT && status == STATUS_OK; layer++) {
        const int lod = layer_lod(layer);
        for (uint32_t i = 0; i < chunks->count; i++)
            pos_map_add(&nodes[lod], box_nodes(chunk_box(chunks->positions[i]), lod).min);
        for (uint32_t i = 0; i < nodes[lod].count && status == STATUS_OK; i++) {
            const Key prefix = versions_prefix(pass->world, layer, nodes[lod].positions[i]);
            status = prune_chain(pass, &prefix);
        }
    }
    for (int lod = 0; lod < LOD_COUNT; lod++) pos_map_free(&nodes[lod]);
    return status;
}

/* Reads the next stretch of log records that may go. Their deletions wait in `records` until their chunks are done,
 * because the records are all that tells a later pass where to look. */
static Status read_stretch(Pass *pass, int64_t *after, int64_t until, PosMap *chunks, Writes *records)
{
    const int64_t world_key = pass->world->key;
    const Key prefix = KEY(world_key), first = KEY(world_key, *after + 1);
    Cursor cursor = cursor_open(pass->txn, TABLE_LOG, &prefix);
    bool more = cursor_seek(&cursor, &first);
    for (int count = 0; more && count < STEP_COMMITS / pass->divisor && chunks->count < LIMIT_CHUNKS; count++) {
        if (cursor_key_part(&cursor) > until) break;
        *after = cursor_key_part(&cursor);
        Bytes value;
        Commit *commit = NULL;
        if (cursor_value(&cursor, &value) == STATUS_OK && commit_decode(value, *after, &commit) == STATUS_OK) {
            for (uint32_t i = 0; i < commit->outcome.chunk_count; i++) pos_map_add(chunks, commit->outcome.chunks[i]);
            const Key tick = KEY(world_key, commit->note.tick, *after);
            if (commit->note.tick != TICK_NONE && !is_kept(pass, *after))
                writes_delete(records, TABLE_TICKS, key_bytes(&tick));
        }
        if (!is_kept(pass, *after)) writes_delete(records, TABLE_LOG, cursor.key);
        commit_release(commit);
        more = cursor_next(&cursor);
    }
    if (!more || cursor_key_part(&cursor) > until) *after = until;
    return cursor_close(&cursor, STATUS_OK);
}

static Status prune_log(Pass *pass, int64_t after, int64_t until)
{
    Status status = STATUS_OK;
    while (after < until && status == STATUS_OK) {
        PosMap chunks = {0};
        Writes records = {0};
        status = read_stretch(pass, &after, until, &chunks, &records);
        if (status == STATUS_OK) status = prune_chains_above(pass, &chunks);
        if (status == STATUS_OK) {
            buffer_put(&pass->writes.entries, records.entries.data, records.entries.size);
            status = next_step(pass);
        }
        pos_map_free(&chunks);
        writes_free(&records);
    }
    return status;
}

/* For when the log no longer names the chunks that have something to drop. */
static Status sweep_chains(Pass *pass)
{
    const Key world_prefix = KEY(pass->world->key);
    for (Key from = world_prefix;;) {
        Cursor cursor = cursor_open(pass->txn, TABLE_VERSIONS, &world_prefix);
        if (!cursor_seek(&cursor, &from)) return cursor_close(&cursor, STATUS_OK);
        Key chain = world_prefix;
        Reader rest = cursor_key_rest(&cursor);
        for (int part = 0; part < 4; part++) key_add(&chain, key_read(&rest));
        TRY(cursor_close(&cursor, STATUS_OK));
        TRY(prune_chain(pass, &chain));
        from = key_with(&chain, INT64_MAX);
    }
}

static Status empty_tables(Pass *pass, const Table *tables, size_t count)
{
    const Key prefix = KEY(pass->world->key);
    for (size_t i = 0; i < count;) {
        Cursor cursor = cursor_open(pass->txn, tables[i], &prefix);
        bool more = cursor_first(&cursor);
        for (; more && !step_is_full(pass); more = cursor_next(&cursor))
            writes_delete(&pass->writes, tables[i], cursor.key);
        TRY(cursor_close(&cursor, STATUS_OK));
        if (more)
            TRY(next_step(pass));
        else
            i++;
    }
    return next_step(pass);
}

/* A deleted fork's ancestors may now have versions that nothing pins. */
static Status unpin(const World *fork)
{
    for (World *ancestor = fork->base; ancestor; ancestor = ancestor->base) {
        Standing standing = records_standing(ancestor);
        if (standing.needs_sweep || (!standing.deleted && standing.oldest == 0)) continue;
        standing.needs_sweep = true;
        TRY(records_set_standing(ancestor, standing));
    }
    return STATUS_OK;
}

static Status forget(World *world)
{
    const Key key = KEY(world->key);
    Writes writes = {0};
    writes_delete(&writes, TABLE_WORLDS, key_bytes(&key));
    TRY(writer_write(world->service->writer, &writes, (WriteNote){.kind = WRITE_FREEING, .world = world}));
    world_list_forget(world);
    return STATUS_OK;
}

static Status finish_sweep(Pass *pass, bool reclaims)
{
    World *world = pass->world;
    pthread_mutex_lock(&world->service->change_lock);
    Standing standing = records_standing(world);
    /* If it was deleted during this pass, it needs another. */
    standing.needs_sweep = standing.deleted && pass->newest == INT64_MAX;
    world->service->pictures_orphaned |= standing.deleted;
    Status status = standing.deleted ? unpin(world) : STATUS_OK;
    if (status == STATUS_OK) status = reclaims ? forget(world) : records_set_standing(world, standing);
    pthread_mutex_unlock(&world->service->change_lock);
    return status;
}

static Status run_pass(Pass *pass, bool *reclaimed)
{
    static const Table own_tables[] = {TABLE_HEADS, TABLE_BLOCKS, TABLE_TEXTURES, TABLE_ANSWERS};
    static const Table inherited_tables[] = {TABLE_VERSIONS, TABLE_MARKS, TABLE_LOG, TABLE_TICKS};
    World *world = pass->world;
    const bool deleted = pass->newest != INT64_MAX, reclaims = deleted && !pass->has_forks;
    if (!pass->needs_sweep && !reclaims && world->pruned_to >= pass->oldest) return STATUS_OK;

    TRY(txn_begin_read(world->service->store, &pass->txn));
    if (deleted) TRY(empty_tables(pass, own_tables, COUNT_OF(own_tables)));
    if (reclaims) {
        TRY(empty_tables(pass, inherited_tables, COUNT_OF(inherited_tables)));
    } else {
        if (pass->needs_sweep) TRY(sweep_chains(pass));
        /* The record at the last pass's `oldest` was kept then, so it is looked at again. */
        TRY(prune_log(pass, pass->needs_sweep ? 0 : world->pruned_to - 1, pass->oldest));
        if (deleted) TRY(prune_log(pass, pass->newest, INT64_MAX - 1));
        TRY(next_step(pass));
    }
    world->pruned_to = pass->oldest;
    if (pass->needs_sweep || reclaims) TRY(finish_sweep(pass, reclaims));
    *reclaimed = reclaims;
    return STATUS_OK;
}

Status prune_world(World *world, const _Atomic bool *stopping, bool *reclaimed)
{
    *reclaimed = false;
    int64_t wanted_oldest;
    TRY(oldest_by_retention(world, &wanted_oldest));

    Pass pass = {.world = world,
                 .stopping = stopping,
                 .divisor = writer_found_no_room(world->service->writer) ? CRAMPED_DIVISOR : 1};
    pthread_mutex_lock(&world->service->change_lock);
    const bool has_work =
        world->deleted || world->needs_sweep || wanted_oldest > world->oldest || world->pruned_to < world->oldest;
    Status status = has_work ? decide(&pass, wanted_oldest) : STATUS_OK;
    pthread_mutex_unlock(&world->service->change_lock);

    if (has_work && status == STATUS_OK) status = run_pass(&pass, reclaimed);
    txn_end(pass.txn);
    writes_free(&pass.writes);
    free(pass.pins);
    return status;
}
