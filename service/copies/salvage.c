/* It works on a copy of the rows that can be read, in three rounds, and opens the copy anew for each:
 *   1. rows: what a world needs in order to load at all is put back or stood in for, and all covers go;
 *   2. history: each world is cut back to its last sound revision;
 *   3. covers: they are worked out again from the voxels. */
#include "service/copies/salvage.h"

#include "service/copies/covers.h"
#include "service/copies/incoming.h"
#include "service/database/block_records.h"
#include "service/database/heightmaps.h"
#include "service/database/records.h"
#include "service/database/textures.h"
#include "service/read/data.h"
#include "service/read/history.h"
#include "service/read/versions.h"
#include "storage/copy.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    Directory *directory;
    Offline offline;
    void (*on_loss)(const char *sentence);
    Gap *gaps;
    size_t gap_count;
    int64_t *cuts; /* by world key: the last sound revision */
    int64_t next_key;

    /* For one world at a time, in one write transaction. */
    World *world;
    View view;
    Writes writes;
    Channel channel;
    int lost_values;
    uint32_t block_end; /* above every id that its voxels and its log are known to use */
} Salvage;

#define TELL(salvage, ...) (status_explain(__VA_ARGS__), (salvage)->on_loss(status_detail()))

static Status flush(Salvage *salvage)
{
    const Status status = writes_apply(&salvage->writes, salvage->view.txn);
    writes_free(&salvage->writes);
    return status;
}

/* Deletes the rows under a prefix whose keys, after it, have a number above `above` in that place. */
static Status drop(Salvage *salvage, Table table, Key prefix, int place, int64_t above)
{
    Cursor cursor = cursor_open(salvage->view.txn, table, &prefix);
    for (bool more = cursor_first(&cursor); more; more = cursor_next(&cursor)) {
        Reader rest = cursor_key_rest(&cursor);
        for (int i = 0; i < place; i++) key_read(&rest);
        if (above == INT64_MIN || key_read(&rest) > above) writes_delete(&salvage->writes, table, cursor.key);
    }
    TRY(cursor_close(&cursor, STATUS_OK));
    return flush(salvage);
}

/* The last number under a prefix, or 0. */
static Status last_under(Txn *txn, Table table, Key prefix, int64_t *number)
{
    const Key end = key_with(&prefix, INT64_MAX);
    Cursor cursor = cursor_open(txn, table, &prefix);
    *number = cursor_seek_back(&cursor, &end) ? cursor_key_part(&cursor) : 0;
    return cursor_close(&cursor, STATUS_OK);
}

/* Gives the world a row for each type up to, not including, the id `end`. */
static Status fill_block_gaps(Salvage *salvage, const WorldInfo *info, int64_t end)
{
    int lost = 0;
    for (int64_t id = info->builtin_count; id < end; id++) {
        BlockType type;
        const Status status = records_find_block(salvage->view.txn, info->key, (BlockId)id, &type);
        if (status != STATUS_NOT_FOUND) TRY(status);
        if (status == STATUS_NOT_FOUND) {
            type = block_type_named("");
            snprintf(type.name, sizeof type.name, "lost_block_%" PRId64, id);
            uuid_create(type.guid);
            lost++;
        }
        records_put_block(&salvage->writes, info->key, (BlockId)id, &type);
    }
    if (lost)
        TELL(salvage, "The world \"%s\" lost %d of its block types; grey ones named lost_block_ID stand in.",
             info->name, lost);
    return flush(salvage);
}

static Status drop_world(Salvage *salvage, int64_t key)
{
    static const Table tables[] = {TABLE_WORLDS, TABLE_HEADS, TABLE_BLOCKS,   TABLE_TEXTURES,      TABLE_VERSIONS,
                                   TABLE_LOG,    TABLE_TICKS, TABLE_RECEIPTS, TABLE_FORMER_BLOCKS, TABLE_MERGES,
                                   TABLE_TAGS,   TABLE_DATA,  TABLE_ZONES};
    for (size_t i = 0; i < COUNT_OF(tables); i++) TRY(drop(salvage, tables[i], KEY(key), 0, INT64_MIN));
    return STATUS_OK;
}

/* Above every id that the generator places. */
static int64_t end_of_blocks_in(const GeneratorSpec *spec)
{
    BlockId last = 0;
    for (uint32_t i = 0; i < spec->layer_count; i++) last = GREATER(last, spec->layers[i].block);
    for (uint32_t i = 0; i < spec->vein_count; i++) last = GREATER(last, spec->veins[i].block);
    for (int i = 0; i < BLOCK_BUILTIN_COUNT; i++) last = GREATER(last, spec->palette[i]);
    return last + 1;
}

static Status mend_world_rows(Salvage *salvage, int64_t key)
{
    Txn *txn = salvage->view.txn;
    const Key own = KEY(key);
    Bytes record, head, base = {0};
    WorldInfo info;
    Standing standing;
    TRY(txn_get(txn, TABLE_WORLDS, &own, &record));
    TRY(txn_get(txn, TABLE_HEADS, &own, &head));
    if (records_read_world(record, &info, &standing) != STATUS_OK) {
        if (head.data)
            TELL(salvage, "The world that was made as number %" PRId64 " is lost whole, with its name and settings.",
                 key);
        return drop_world(salvage, key);
    }
    info.key = key;
    const Key base_key = KEY(info.base_key);
    if (info.base_key) TRY(txn_get(txn, TABLE_WORLDS, &base_key, &base));
    if (info.base_key && !base.data) {
        if (!standing.deleted)
            TELL(salvage, "The world \"%s\" is lost whole, with the one that it was forked from.", info.name);
        return drop_world(salvage, key);
    }
    const GeneratorSpec *spec = &info.settings.generator;
    bool has_land = true;
    if (spec->kind == GENERATOR_HEIGHTMAP) TRY(heightmaps_has(txn, spec->heightmap, &has_land));
    if (!has_land) {
        if (!standing.deleted) TELL(salvage, "The world \"%s\" is lost whole, with its heightmap.", info.name);
        return drop_world(salvage, key);
    }
    if (standing.deleted) return STATUS_OK;

    /* The head may be missing, or be that of the file's former state. */
    int64_t last_revision;
    Head stored = {info.parent_revision, info.created_ms, 0};
    TRY(last_under(txn, TABLE_LOG, own, &last_revision));
    if (head.data) TRY(records_read_head(txn, key, &stored));
    stored.revision = GREATER(stored.revision, last_revision);
    records_put_head(&salvage->writes, key, stored);
    return flush(salvage);
}

static int64_t world_key_at(const WalkPlace *place)
{
    Reader reader = reader_over(key_bytes(&place->key));
    return key_read(&reader);
}

static bool may_have_lost(const Salvage *salvage, Table table, int64_t key)
{
    for (const Gap *gap = salvage->gaps; gap != salvage->gaps + salvage->gap_count; gap++)
        if (gap->table == table && (gap->after.table < table || world_key_at(&gap->after) <= key) &&
            (gap->until.table > table || world_key_at(&gap->until) >= key))
            return true;
    return false;
}

/* In its own rows, or in those that it inherits. */
static Status doubt_blocks(const Salvage *salvage, const WorldInfo *world)
{
    bool has_gap = may_have_lost(salvage, TABLE_BLOCKS, world->key);
    for (WorldInfo heir = *world; !has_gap && heir.inherited_blocks;) {
        const Key base = KEY(heir.base_key);
        Bytes record;
        has_gap = may_have_lost(salvage, TABLE_BLOCKS, heir.base_key) ||
                  may_have_lost(salvage, TABLE_FORMER_BLOCKS, heir.base_key);
        TRY(txn_get(salvage->view.txn, TABLE_WORLDS, &base, &record));
        TRY(records_read_world(record, &heir, &(Standing){0}));
    }
    if (has_gap) TELL(salvage, "The world \"%s\" may have lost changes to its block types.", world->name);
    return STATUS_OK;
}

/* Gives it rows of its own for what it inherited. Forks go before their bases, whose stand-ins would hide a loss. */
static Status mend_blocks(Salvage *salvage, int64_t key)
{
    const Key own = KEY(key);
    Bytes record;
    WorldInfo info;
    Standing standing;
    TRY(txn_get(salvage->view.txn, TABLE_WORLDS, &own, &record));
    if (!record.data) return STATUS_OK;
    TRY(records_read_world(record, &info, &standing));
    info.key = key;
    if (!standing.deleted) {
        int64_t last_block;
        TRY(last_under(salvage->view.txn, TABLE_BLOCKS, own, &last_block));
        last_block = GREATER(last_block, (int64_t)info.inherited_blocks);
        TRY(fill_block_gaps(salvage, &info, GREATER(last_block, end_of_blocks_in(&info.settings.generator))));
        TRY(doubt_blocks(salvage, &info));
    }
    info.inherited_blocks = 0;
    records_put_world(&salvage->writes, &info, standing);
    return flush(salvage);
}

/* A merge's record is no use without the row that keeps its source's revision from pruning. */
static Status drop_merges_if_damaged(const Salvage *salvage)
{
    for (const Gap *gap = salvage->gaps; gap != salvage->gaps + salvage->gap_count; gap++)
        if (gap->table == TABLE_MERGES) {
            TELL(salvage, "The record of merges is lost, so the next starts from where its worlds parted.");
            return txn_clear(salvage->view.txn, TABLE_MERGES);
        }
    return STATUS_OK;
}

static Status mend_rows(Salvage *salvage)
{
    Txn *txn = salvage->view.txn;
    const Key counter = KEY(META_NEXT_WORLD);
    salvage->next_key = FIRST_WORLD_KEY;
    TRY(txn_get_number(txn, TABLE_META, &counter, &salvage->next_key));
    for (Table table = TABLE_WORLDS; table <= TABLE_HEADS; table++) {
        int64_t last_key;
        TRY(last_under(txn, table, (Key){0}, &last_key));
        salvage->next_key = GREATER(salvage->next_key, last_key + 1);
    }
    writes_put_number(&salvage->writes, TABLE_META, &counter, (uint64_t)salvage->next_key);
    TRY(covers_drop_all(txn, salvage->next_key));
    TRY(txn_clear(txn, TABLE_TICKS));
    TRY(drop_merges_if_damaged(salvage));
    for (int64_t key = FIRST_WORLD_KEY; key < salvage->next_key; key++) TRY(mend_world_rows(salvage, key));
    for (int64_t key = salvage->next_key; key-- > FIRST_WORLD_KEY;) TRY(mend_blocks(salvage, key));
    TRY(txn_clear(txn, TABLE_FORMER_BLOCKS));
    return flush(salvage);
}

/* No log says what these should have held. */
static void tell_of_doubts(const Salvage *salvage, const World *world)
{
    static const char *const losses[TABLE_COUNT] = {[TABLE_TEXTURES] = "lost textures",
                                                    [TABLE_RECEIPTS] = "forgotten idempotency keys",
                                                    [TABLE_TAGS] = "lost tags",
                                                    [TABLE_ZONES] = "lost zones"};
    const char *name = world_info(world)->name;
    for (Table table = 0; table < TABLE_COUNT; table++)
        if (losses[table] && may_have_lost(salvage, table, world_key(world)))
            TELL(salvage, "The world \"%s\" may have %s.", name, losses[table]);
    for (const World *owner = world; owner && world_oldest_revision(world) > 0; owner = world_base(owner))
        if (may_have_lost(salvage, TABLE_VERSIONS, world_key(owner)) ||
            may_have_lost(salvage, TABLE_DATA, world_key(owner))) {
            TELL(salvage,
                 "The world \"%s\" may have lost edits from before revision %" PRId64
                 ", where its kept history begins.",
                 name, world_oldest_revision(world));
            break;
        }
}

static Status drop_lost_textures(Salvage *salvage)
{
    const Key prefix = KEY(world_key(salvage->world));
    Cursor cursor = cursor_open(salvage->view.txn, TABLE_TEXTURES, &prefix);
    for (bool more = cursor_first(&cursor); more; more = cursor_next(&cursor)) {
        char name[KEY_BYTES_MAX + 1] = "";
        memcpy(name, cursor.key.data + prefix.size, cursor.key.size - prefix.size);
        if (textures_get(salvage->view.txn, world_key(salvage->world), name, &(Bytes){0}) == STATUS_OK) continue;
        writes_delete(&salvage->writes, TABLE_TEXTURES, cursor.key);
        TELL(salvage, "The world \"%s\" lost its texture \"%s\".", world_info(salvage->world)->name, name);
    }
    TRY(cursor_close(&cursor, STATUS_OK));
    return flush(salvage);
}

/* A diff is no use without the versions before it. */
static Status drop_if_unreadable(void *context, ChunkPos pos, int64_t revision)
{
    Salvage *salvage = context;
    const Chunk *chunk = NULL;
    const Status status = versions_load(&salvage->view, salvage->channel, pos, revision, &chunk);
    chunk_release(chunk);
    if (status != STATUS_DAMAGED) return status;
    const Key chain = versions_prefix(salvage->world, salvage->channel, pos), key = key_with(&chain, revision);
    writes_delete(&salvage->writes, TABLE_VERSIONS, key_bytes(&key));
    return STATUS_OK;
}

static Status stand_in_within_chunk(void *context, ChunkPos pos, int64_t first_revision)
{
    (void)first_revision;
    Salvage *salvage = context;
    const int64_t oldest = LESSER(world_oldest_revision(salvage->world), salvage->cuts[world_key(salvage->world)]);
    const Chunk *marks = NULL;
    Stamp stamp;
    TRY(versions_stamp(&salvage->view, CHANNEL_DATA, pos, oldest, &stamp));
    Status status = versions_load_stamped(&salvage->view, CHANNEL_DATA, pos, stamp, &marks);
    for (int cell = 0; status == STATUS_OK && (cell = chunk_next_used(marks, cell)) < CHUNK_CELLS; cell++) {
        Bytes json;
        status = data_read(&salvage->view, cell_voxel(pos, cell), oldest, &json, &(int64_t){0});
        salvage->lost_values += json.size == 0;
        if (json.size == 0)
            data_put(&salvage->writes, world_owner(salvage->world, stamp.revision), cell_voxel(pos, cell),
                     stamp.revision, bytes_of_text("\"lost\""));
    }
    chunk_release(marks);
    return status == STATUS_OK ? flush(salvage) : status;
}

/* At the world's oldest revision, which may be an ancestor's. Where a later commit lost a value, it is cut back. */
static Status stand_in_for_lost_data(Salvage *salvage)
{
    salvage->lost_values = 0;
    for (const World *owner = salvage->world; owner; owner = world_base(owner))
        TRY(versions_each(salvage->view.txn, owner, CHANNEL_DATA, true, stand_in_within_chunk, salvage));
    if (salvage->lost_values)
        TELL(salvage, "The world \"%s\" lost the data of %d voxel%s; the text \"lost\" stands in.",
             world_info(salvage->world)->name, salvage->lost_values, salvage->lost_values == 1 ? "" : "s");
    return STATUS_OK;
}

static Status count_chunk(void *count, ChunkPos pos, int64_t revision)
{
    (void)pos;
    (void)revision;
    ++*(uint64_t *)count;
    return STATUS_OK;
}

static Status note_blocks(void *context, ChunkPos pos, int64_t revision)
{
    Salvage *salvage = context;
    const Chunk *chunk = NULL;
    const Status status = versions_load(&salvage->view, CHANNEL_VOXELS, pos, revision, &chunk);
    for (int i = 0; status == STATUS_OK && i < CHUNK_CELLS; i++)
        salvage->block_end = GREATER(salvage->block_end, chunk_get(chunk, i) + 1u);
    chunk_release(chunk);
    return status == STATUS_DAMAGED ? STATUS_OK : status;
}

/* Its own log does not tell of the types that were placed in pruned history, or in an ancestor. */
static Status stand_in_for_lost_blocks(Salvage *salvage)
{
    const World *world = salvage->world;
    for (const World *owner = world; owner && may_have_lost(salvage, TABLE_BLOCKS, world_key(world));
         owner = world_base(owner))
        TRY(versions_each(salvage->view.txn, owner, CHANNEL_VOXELS, false, note_blocks, salvage));
    return fill_block_gaps(salvage, world_info(world), salvage->block_end);
}

/* Puts back the ticks of what is left of the log, and notes the types that it uses. */
static Status index_log(Salvage *salvage, int64_t *time_ms)
{
    const Key prefix = KEY(world_key(salvage->world));
    salvage->block_end = 0;
    Cursor cursor = cursor_open(salvage->view.txn, TABLE_LOG, &prefix);
    for (bool more = cursor_first(&cursor); more; more = cursor_next(&cursor)) {
        Commit *commit;
        if (history_commit(&salvage->view, cursor_key_part(&cursor), &commit) != STATUS_OK) continue;
        const Key tick = KEY(world_key(salvage->world), commit->note.tick, commit->revision);
        const BlockCounts placed = commit->outcome.placed;
        if (commit->note.tick != TICK_NONE) writes_put(&salvage->writes, TABLE_TICKS, &tick, (Bytes){0});
        if (placed.count) salvage->block_end = GREATER(salvage->block_end, placed.items[placed.count - 1].block + 1u);
        *time_ms = GREATER(*time_ms, commit->time_ms);
        commit_release(commit);
    }
    TRY(cursor_close(&cursor, STATUS_OK));
    return flush(salvage);
}

static int64_t last_sound_revision(const Salvage *salvage)
{
    const World *world = salvage->world, *base = world_base(world);
    const int64_t base_cut = base ? salvage->cuts[world_key(base)] : INT64_MAX;
    const int64_t newest = base_cut < world_base_revision(world) ? base_cut
                           : world_is_deleted(world)             ? INT64_MAX
                                                                 : world_revision(world);
    if (world_is_deleted(world)) return newest;
    int64_t revision = world_oldest_revision(world);
    while (revision < newest && verify_commit(&salvage->view, revision + 1) == STATUS_OK) revision++;
    return LESSER(revision, newest);
}

static Status cut_back(Salvage *salvage)
{
    World *world = salvage->world;
    WorldInfo info = *world_info(world);
    Standing standing = world_standing(world);
    Head head = world_head(world);
    salvage->view.world = world;
    salvage->view.revision = INT64_MAX;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        salvage->channel = channel_of_layer(layer);
        TRY(versions_each(salvage->view.txn, world, salvage->channel, false, drop_if_unreadable, salvage));
    }
    TRY(flush(salvage));

    const int64_t cut = salvage->cuts[info.key] = last_sound_revision(salvage);
    TRY(drop(salvage, TABLE_LOG, KEY(info.key), 0, cut));
    TRY(drop(salvage, TABLE_VERSIONS, KEY(info.key), 4, cut));
    TRY(drop(salvage, TABLE_DATA, KEY(info.key), 4, cut));
    TRY(index_log(salvage, &head.time_ms));
    info.parent_revision = LESSER(info.parent_revision, cut);
    standing.oldest = LESSER(standing.oldest, cut);
    records_put_world(&salvage->writes, &info, standing);
    if (standing.deleted) return flush(salvage);

    TRY(stand_in_for_lost_blocks(salvage));
    TRY(stand_in_for_lost_data(salvage));
    if (cut < head.revision) {
        TELL(salvage,
             "The world \"%s\" lost its revisions from %" PRId64 " to %" PRId64 ", and now ends at %" PRId64 ".",
             info.name, cut + 1, head.revision, cut);
        TRY(drop(salvage, TABLE_RECEIPTS, KEY(info.key), 0, INT64_MIN));
        /* Those numbers will be used again, for other commits. */
        TRY(drop(salvage, TABLE_TAGS, KEY(info.key), 0, INT64_MIN));
        TRY(txn_clear(salvage->view.txn, TABLE_MERGES));
    }
    head = (Head){cut, head.time_ms, 0};
    TRY(versions_each(salvage->view.txn, world, CHANNEL_VOXELS, true, count_chunk, &head.edited_chunks));
    records_put_head(&salvage->writes, info.key, head);
    tell_of_doubts(salvage, world);
    return drop_lost_textures(salvage);
}

static Status in_transaction(Salvage *salvage, Status (*work)(Salvage *salvage))
{
    TRY(txn_begin_write(salvage->offline.database.store, &salvage->view.txn));
    return txn_commit(salvage->view.txn, work(salvage));
}

static Status cut_back_world(Salvage *salvage)
{
    return in_transaction(salvage, cut_back);
}

static Status rebuild_covers(Salvage *salvage)
{
    return covers_rebuild(salvage->world);
}

static Status reopen(Salvage *salvage)
{
    offline_close(&salvage->offline);
    return database_open_file(&salvage->offline.database, salvage->directory, INCOMING_FILE);
}

static Status for_each_world(Salvage *salvage, Status (*work)(Salvage *salvage))
{
    TRY(reopen(salvage));
    TRY(offline_load(&salvage->offline, NULL, NULL));
    WorldList all = registry_list_by_key(salvage->offline.registry);
    Status status = STATUS_OK;
    for (size_t i = 0; i < all.count && status == STATUS_OK; i++) {
        salvage->world = all.items[i];
        status = work(salvage);
    }
    world_list_release(&all);
    return status;
}

static Status make_sound_copy(Salvage *salvage, Verification *verification)
{
    Directory *directory = salvage->directory;
    if (directory_has(directory, DAMAGED_FILE))
        return FAIL(STATUS_NAME_TAKEN, "%s is there from an earlier salvage; move it away or delete it",
                    directory_path(directory, DAMAGED_FILE).text);
    directory_remove(directory, INCOMING_FILE);
    TRY(copy_sound_rows(directory_path(directory, WORLDS_FILE).text, directory_path(directory, INCOMING_FILE).text,
                        &salvage->gaps, &salvage->gap_count));
    TRY(reopen(salvage));
    Lineage lineage;
    TRY(lineage_read(salvage->offline.database.store, &lineage));
    if (lineage.role == ROLE_FOLLOWER)
        return FAIL(STATUS_INVALID, "this is a follower's directory; delete its " WORLDS_FILE
                                    ", and it fetches a new copy from the primary");
    TRY(in_transaction(salvage, mend_rows));
    salvage->cuts = memory_zeroed((size_t)salvage->next_key, sizeof *salvage->cuts);
    TRY(for_each_world(salvage, cut_back_world));
    if (registry_count(salvage->offline.registry) == 0)
        return FAIL(STATUS_DAMAGED, "no world can be read; restore a backup");
    TRY(for_each_world(salvage, rebuild_covers));
    if (salvage->gap_count && salvage->gaps[0].after.key.size == 0)
        TELL(salvage, "The file's header was damaged, so its very last write may be lost.");

    offline_close(&salvage->offline);
    TRY(verify_file(&salvage->offline, directory, INCOMING_FILE, verification));
    TRY(incoming_begin_epoch(salvage->offline.registry, lineage));
    return directory_link(directory, WORLDS_FILE, DAMAGED_FILE);
}

Status salvage_directory(const char *data_path, void (*on_loss)(const char *sentence), bool *was_sound,
                         Verification *verification)
{
    Salvage salvage = {.on_loss = on_loss};
    TRY(directory_open(data_path, false, &salvage.directory));
    Status status = verify_file(&salvage.offline, salvage.directory, WORLDS_FILE, &(Verification){0});
    offline_close(&salvage.offline);
    *was_sound = status == STATUS_OK;
    if (status == STATUS_DAMAGED) {
        status = make_sound_copy(&salvage, verification);
        offline_close(&salvage.offline);
        status = incoming_put_in_place(salvage.directory, WORLDS_FILE, status);
        if (status != STATUS_OK) status_explain("nothing was changed: %s", status_detail());
    }
    writes_free(&salvage.writes);
    free(salvage.gaps);
    free(salvage.cuts);
    directory_close(salvage.directory);
    return status;
}
