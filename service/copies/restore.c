#include "service/copies/restore.h"

#include "service/copies/incoming.h"
#include "storage/copy.h"

static Status restore(Directory *directory, Offline *offline, int source, RestoreOptions options,
                      Verification *verification)
{
    TRY(incoming_pour(directory, source));
    Lineage lineage;
    Status status = verify_file(offline, directory, INCOMING_FILE, verification);
    if (status == STATUS_OK) status = lineage_read(offline->database.store, &lineage);
    if (status == STATUS_DAMAGED && !offline->database.store)
        return FAIL(status, "that file is not a backup, or is damaged, so nothing was changed (%s)", status_detail());
    if (status != STATUS_OK) return FAIL(status, "the backup is unusable, so nothing was changed: %s", status_detail());

    return incoming_begin_epoch(offline->registry, options.separates ? (Lineage){0} : lineage);
}

Status restore_backup(const char *data_path, int source, RestoreOptions options, Verification *verification)
{
    Directory *directory;
    Offline offline = {0};
    TRY(directory_open(data_path, true, &directory));
    Status status =
        options.replaces || !directory_has(directory, WORLDS_FILE)
            ? restore(directory, &offline, source, options, verification)
            : FAIL(STATUS_NAME_TAKEN,
                   "%s already has worlds; choose another directory, or pass --force to replace them", data_path);
    offline_close(&offline);
    status = incoming_put_in_place(directory, WORLDS_FILE, status);
    directory_close(directory);
    return status;
}

static Status compact(Directory *directory, Database *database)
{
    TRY(database_open_file(database, directory, WORLDS_FILE));
    TRY(incoming_check_room(directory, database->store));
    directory_remove(directory, INCOMING_FILE);
    TRY(copy_store(database->store, directory_path(directory, INCOMING_FILE).text));
    TRY(directory_sync_file(directory, INCOMING_FILE));
    return directory_walk_file(directory, INCOMING_FILE, &(PageWalk){0});
}

Status restore_compacted(const char *data_path, uint64_t *bytes_before, uint64_t *bytes_after)
{
    Directory *directory;
    Database database = {0};
    TRY(directory_open(data_path, false, &directory));
    *bytes_before = directory_file_bytes(directory, WORLDS_FILE);
    Status status = compact(directory, &database);
    database_close(&database);
    status = incoming_put_in_place(directory, WORLDS_FILE, status);
    *bytes_after = directory_file_bytes(directory, WORLDS_FILE);
    directory_close(directory);
    return status;
}
