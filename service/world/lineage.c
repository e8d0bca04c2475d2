#include "service/world/lineage.h"

#include "service/base/text.h"
#include "service/runtime/clock.h"
#include "service/world/records.h"
#include "service/world/world_list.h"
#include "service/world/writer.h"

Lineage lineage_of(const Service *service)
{
    Lineage lineage = service->lineage;
    if (service->superseded) lineage.role = ROLE_SUPERSEDED;
    return lineage;
}

bool lineage_follows(const Service *service)
{
    return service->options.may_follow && service->lineage.role != ROLE_PROMOTED;
}

int64_t lineage_epoch_after(int64_t epoch)
{
    /* The last three digits tell apart two that begin in the same millisecond. */
    uint32_t noise;
    entropy_fill(&noise, sizeof noise);
    const int64_t now_ms = clock_now_ms();
    return GREATER(now_ms, epoch / 1000 + 1) * 1000 + noise % 1000;
}

Lineage lineage_create(void)
{
    Lineage lineage = {.epoch = lineage_epoch_after(0), .role = ROLE_PRIMARY};
    uint64_t noise;
    entropy_fill(&noise, sizeof noise);
    text_put_hex(lineage.id, noise);
    return lineage;
}

Status lineage_read(Txn *txn, Lineage *lineage)
{
    const Key key = KEY(META_LINEAGE);
    Bytes value;
    *lineage = (Lineage){0};
    TRY(txn_get(txn, TABLE_META, &key, &value));
    if (!value.data) return STATUS_OK;
    Reader reader = reader_over(value);
    reader_string_into(&reader, lineage->id, sizeof lineage->id);
    lineage->epoch = reader_signed(&reader);
    lineage->role = (Role)reader_u8(&reader);
    if (!reader.failed && lineage->role < ROLE_COUNT) return STATUS_OK;
    return FAIL(STATUS_DAMAGED, "the stored record of the lineage is malformed");
}

void lineage_put(Writes *writes, const Lineage *lineage)
{
    Buffer bytes = {0};
    buffer_put_string(&bytes, lineage->id);
    buffer_put_signed(&bytes, lineage->epoch);
    buffer_put_u8(&bytes, (uint8_t)lineage->role);
    const Key key = KEY(META_LINEAGE);
    writes_put(writes, TABLE_META, &key, buffer_bytes(&bytes));
    buffer_free(&bytes);
}

static Status store(Service *service, Writes *writes, const Lineage *lineage)
{
    lineage_put(writes, lineage);
    return writer_write(service->writer, writes, (WriteNote){.kind = WRITE_LOCAL});
}

void lineage_put_new_ids(Writes *writes, Service *service)
{
    const WorldList *living = &service->by_id;
    char(*ids)[UUID_BYTES] = memory_zeroed(living->count, UUID_BYTES);
    for (size_t i = 0; i < living->count; i++) uuid_create(ids[i]);

    WorldList all = world_list_everything(service);
    for (size_t i = 0; i < all.count; i++) {
        World *world = all.items[i];
        WorldInfo info = world->info;
        char *const renamed[] = {info.id, info.parent_id};
        for (size_t k = 0; k < COUNT_OF(renamed); k++)
            if (world_list_find(living, ORDER_BY_ID, renamed[k]))
                memcpy(renamed[k], ids[world_list_place(living, ORDER_BY_ID, renamed[k])], UUID_BYTES);
        records_put_world(writes, world, &info, records_standing(world));
    }
    world_list_release(&all);
    free((void *)ids);
}

Status lineage_supersede(Service *service)
{
    service->superseded = true;
    const Lineage lineage = lineage_of(service);
    return store(service, &(Writes){0}, &lineage);
}

Status lineage_promote(Service *service, int64_t epoch)
{
    Lineage lineage = service->lineage;
    lineage.epoch = epoch;
    lineage.role = ROLE_PROMOTED;
    Writes writes = {0};
    pthread_mutex_lock(&service->change_lock);
    lineage_put_new_ids(&writes, service);
    Status status = store(service, &writes, &lineage);
    pthread_mutex_unlock(&service->change_lock);
    return status;
}

Status lineage_open(Service *service)
{
    Txn *txn;
    TRY(txn_begin_read(service->store, &txn));
    Status status = lineage_read(txn, &service->lineage);
    txn_end(txn);
    TRY(status);
    if (lineage_follows(service)) return STATUS_OK;
    /* Its own edits would give a second meaning to the primary's ids and revisions. */
    if (service->lineage.role == ROLE_FOLLOWER)
        return FAIL(STATUS_INVALID,
                    "%s is a follower's data directory; start it with --nats and --follow, and then, to make it a "
                    "primary, run voxeld promote",
                    service->options.data_path);
    if (service->lineage.id[0]) return STATUS_OK;
    service->lineage = lineage_create();
    return store(service, &(Writes){0}, &service->lineage);
}
