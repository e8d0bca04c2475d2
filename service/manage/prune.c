#include "service/manage/prune.h"

#include "service/database/merge_records.h"
#include "service/database/records.h"
#include "service/read/data.h"
#include "service/read/history.h"
#include "service/read/versions.h"

#include <search.h>

/* Work is done in steps, each with a short read transaction and a small write, so that edits are not held up. */
enum { STEP_BYTES = 64 << 10, STEP_ROWS = 20000, STEP_COMMITS = 2048 };
/* Each deletion may copy a page, so on a full disk the steps are this many times smaller, to fit in the reserve. */
enum { CRAMPED_DIVISOR = 64 };

/* How far one world's log has been dealt with. */
typedef struct {
    int64_t world_key, pruned_to;
} Progress;

struct Pruner {
    Registry *registry;
    const _Atomic bool *stopping;
    void *progress; /* a tree of tsearch(3), by world */
};

Pruner *pruner_create(Registry *registry, const _Atomic bool *stopping)
{
    return memory_copy(&(Pruner){registry, stopping, NULL}, sizeof(Pruner));
}

void pruner_destroy(Pruner *pruner)
{
    tdestroy(pruner->progress, free);
    free(pruner);
}

static int compare_falling(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left < right) - (left > right);
}

static Progress *progress_of(Pruner *pruner, const World *world)
{
    const Progress fresh = {world_key(world), 0};
    Progress **found = tsearch(&fresh, &pruner->progress, compare_falling);
    if (!found) abort();
    if (*found == &fresh) *found = memory_copy(&fresh, sizeof fresh);
    return *found;
}

/* A world keeps the revisions from `oldest` to `newest`, and those that forks began from or that were merged. */
typedef struct {
    Pruner *pruner;
    World *world;
    Progress *progress;
    int64_t oldest, newest;
    int64_t *pins; /* `oldest` and those others below it, falling */
    size_t pin_count;
    bool has_forks, needs_sweep;
    Txn *txn;
    Writes writes;
    size_t rows;
    int divisor;
} Pass;

static Status oldest_by_retention(World *world, int64_t now_ms, int64_t *oldest)
{
    const Retention retention = world_standing(world).retention;
    *oldest = retention.max_revisions ? world_revision(world) - retention.max_revisions + 1 : 0;
    if (!retention.max_age_ms || world_is_deleted(world) || world_damage(world)) return STATUS_OK;
    View view;
    int64_t by_age = 0;
    Status status = view_open(world, REVISION_NEWEST, &view);
    if (status == STATUS_OK) status = history_revision_at_time(&view, now_ms - retention.max_age_ms, &by_age);
    view_close(&view);
    *oldest = GREATER(*oldest, by_age);
    return status == STATUS_PRUNED || status == STATUS_WORLD_NOT_FOUND ? STATUS_OK : status;
}

/* The revisions of `ancestor` that a fork, or a fork of one, shows. */
static void shown_by(const World *fork, const World *ancestor, int64_t *oldest, int64_t *newest)
{
    *oldest = 0;
    *newest = INT64_MAX;
    for (; fork != ancestor; fork = world_base(fork)) {
        const int64_t own_oldest = world_standing(fork).oldest;
        *newest = LESSER(*newest, world_base_revision(fork));
        *oldest = LESSER(GREATER(*oldest, LESSER(own_oldest, world_base_revision(fork))), *newest);
    }
}

/* Adds a pin for each living world that descends from `base`, and widens the range that they show. */
static void pin_forks(Pass *pass, const World *base, int64_t *forks_oldest, int64_t *forks_newest)
{
    for (const World *fork = world_first_fork(base); fork; fork = world_next_fork(fork)) {
        pin_forks(pass, fork, forks_oldest, forks_newest);
        if (world_is_deleted(fork)) continue;
        int64_t oldest, newest;
        shown_by(fork, pass->world, &oldest, &newest);
        *ARRAY_PUSH(pass->pins, pass->pin_count) = newest;
        *forks_oldest = LESSER(*forks_oldest, oldest);
        *forks_newest = GREATER(*forks_newest, newest);
    }
}

/* Under the change lock, so that no fork appears between raising `oldest` and listing the pins. A deleted world keeps
 * only what its forks still show. */
static Status decide(Pass *pass, int64_t wanted_oldest)
{
    World *world = pass->world;
    Standing standing = world_standing(world);
    int64_t forks_oldest = INT64_MAX, forks_newest = 0;
    pin_forks(pass, world, &forks_oldest, &forks_newest);
    /* A merge holds its source until its pin is stored, so the hold is looked at first. */
    const int64_t held_from = world_held_from(world);
    TRY(WITH_READ(world_store(world), txn,
                  merge_records_list_pins(txn, world_key(world), &pass->pins, &pass->pin_count)));
    pass->has_forks = world_first_fork(world) != NULL;

    pass->needs_sweep = standing.needs_sweep;
    pass->newest = standing.deleted ? forks_newest : INT64_MAX;
    if (standing.deleted) wanted_oldest = LESSER(forks_oldest, forks_newest);
    wanted_oldest = LESSER(wanted_oldest, held_from);
    if (wanted_oldest > standing.oldest) {
        standing.oldest = wanted_oldest;
        TRY(world_store_standing(world, standing));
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
    TRY(writer_write(world_database(pass->world)->writer, &pass->writes,
                     (WriteNote){.kind = WRITE_FREEING, .world = world_info(pass->world)}));
    if (*pass->pruner->stopping) return FAIL(STATUS_BUSY, "the service is stopping");
    return txn_begin_read(world_store(pass->world), &pass->txn);
}

/* Walks a chain from its newest version back. Passing a pin makes versions needed, until one stands alone. */
static Status prune_chain(Pass *pass, Table table, const Key *prefix)
{
    Key from = key_with(prefix, pass->newest == INT64_MAX ? pass->oldest : INT64_MAX);
    size_t passed = 0;
    bool needed = false;
    for (bool more = true; more;) {
        Cursor cursor = cursor_open(pass->txn, table, prefix);
        for (more = cursor_seek_back(&cursor, &from); more && !step_is_full(pass); more = cursor_previous(&cursor)) {
            const int64_t revision = cursor_key_part(&cursor);
            for (; passed < pass->pin_count && pass->pins[passed] >= revision; passed++) needed = true;
            Bytes value;
            if (!needed && (revision <= pass->oldest || revision > pass->newest))
                writes_delete(&pass->writes, table, cursor.key);
            else if (needed && cursor_value(&cursor, &value) == STATUS_OK)
                needed = table == TABLE_VERSIONS && !versions_stands_alone(value);
            pass->rows++;
        }
        if (more) from = key_from_bytes(cursor.key);
        TRY(cursor_close(&cursor, STATUS_OK));
        if (step_is_full(pass)) TRY(next_step(pass));
    }
    return STATUS_OK;
}

/* All those under a prefix, which so many more parts of the key tell apart. */
static Status prune_chains(Pass *pass, Table table, const Key *prefix, int parts)
{
    for (Key from = *prefix;;) {
        Cursor cursor = cursor_open(pass->txn, table, prefix);
        if (!cursor_seek(&cursor, &from)) return cursor_close(&cursor, STATUS_OK);
        Key chain = *prefix;
        Reader rest = cursor_key_rest(&cursor);
        for (int part = 0; part < parts; part++) key_add(&chain, key_read(&rest));
        TRY(cursor_close(&cursor, STATUS_OK));
        TRY(prune_chain(pass, table, &chain));
        from = key_with(&chain, INT64_MAX);
    }
}

static Status prune_data(Pass *pass, const PosMap *chunks)
{
    for (uint32_t i = 0; i < chunks->count; i++) {
        const Key marks = versions_prefix(pass->world, CHANNEL_DATA, chunks->positions[i]),
                  values = data_prefix(pass->world, chunks->positions[i]);
        TRY(prune_chain(pass, TABLE_VERSIONS, &marks));
        TRY(prune_chains(pass, TABLE_DATA, &values, 1));
    }
    return STATUS_OK;
}

static Status prune_chains_above(Pass *pass, const PosMap *chunks)
{
    PosMap nodes[LOD_COUNT] = {{0}};
    Status status = STATUS_OK;
    for (Channel channel = 0; channel < CHANNEL_DATA && status == STATUS_OK; channel++) {
        const int lod = channel_lod(channel);
        for (uint32_t i = 0; i < chunks->count; i++)
            pos_map_add(&nodes[lod], box_nodes(chunk_box(chunks->positions[i]), lod).min);
        for (uint32_t i = 0; i < nodes[lod].count && status == STATUS_OK; i++) {
            const Key prefix = versions_prefix(pass->world, channel, nodes[lod].positions[i]);
            status = prune_chain(pass, TABLE_VERSIONS, &prefix);
        }
    }
    for (int lod = 0; lod < LOD_COUNT; lod++) pos_map_free(&nodes[lod]);
    return status;
}

/* Reads the next stretch of log records that may go. Their deletions wait in `records` until their chunks are done,
 * because the records are all that tells a later pass where to look. */
static Status read_stretch(Pass *pass, int64_t *after, int64_t until, PosMap chunks[LAYER_COUNT], Writes *records)
{
    const Key prefix = KEY(world_key(pass->world)), first = key_with(&prefix, *after + 1);
    Cursor cursor = cursor_open(pass->txn, TABLE_LOG, &prefix);
    bool more = cursor_seek(&cursor, &first);
    for (int count = 0; more && count < STEP_COMMITS / pass->divisor &&
                        chunks[LAYER_BLOCKS].count + chunks[LAYER_DATA].count < LIMIT_CHUNKS;
         count++) {
        if (cursor_key_part(&cursor) > until) break;
        *after = cursor_key_part(&cursor);
        Bytes value;
        Commit *commit = NULL;
        if (cursor_value(&cursor, &value) == STATUS_OK && commit_decode(value, *after, &commit) == STATUS_OK) {
            for (Layer layer = 0; layer < LAYER_COUNT; layer++)
                for (uint32_t i = 0; i < commit->outcome.layers[layer].chunk_count; i++)
                    pos_map_add(&chunks[layer], commit->outcome.layers[layer].chunks[i]);
            const Key tick = KEY(world_key(pass->world), commit->note.tick, *after);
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
        PosMap chunks[LAYER_COUNT] = {{0}};
        Writes records = {0};
        status = read_stretch(pass, &after, until, chunks, &records);
        if (status == STATUS_OK) status = prune_chains_above(pass, &chunks[LAYER_BLOCKS]);
        if (status == STATUS_OK) status = prune_data(pass, &chunks[LAYER_DATA]);
        if (status == STATUS_OK) {
            buffer_put(&pass->writes.entries, records.entries.data, records.entries.size);
            status = next_step(pass);
        }
        for (Layer layer = 0; layer < LAYER_COUNT; layer++) pos_map_free(&chunks[layer]);
        writes_free(&records);
    }
    return status;
}

static Status empty_tables(Pass *pass, const Table *tables, size_t count)
{
    const Key prefix = KEY(world_key(pass->world));
    Key from = prefix;
    for (size_t i = 0; i < count;) {
        Cursor cursor = cursor_open_trusting(pass->txn, tables[i], &prefix);
        bool more = cursor_seek(&cursor, &from);
        for (; more && !step_is_full(pass); more = cursor_next(&cursor))
            writes_delete(&pass->writes, tables[i], cursor.key);
        from = more ? key_from_bytes(cursor.key) : prefix;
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
    for (World *ancestor = world_base(fork); ancestor; ancestor = world_base(ancestor)) {
        Standing standing = world_standing(ancestor);
        if (standing.needs_sweep || (!standing.deleted && standing.oldest == 0)) continue;
        standing.needs_sweep = true;
        TRY(world_store_standing(ancestor, standing));
    }
    return STATUS_OK;
}

static Status forget(Registry *registry, World *world)
{
    const Key key = KEY(world_key(world));
    Writes writes = {0};
    writes_delete(&writes, TABLE_WORLDS, key_bytes(&key));
    TRY(writer_write(world_database(world)->writer, &writes,
                     (WriteNote){.kind = WRITE_FREEING, .world = world_info(world)}));
    registry_forget(registry, world);
    return STATUS_OK;
}

static Status finish_sweep(Pass *pass, bool reclaims)
{
    World *world = pass->world;
    Registry *registry = pass->pruner->registry;
    registry_begin_change(registry);
    Standing standing = world_standing(world);
    /* If it was deleted during this pass, it needs another. */
    standing.needs_sweep = standing.deleted && pass->newest == INT64_MAX;
    if (standing.deleted) pictures_note_orphans(world_database(world)->pictures);
    Status status = standing.deleted ? unpin(world) : STATUS_OK;
    if (status == STATUS_OK) status = reclaims ? forget(registry, world) : world_store_standing(world, standing);
    registry_end_change(registry);
    return status;
}

static Status run_pass(Pass *pass, bool *reclaimed)
{
    static const Table own_tables[] = {TABLE_HEADS, TABLE_TEXTURES, TABLE_RECEIPTS, TABLE_TAGS, TABLE_ZONES};
    static const Table inherited_tables[] = {TABLE_VERSIONS, TABLE_EDITED_NODES,  TABLE_LOG,    TABLE_TICKS,
                                             TABLE_BLOCKS,   TABLE_FORMER_BLOCKS, TABLE_MERGES, TABLE_DATA};
    World *world = pass->world;
    const bool deleted = pass->newest != INT64_MAX, reclaims = deleted && !pass->has_forks;
    if (!pass->needs_sweep && !reclaims && pass->progress->pruned_to >= pass->oldest) return STATUS_OK;

    TRY(txn_begin_read(world_store(world), &pass->txn));
    if (deleted) TRY(empty_tables(pass, own_tables, COUNT_OF(own_tables)));
    if (reclaims) {
        TRY(empty_tables(pass, inherited_tables, COUNT_OF(inherited_tables)));
    } else {
        /* The log no longer names the chunks that have something to drop. */
        const Key own = KEY(world_key(world));
        if (pass->needs_sweep) TRY(prune_chains(pass, TABLE_VERSIONS, &own, 4));
        if (pass->needs_sweep) TRY(prune_chains(pass, TABLE_DATA, &own, 4));
        /* The record at the last pass's `oldest` was kept then, so it is looked at again. */
        TRY(prune_log(pass, pass->needs_sweep ? 0 : pass->progress->pruned_to - 1, pass->oldest));
        if (deleted) TRY(prune_log(pass, pass->newest, INT64_MAX - 1));
        TRY(next_step(pass));
    }
    pass->progress->pruned_to = pass->oldest;
    if (pass->needs_sweep || reclaims) TRY(finish_sweep(pass, reclaims));
    *reclaimed = reclaims;
    return STATUS_OK;
}

Status prune_world(Pruner *pruner, World *world, int64_t now_ms, bool *reclaimed)
{
    *reclaimed = false;
    int64_t wanted_oldest;
    TRY(oldest_by_retention(world, now_ms, &wanted_oldest));
    const int64_t held_from = world_held_from(world);
    wanted_oldest = LESSER(wanted_oldest, held_from);
    if (wanted_oldest <= 0 && world_standing(world).oldest == 0 && !world_standing(world).needs_sweep &&
        !world_is_deleted(world))
        return STATUS_OK;

    Pass pass = {pruner, world, progress_of(pruner, world),
                 .divisor = writer_found_no_room(world_database(world)->writer) ? CRAMPED_DIVISOR : 1};
    registry_begin_change(pruner->registry);
    const Standing standing = world_standing(world);
    const bool has_work = standing.deleted || standing.needs_sweep || wanted_oldest > standing.oldest ||
                          pass.progress->pruned_to < standing.oldest;
    Status status = has_work ? decide(&pass, wanted_oldest) : STATUS_OK;
    registry_end_change(pruner->registry);

    if (has_work && status == STATUS_OK) status = run_pass(&pass, reclaimed);
    txn_end(pass.txn);
    writes_free(&pass.writes);
    free(pass.pins);
    if (!*reclaimed) return status;
    tdelete(pass.progress, &pruner->progress, compare_falling);
    free(pass.progress);
    return status;
}
