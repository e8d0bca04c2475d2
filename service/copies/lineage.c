#include "service/copies/lineage.h"

#include "service/base/text.h"
#include "service/database/records.h"
#include "service/runtime/clock.h"

struct LineageKeeper {
    Registry *registry;
    bool may_follow;
    Lineage lineage; /* as it was at start-up */
    _Atomic bool superseded;
};

Lineage lineage_of(const LineageKeeper *keeper)
{
    Lineage lineage = keeper->lineage;
    if (keeper->superseded) lineage.role = ROLE_SUPERSEDED;
    return lineage;
}

bool lineage_follows(const LineageKeeper *keeper)
{
    return keeper->may_follow && keeper->lineage.role != ROLE_PROMOTED;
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

static Status read_in(Txn *txn, Lineage *lineage)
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

Status lineage_read(Store *store, Lineage *lineage)
{
    return WITH_READ(store, txn, read_in(txn, lineage));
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

static Status store(LineageKeeper *keeper, Writes *writes, const Lineage *lineage)
{
    lineage_put(writes, lineage);
    return writer_write(registry_home(keeper->registry)->database->writer, writes, (WriteNote){.kind = WRITE_LOCAL});
}

static int compare_with_id(const void *id, const void *world)
{
    return text_compare_caseless(id, world_info(*(World *const *)world)->id);
}

void lineage_put_new_ids(Writes *writes, Registry *registry)
{
    WorldList all = registry_list(registry);
    const size_t living = registry_count(registry);
    char(*ids)[UUID_BYTES] = memory_zeroed(living, UUID_BYTES);
    for (size_t i = 0; i < living; i++) uuid_create(ids[i]);

    for (size_t i = 0; i < all.count; i++) {
        WorldInfo info = *world_info(all.items[i]);
        char *const renamed[] = {info.id, info.parent_id};
        for (size_t k = 0; k < COUNT_OF(renamed); k++) {
            World **found = bsearch(renamed[k], (void *)all.items, living, sizeof(World *), compare_with_id);
            if (found) memcpy(renamed[k], ids[found - all.items], UUID_BYTES);
        }
        records_put_world(writes, &info, world_standing(all.items[i]));
    }
    world_list_release(&all);
    free((void *)ids);
}

Status lineage_supersede(LineageKeeper *keeper)
{
    keeper->superseded = true;
    const Lineage lineage = lineage_of(keeper);
    return store(keeper, &(Writes){0}, &lineage);
}

Status lineage_promote(LineageKeeper *keeper, int64_t epoch)
{
    Lineage lineage = keeper->lineage;
    lineage.epoch = epoch;
    lineage.role = ROLE_PROMOTED;
    Writes writes = {0};
    registry_begin_change(keeper->registry);
    lineage_put_new_ids(&writes, keeper->registry);
    Status status = store(keeper, &writes, &lineage);
    registry_end_change(keeper->registry);
    return status;
}

Status lineage_open(Registry *registry, bool may_follow, const char *data_path, LineageKeeper **opened)
{
    LineageKeeper *keeper = *opened = memory_copy(&(LineageKeeper){registry, .may_follow = may_follow}, sizeof *keeper);
    TRY(lineage_read(registry_home(registry)->database->store, &keeper->lineage));
    if (lineage_follows(keeper)) return STATUS_OK;
    /* Its own edits would give a second meaning to the primary's ids and revisions. */
    if (keeper->lineage.role == ROLE_FOLLOWER)
        return FAIL(STATUS_INVALID,
                    "%s is a follower's data directory; start it with --nats and --follow, and then, to make it a "
                    "primary, run voxeld promote",
                    data_path);
    if (keeper->lineage.id[0]) return STATUS_OK;
    keeper->lineage = lineage_create();
    return store(keeper, &(Writes){0}, &keeper->lineage);
}
