#include "service/world/loading.h"

#include "service/runtime/log.h"
#include "service/world/land.h"
#include "service/world/records.h"
#include "service/world/texture_rows.h"
#include "service/world/world_list.h"

Status loading_read_appearance(Txn *txn, World *world)
{
    BlockTable *blocks = block_table_create(world->builtin_count);
    int64_t revision = -1;
    Status status = records_read_blocks(txn, world, blocks, &revision);
    /* A damaged texture does not keep its world from opening. */
    if (texture_rows_newest(txn, world, &revision) != STATUS_OK) revision = INT64_MAX;
    if (status == STATUS_OK || !world->blocks) world_set_appearance(world, blocks, revision);
    block_table_release(blocks);
    return status;
}

static Status find_land(World *world, int64_t base_key)
{
    if (!base_key) return land_create(&world->info.settings.generator, &world->land);
    World *base = world_list_find_any(world->service, world->info.parent_id);
    if (!base || base->key != base_key)
        return FAIL(STATUS_DAMAGED, "the world that \"%s\" was forked from is missing", world->info.name);
    world_set_base(world, base);
    world->land = land_retain(base->land);
    return STATUS_OK;
}

/* Damage to one world's own rows must not keep the others from being served. */
static void read_own_rows(Txn *txn, World *world)
{
    Head head;
    Status status = loading_read_appearance(txn, world);
    if (status == STATUS_OK) status = records_read_head(txn, world, &head);
    if (status == STATUS_OK) {
        records_take_head(world, head);
        return;
    }
    world->damage = memory_copy_text(status_detail());
    log_message(LOG_ERROR, "the world \"%s\" cannot be opened: %s", world->info.name, world->damage);
}

Status loading_enter_world(Service *service, Txn *txn, int64_t key, Bytes value)
{
    WorldRecord record;
    TRY(records_read_world(value, &record));
    World *world = world_allocate(service);
    world->key = key;
    world->info = record.info;
    world->spawn = record.spawn;
    world->builtin_count = record.builtin_count;
    world->base_revision = record.info.parent_revision;
    records_take_standing(world, record.standing);
    Status status = find_land(world, record.base_key);
    if (status == STATUS_OK && !world->deleted) read_own_rows(txn, world);
    if (status == STATUS_OK) world_list_enter(world);
    world_release(world);
    return status;
}

/* Worlds come in order of their keys, so a base comes before its forks. */
Status loading_enter_all(Service *service)
{
    Txn *txn;
    TRY(txn_begin_read(service->store, &txn));
    const Key counter = KEY(META_NEXT_WORLD);
    Status status = txn_get_number(txn, TABLE_META, &counter, &service->next_world_key);
    Cursor cursor = cursor_open(txn, TABLE_WORLDS, &(Key){0});
    for (bool more = cursor_first(&cursor); more && status == STATUS_OK; more = cursor_next(&cursor)) {
        Bytes value;
        status = cursor_value(&cursor, &value);
        if (status == STATUS_OK) status = loading_enter_world(service, txn, cursor_key_part(&cursor), value);
    }
    status = cursor_close(&cursor, status);
    txn_end(txn);
    return status;
}

void loading_release_all(Service *service)
{
    world_list_release(&service->by_id);
    world_list_release(&service->buried);
    free((void *)service->by_name.items);
}
