#include "service/copies/salvage_state.h"

#include "service/database/block_records.h"

#include <inttypes.h>
#include <stdio.h>

Status salvage_flush(Salvage *salvage)
{
    const Status status = writes_apply(&salvage->writes, salvage->view.txn);
    writes_free(&salvage->writes);
    return status;
}

Status salvage_drop(Salvage *salvage, Table table, Key prefix, int place, int64_t above)
{
    Cursor cursor = cursor_open(salvage->view.txn, table, &prefix);
    for (bool more = cursor_first(&cursor); more; more = cursor_next(&cursor)) {
        Reader rest = cursor_key_rest(&cursor);
        for (int i = 0; i < place; i++) key_read(&rest);
        if (above == INT64_MIN || key_read(&rest) > above) writes_delete(&salvage->writes, table, cursor.key);
    }
    TRY(cursor_close(&cursor, STATUS_OK));
    return salvage_flush(salvage);
}

Status salvage_fill_block_gaps(Salvage *salvage, const WorldInfo *info, int64_t end)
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
    return salvage_flush(salvage);
}

static int64_t world_key_at(const WalkPlace *place)
{
    Reader reader = reader_over(key_bytes(&place->key));
    return key_read(&reader);
}

bool salvage_may_have_lost(const Salvage *salvage, Table table, int64_t key)
{
    for (const Gap *gap = salvage->gaps; gap != salvage->gaps + salvage->gap_count; gap++)
        if (gap->table == table && (gap->after.table < table || world_key_at(&gap->after) <= key) &&
            (gap->until.table > table || world_key_at(&gap->until) >= key))
            return true;
    return false;
}
