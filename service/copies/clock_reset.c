#include "service/copies/clock_reset.h"

#include "service/copies/lineage.h"
#include "service/copies/offline.h"
#include "service/database/records.h"
#include "service/manage/steady_clock.h"
#include "service/runtime/clock.h"

enum { STEP_BYTES = 4 << 20 };

/* Oldest first, so that times never run backwards if it is interrupted. It goes on from after `*revision`. */
static Status move_commits(Txn *txn, const World *world, int64_t now_ms, int64_t *revision, Writes *writes,
                           uint64_t *moved)
{
    const Key prefix = KEY(world_key(world)), from = key_with(&prefix, *revision + 1);
    Cursor cursor = cursor_open(txn, TABLE_LOG, &prefix);
    Status status = STATUS_OK;
    for (bool more = cursor_seek(&cursor, &from); more && status == STATUS_OK && writes->entries.size < STEP_BYTES;
         more = cursor_next(&cursor)) {
        Bytes value;
        Commit *commit = NULL;
        *revision = cursor_key_part(&cursor);
        status = cursor_value(&cursor, &value);
        if (status == STATUS_OK) status = commit_decode(value, *revision, &commit);
        if (commit && commit->time_ms > now_ms) {
            const Key key = key_with(&prefix, *revision);
            Buffer record = {0};
            commit->time_ms = now_ms;
            commit_encode(commit, &record);
            writes_put(writes, TABLE_LOG, &key, buffer_bytes(&record));
            buffer_free(&record);
            ++*moved;
        }
        commit_release(commit);
    }
    return cursor_close(&cursor, status);
}

static Status reset_world(World *world, int64_t now_ms, uint64_t *moved)
{
    Writer *writer = world_database(world)->writer;
    Writes writes = {0};
    Head head = world_head(world);
    if (head.time_ms <= now_ms && !world_is_deleted(world)) return STATUS_OK;
    for (int64_t revision = 0, before = -1; revision != before;) {
        before = revision;
        const Status status =
            WITH_READ(world_store(world), txn, move_commits(txn, world, now_ms, &revision, &writes, moved));
        if (status != STATUS_OK) writes_free(&writes);
        TRY(status);
        TRY(writer_write(writer, &writes, (WriteNote){.kind = WRITE_FREEING}));
    }
    if (world_is_deleted(world)) return STATUS_OK;
    WorldInfo info = *world_info(world);
    info.created_ms = LESSER(info.created_ms, now_ms);
    head.time_ms = now_ms;
    records_put_world(&writes, &info, world_standing(world));
    records_put_head(&writes, info.key, head);
    return writer_write(writer, &writes, (WriteNote){.kind = WRITE_FREEING});
}

static Status reset(Directory *directory, Offline *offline, uint64_t *moved)
{
    const int64_t now_ms = clock_now_ms();
    Lineage lineage;
    TRY(database_open_file(&offline->database, directory, WORLDS_FILE));
    TRY(lineage_read(offline->database.store, &lineage));
    TRY(offline_load(offline, NULL, NULL));
    WorldList all = registry_list(offline->registry);
    Status status = STATUS_OK;
    /* A follower's commits are its primary's. */
    for (size_t i = 0; i < all.count && lineage.role != ROLE_FOLLOWER && status == STATUS_OK; i++)
        status = reset_world(all.items[i], now_ms, moved);
    world_list_release(&all);
    TRY(status);
    Writes writes = {0};
    steady_clock_put(&writes, now_ms);
    return writer_write(offline->database.writer, &writes, (WriteNote){.kind = WRITE_LOCAL});
}

Status clock_reset(const char *data_path, uint64_t *moved)
{
    Directory *directory;
    Offline offline = {0};
    *moved = 0;
    TRY(directory_open(data_path, false, &directory));
    const Status status = reset(directory, &offline, moved);
    offline_close(&offline);
    directory_close(directory);
    return status;
}
