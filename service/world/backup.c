#include "service/world/backup.h"

#include "service/runtime/log.h"
#include "service/world/loading.h"
#include "service/world/verify.h"
#include "service/world/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define INCOMING_FILE "incoming.mdb"
#define COPY_FILE "copy.mdb"

enum { SPARE_BYTES = 16 << 20, COPY_BYTES = 1 << 20, OFFLINE_CACHE_BYTES = 64 << 20 };

static Status system_failure(const char *action)
{
    return FAIL(errno == ENOSPC || errno == EDQUOT ? STATUS_DISK_FULL : STATUS_INTERNAL, "cannot %s: %s", action,
                strerror(errno));
}

/* A copy that filled the disk would fail the edits that are being written meanwhile. */
static Status check_room(const Directory *directory, Store *store)
{
    Txn *txn;
    TRY(txn_begin_read(store, &txn));
    const uint64_t needed = txn_used_bytes(txn) + SPARE_BYTES, room = directory_free_bytes(directory);
    txn_end(txn);
    if (room >= needed) return STATUS_OK;
    return FAIL(STATUS_DISK_FULL, "the copy needs %" PRIu64 " MiB in the data directory, and %" PRIu64 " are free",
                needed >> 20, room >> 20);
}

static Status copy_out(Service *service, int *file, uint64_t *size)
{
    TRY(check_room(service->directory, service->store));
    Path path = directory_path(service->directory, "backup-XXXXXX");
    *file = mkostemp(path.text, O_CLOEXEC);
    if (*file < 0) return system_failure("make a file for the backup");
    unlink(path.text);
    struct stat written;
    TRY(store_copy(service->store, *file));
    if (fstat(*file, &written) != 0) return system_failure("measure the backup");
    *size = (uint64_t)written.st_size;
    return STATUS_OK;
}

Status backup_create(Service *service, int *file, uint64_t *size)
{
    if (atomic_exchange(&service->backing_up, true))
        return FAIL(STATUS_BUSY, "another backup is being made; try again shortly");
    *file = -1;
    Status status = copy_out(service, file, size);
    if (status != STATUS_OK && *file >= 0) close(*file);
    service->backing_up = false;
    return status;
}

/* A service that only reads: it starts no thread, and generates every chunk afresh, which also shows drift. */
static Service offline_service(void)
{
    return (Service){.cache = cache_create(OFFLINE_CACHE_BYTES),
                     .air = chunk_create_uniform(BLOCK_AIR),
                     .catalog_lock = PTHREAD_RWLOCK_INITIALIZER};
}

static Status open_offline(Service *service, const char *name)
{
    const Path path = directory_path(service->directory, name);
    struct stat file = {0};
    stat(path.text, &file);
    return store_open(&(StoreOptions){path.text, false, writer_map_bytes((uint64_t)file.st_size)}, &service->store);
}

static Status close_offline(Service *service, Status status)
{
    loading_release_all(service);
    store_close(service->store);
    directory_close(service->directory);
    cache_destroy(service->cache);
    chunk_release(service->air);
    return status;
}

static Status verify_file(Service *service, const char *name, Verification *verification)
{
    TRY(open_offline(service, name));
    TRY(verify_checksums(service, verification));
    TRY(loading_enter_all(service));
    return verify_worlds(service, verification);
}

Status backup_verify(const char *data_path, Verification *verification)
{
    Service service = offline_service();
    Status status = directory_open(data_path, false, &service.directory);
    if (status == STATUS_OK) status = verify_file(&service, WORLDS_FILE, verification);
    return close_offline(&service, status);
}

static Status pour(int source, int target)
{
    uint8_t *piece = memory_alloc(COPY_BYTES);
    Status status = STATUS_OK;
    for (ssize_t size; status == STATUS_OK && (size = read(source, piece, COPY_BYTES)) != 0;) {
        if (size < 0) status = system_failure("read the backup");
        for (ssize_t done = 0, written = 0; status == STATUS_OK && done < size; done += written)
            if ((written = write(target, piece + done, (size_t)(size - done))) < 0)
                status = system_failure("write to the data directory");
    }
    free(piece);
    return status;
}

static Status open_incoming(const Directory *directory, int *file)
{
    directory_remove(directory, INCOMING_FILE);
    *file = open(directory_path(directory, INCOMING_FILE).text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return *file < 0 ? system_failure("write to the data directory") : STATUS_OK;
}

static Status close_incoming(int file, Status status)
{
    if (status == STATUS_OK && fsync(file) != 0) status = system_failure("write to the data directory");
    close(file);
    return status;
}

/* Makes INCOMING_FILE, durably, from a descriptor, or else from the service's store. */
static Status write_incoming(const Service *service, int source)
{
    int file;
    TRY(open_incoming(service->directory, &file));
    return close_incoming(file, source >= 0 ? pour(source, file) : store_copy(service->store, file));
}

static Status put_in_place(Service *service, Status status)
{
    store_close(service->store);
    service->store = NULL;
    if (status == STATUS_OK) status = directory_replace(service->directory, INCOMING_FILE, WORLDS_FILE);
    if (service->directory) directory_remove(service->directory, INCOMING_FILE);
    return status;
}

static Status read_lineage(const Service *service, Lineage *lineage)
{
    Txn *txn;
    TRY(txn_begin_read(service->store, &txn));
    Status status = lineage_read(txn, lineage);
    txn_end(txn);
    return status;
}

/* The journal in a backup is that of the daemon that it came from. It frees the writes. */
static Status take_role(Service *service, const Lineage *lineage, Writes *writes)
{
    lineage_put(writes, lineage);
    Txn *txn;
    Status status = txn_begin_write(service->store, &txn);
    if (status == STATUS_OK) {
        status = txn_clear(txn, TABLE_JOURNAL);
        status = txn_commit(txn, status == STATUS_OK ? writes_apply(writes, txn) : status);
    }
    writes_free(writes);
    return status;
}

static Status restore(Service *service, const char *data_path, int source, RestoreOptions options,
                      Verification *verification)
{
    TRY(directory_open(data_path, true, &service->directory));
    if (!options.replaces && directory_has(service->directory, WORLDS_FILE))
        return FAIL(STATUS_NAME_TAKEN,
                    "%s already has worlds; choose another directory, or pass --force to replace them", data_path);
    TRY(write_incoming(service, source));
    Lineage lineage;
    Status status = verify_file(service, INCOMING_FILE, verification);
    if (status == STATUS_OK) status = read_lineage(service, &lineage);
    if (status == STATUS_DAMAGED && !service->store)
        return FAIL(status, "that file is not a backup, or is damaged, so nothing was changed (%s)", status_detail());
    if (status != STATUS_OK) return FAIL(status, "the backup is unusable, so nothing was changed: %s", status_detail());

    if (options.separates || !lineage.id[0]) lineage = lineage_create();
    lineage.epoch = lineage_epoch_after(lineage.epoch);
    lineage.role = ROLE_PRIMARY;
    Writes writes = {0};
    lineage_put_new_ids(&writes, service);
    return take_role(service, &lineage, &writes);
}

Status backup_restore(const char *data_path, int source, RestoreOptions options, Verification *verification)
{
    Service service = offline_service();
    return close_offline(&service, put_in_place(&service, restore(&service, data_path, source, options, verification)));
}

Status backup_begin_copy(Service *service, int *file)
{
    return open_incoming(service->directory, file);
}

static Status make_follower(Service *copy, const Lineage *expected)
{
    Lineage lineage;
    TRY(open_offline(copy, INCOMING_FILE));
    TRY(verify_checksums(copy, &(Verification){0}));
    TRY(read_lineage(copy, &lineage));
    if (strcmp(lineage.id, expected->id) != 0 || lineage.epoch != expected->epoch)
        return FAIL(STATUS_BUSY, "the primary changed while its backup was being fetched");
    lineage.role = ROLE_FOLLOWER;
    return take_role(copy, &lineage, &(Writes){0});
}

static Status keep_superseded(Service *service)
{
    char name[64];
    snprintf(name, sizeof name, "superseded-%" PRId64 "-%" PRId64 ".mdb", service->lineage.epoch,
             journal_newest(service).sequence);
    TRY(directory_link(service->directory, WORLDS_FILE, name));
    log_message(LOG_WARNING,
                "the former worlds may hold writes that the primary lacks, and are kept as %s; delete that once you do "
                "not need it",
                directory_path(service->directory, name).text);
    return STATUS_OK;
}

Status backup_finish_copy(Service *service, int file, Status status, const Lineage *expected, bool diverge)
{
    const Lineage *own = &service->lineage;
    Service copy = {.directory = service->directory};
    status = close_incoming(file, status);
    if (status == STATUS_OK) status = make_follower(&copy, expected);
    store_close(copy.store);
    if (status == STATUS_OK && own->id[0] && (diverge || own->role != ROLE_FOLLOWER || own->epoch != expected->epoch))
        status = keep_superseded(service);
    if (status == STATUS_OK) status = directory_replace(service->directory, INCOMING_FILE, COPY_FILE);
    directory_remove(service->directory, INCOMING_FILE);
    return status;
}

Status backup_install_copy(Service *service)
{
    if (!directory_has(service->directory, COPY_FILE)) return STATUS_OK;
    if (service->options.may_follow) return directory_replace(service->directory, COPY_FILE, WORLDS_FILE);
    directory_remove(service->directory, COPY_FILE);
    return STATUS_OK;
}

static Status compact(Service *service, const char *data_path, uint64_t *bytes_before, uint64_t *bytes_after)
{
    TRY(directory_open(data_path, false, &service->directory));
    TRY(open_offline(service, WORLDS_FILE));
    *bytes_before = store_file_bytes(service->store);
    TRY(check_room(service->directory, service->store));
    TRY(write_incoming(service, -1));
    store_close(service->store);
    TRY(open_offline(service, INCOMING_FILE));
    *bytes_after = store_file_bytes(service->store);
    return verify_checksums(service, &(Verification){0});
}

Status backup_compact(const char *data_path, uint64_t *bytes_before, uint64_t *bytes_after)
{
    Service service = offline_service();
    return close_offline(&service, put_in_place(&service, compact(&service, data_path, bytes_before, bytes_after)));
}
