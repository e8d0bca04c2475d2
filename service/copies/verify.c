#include "service/copies/verify.h"

#include "service/read/history.h"
#include "service/read/versions.h"

#include <inttypes.h>

static void note(Verification *verification, Status status)
{
    if (status == STATUS_OK) return;
    verification->faults++;
    if (verification->on_fault) verification->on_fault(status_detail());
}

static Status verdict(const Verification *verification)
{
    if (verification->faults == 0) return STATUS_OK;
    return FAIL(STATUS_DAMAGED, "the data is damaged in %" PRIu64 " place%s; restore it from a backup",
                verification->faults, verification->faults == 1 ? "" : "s");
}

static Status check_table(Txn *txn, Table table, Verification *verification)
{
    const uint64_t expected = txn_table_entries(txn, table);
    uint64_t count = 0;
    Cursor cursor = cursor_open(txn, table, &(Key){0});
    for (bool more = cursor_first(&cursor); more && count <= expected; more = cursor_next(&cursor), count++) {
        Bytes value;
        note(verification, cursor_value(&cursor, &value));
    }
    verification->values += count;
    TRY(cursor_close(&cursor, STATUS_OK));
    if (count == expected) return STATUS_OK;
    return FAIL(STATUS_DAMAGED, "the table %s should have %" PRIu64 " values, and %" PRIu64 " were found",
                table_names[table], expected, count);
}

Status verify_checksums(Store *store, Verification *verification)
{
    Txn *txn;
    TRY(txn_begin_read(store, &txn));
    for (Table table = 0; table < TABLE_COUNT; table++) note(verification, check_table(txn, table, verification));
    txn_end(txn);
    return verdict(verification);
}

/* The log and the versions are written together, and each tells how many voxels a commit changed. */
static Status check_commit(const View *view, const Commit *commit)
{
    uint64_t changed = 0;
    for (uint32_t i = 0; i < commit->outcome.chunk_count; i++) {
        Diff diff;
        TRY(versions_diff(view, commit->outcome.chunks[i], commit->revision, &diff));
        for (uint32_t k = 0; k < diff.count; k++) changed += diff.runs[k].length;
        free(diff.runs);
    }
    if (changed == commit->outcome.changed) return STATUS_OK;
    return FAIL(STATUS_DAMAGED,
                "revision %" PRId64 " of the world \"%s\" should change %" PRIu64
                " voxels, and its chunks change %" PRIu64,
                commit->revision, world_info(view->world)->name, commit->outcome.changed, changed);
}

/* A fork's commits up to its base are its base's, and are checked there unless that is deleted. */
static void check_log(const View *view, Verification *verification)
{
    const World *world = view->world;
    const int64_t oldest = world_oldest_revision(world),
                  inherited = world_base(world) && !world_is_deleted(world_base(world)) ? world_base_revision(world) : 0;
    for (int64_t revision = GREATER(oldest, inherited) + 1; revision <= view->revision; revision++) {
        Commit *commit;
        Status status = history_commit(view, revision, &commit);
        note(verification, status == STATUS_OK ? check_commit(view, commit) : status);
        commit_release(commit);
        verification->commits++;
    }
}

static Status check_chunk(const View *view, ChunkPos pos, int64_t revision)
{
    const Chunk *chunk = NULL;
    Status status = versions_load(view, CHANNEL_VOXELS, pos, revision, &chunk);
    chunk_release(chunk);
    return status;
}

/* Every chunk that the world or an ancestor has edited, at both ends of what is kept. */
static Status check_chunks(const View *view, const World *owner, Verification *verification)
{
    const Key prefix = KEY(world_key(owner), CHANNEL_VOXELS);
    Cursor cursor = cursor_open(view->txn, TABLE_VERSIONS, &prefix);
    for (bool more = cursor_first(&cursor); more; verification->chunks++) {
        Reader rest = cursor_key_rest(&cursor);
        ChunkPos pos;
        pos.x = (int32_t)key_read(&rest);
        pos.z = (int32_t)key_read(&rest);
        pos.y = (int32_t)key_read(&rest);
        Status status = check_chunk(view, pos, world_oldest_revision(view->world));
        note(verification, status == STATUS_OK ? check_chunk(view, pos, view->revision) : status);
        const Key chain = versions_prefix(owner, CHANNEL_VOXELS, pos), past = key_with(&chain, INT64_MAX);
        more = cursor_seek(&cursor, &past);
    }
    return cursor_close(&cursor, STATUS_OK);
}

static Status check_world(World *world, Verification *verification)
{
    View view;
    TRY(view_open(world, REVISION_NEWEST, &view));
    check_log(&view, verification);
    for (const World *owner = world; owner; owner = world_base(owner))
        note(verification, check_chunks(&view, owner, verification));
    view_close(&view);
    verification->worlds++;
    return STATUS_OK;
}

Status verify_file(Offline *offline, Directory *directory, const char *name, Verification *verification)
{
    TRY(database_open_file(&offline->database, directory, name));
    TRY(verify_checksums(offline->database.store, verification));
    TRY(offline_load(offline));
    WorldList all = registry_list(offline->registry);
    Status status = STATUS_OK;
    for (size_t i = 0; i < all.count && status == STATUS_OK; i++)
        if (!world_is_deleted(all.items[i])) status = check_world(all.items[i], verification);
    world_list_release(&all);
    return status == STATUS_OK ? verdict(verification) : status;
}

Status verify_directory(const char *data_path, Verification *verification)
{
    Directory *directory;
    Offline offline = {0};
    TRY(directory_open(data_path, false, &directory));
    const Status status = verify_file(&offline, directory, WORLDS_FILE, verification);
    offline_close(&offline);
    directory_close(directory);
    return status;
}

