#include "service/copies/backup.h"

#include "service/copies/incoming.h"
#include "service/runtime/log.h"
#include "storage/copy.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#define COPY_FILE "copy.mdb"
#define OUTGOING_FILE "outgoing.mdb"

struct Backups {
    Database *database;
    LineageKeeper *lineage;
    _Atomic bool is_busy;
};

Backups *backups_create(Database *database, LineageKeeper *lineage)
{
    directory_remove(database->directory, OUTGOING_FILE);
    return memory_copy(&(Backups){database, lineage, false}, sizeof(Backups));
}

static Status copy_out(const Database *database, int *file, uint64_t *size)
{
    const Path path = directory_path(database->directory, OUTGOING_FILE);
    TRY(incoming_check_room(database->directory, database->store));
    const Status status = copy_store(database->store, path.text);
    if (status == STATUS_DAMAGED)
        return FAIL(status,
                    "no backup was made, as it could not be restored: %s; stop the daemon and run voxeld salvage",
                    status_detail());
    TRY(status);
    *size = directory_file_bytes(database->directory, OUTGOING_FILE);
    *file = open(path.text, O_RDONLY | O_CLOEXEC);
    return *file < 0 ? directory_failure("open the backup") : STATUS_OK;
}

Status backup_create(Backups *backups, int *file, uint64_t *size)
{
    if (atomic_exchange(&backups->is_busy, true))
        return FAIL(STATUS_BUSY, "another backup is being made; try again shortly");
    *file = -1;
    Status status = copy_out(backups->database, file, size);
    directory_remove(backups->database->directory, OUTGOING_FILE);
    backups->is_busy = false;
    return status;
}

Status backup_begin_copy(Backups *backups, int *file)
{
    return incoming_open(backups->database->directory, file);
}

static Status make_follower(Database *copy, Directory *directory, const Lineage *expected)
{
    Lineage lineage;
    TRY(database_open_file(copy, directory, INCOMING_FILE));
    TRY(store_walk(copy->store, &(PageWalk){0}));
    TRY(lineage_read(copy->store, &lineage));
    if (strcmp(lineage.id, expected->id) != 0 || lineage.epoch != expected->epoch)
        return FAIL(STATUS_BUSY, "the primary changed while its backup was being fetched");
    lineage.role = ROLE_FOLLOWER;
    return incoming_take_role(copy->store, &lineage, &(Writes){0});
}

static Status keep_superseded(const Database *database, int64_t epoch)
{
    char name[64];
    snprintf(name, sizeof name, "superseded-%" PRId64 "-%" PRId64 ".mdb", epoch,
             journal_newest(database->journal).sequence);
    TRY(directory_link(database->directory, WORLDS_FILE, name));
    log_message(LOG_WARNING,
                "the former worlds may hold writes that the primary lacks, and are kept as %s; delete that once you do "
                "not need it",
                directory_path(database->directory, name).text);
    return STATUS_OK;
}

Status backup_finish_copy(Backups *backups, int file, Status status, const Lineage *expected, bool diverge)
{
    const Lineage own = lineage_of(backups->lineage);
    Database copy = {0};
    status = incoming_close(file, status);
    if (status == STATUS_OK) status = make_follower(&copy, backups->database->directory, expected);
    database_close(&copy);
    if (status == STATUS_OK && own.id[0] && (diverge || own.role != ROLE_FOLLOWER || own.epoch != expected->epoch))
        status = keep_superseded(backups->database, own.epoch);
    return incoming_put_in_place(backups->database->directory, COPY_FILE, status);
}

Status backup_install_copy(const Directory *directory, bool may_follow)
{
    if (!directory_has(directory, COPY_FILE)) return STATUS_OK;
    if (may_follow) return directory_replace(directory, COPY_FILE, WORLDS_FILE);
    directory_remove(directory, COPY_FILE);
    return STATUS_OK;
}
