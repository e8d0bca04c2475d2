#include "service/copies/salvage_rows.h"

#include "service/copies/covers.h"
#include "service/database/heightmaps.h"
#include "service/database/records.h"

#include <inttypes.h>

/* The last number under a prefix, or 0. */
static Status last_under(Txn *txn, Table table, Key prefix, int64_t *number)
{
    const Key end = key_with(&prefix, INT64_MAX);
    Cursor cursor = cursor_open(txn, table, &prefix);
    *number = cursor_seek_back(&cursor, &end) ? cursor_key_part(&cursor) : 0;
    return cursor_close(&cursor, STATUS_OK);
}

static Status drop_world(Salvage *salvage, int64_t key)
{
    static const Table tables[] = {TABLE_WORLDS, TABLE_HEADS, TABLE_BLOCKS,   TABLE_TEXTURES,      TABLE_VERSIONS,
                                   TABLE_LOG,    TABLE_TICKS, TABLE_RECEIPTS, TABLE_FORMER_BLOCKS, TABLE_MERGES,
                                   TABLE_TAGS,   TABLE_DATA,  TABLE_ZONES};
    for (size_t i = 0; i < COUNT_OF(tables); i++) TRY(salvage_drop(salvage, tables[i], KEY(key), 0, INT64_MIN));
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
    return salvage_flush(salvage);
}

/* STATUS_NOT_FOUND if it has no row. */
static Status read_world(Txn *txn, int64_t key, WorldInfo *info, Standing *standing)
{
    const Key own = KEY(key);
    Bytes record;
    TRY(txn_get(txn, TABLE_WORLDS, &own, &record));
    if (!record.data) return FAIL(STATUS_NOT_FOUND, "the world that was made as number %" PRId64 " is missing", key);
    TRY(records_read_world(record, info, standing));
    info->key = key;
    return STATUS_OK;
}

/* In its own rows, or in those that it inherits. */
static Status doubt_blocks(const Salvage *salvage, const WorldInfo *world)
{
    bool has_gap = salvage_may_have_lost(salvage, TABLE_BLOCKS, world->key);
    for (WorldInfo heir = *world; !has_gap && heir.inherited_blocks;) {
        has_gap = salvage_may_have_lost(salvage, TABLE_BLOCKS, heir.base_key) ||
                  salvage_may_have_lost(salvage, TABLE_FORMER_BLOCKS, heir.base_key);
        TRY(read_world(salvage->view.txn, heir.base_key, &heir, &(Standing){0}));
    }
    if (has_gap) TELL(salvage, "The world \"%s\" may have lost changes to its block types.", world->name);
    return STATUS_OK;
}

/* Gives it rows of its own for what it inherited. Forks go before their bases, whose stand-ins would hide a loss. */
static Status mend_blocks(Salvage *salvage, int64_t key)
{
    WorldInfo info;
    Standing standing;
    const Status status = read_world(salvage->view.txn, key, &info, &standing);
    if (status != STATUS_OK) return status == STATUS_NOT_FOUND ? STATUS_OK : status;
    if (!standing.deleted) {
        int64_t last_block;
        TRY(last_under(salvage->view.txn, TABLE_BLOCKS, KEY(key), &last_block));
        last_block = GREATER(last_block, (int64_t)info.inherited_blocks);
        TRY(salvage_fill_block_gaps(salvage, &info, GREATER(last_block, end_of_blocks_in(&info.settings.generator))));
        TRY(doubt_blocks(salvage, &info));
    }
    info.inherited_blocks = 0;
    records_put_world(&salvage->writes, &info, standing);
    return salvage_flush(salvage);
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

Status salvage_mend_rows(Salvage *salvage)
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
    return salvage_flush(salvage);
}
