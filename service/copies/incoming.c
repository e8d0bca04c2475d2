#include "service/copies/incoming.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

enum { SPARE_BYTES = 16 << 20, COPY_BYTES = 1 << 20 };

Status incoming_check_room(const Directory *directory, Store *store)
{
    Txn *txn;
    TRY(txn_begin_read(store, &txn));
    const uint64_t needed = LESSER(txn_used_bytes(txn), store_file_bytes(store)) + SPARE_BYTES,
                   room = directory_free_bytes(directory);
    txn_end(txn);
    if (room >= needed) return STATUS_OK;
    return FAIL(STATUS_DISK_FULL, "the copy needs %" PRIu64 " MiB in the data directory, and %" PRIu64 " are free",
                needed >> 20, room >> 20);
}

Status incoming_open(const Directory *directory, int *file)
{
    directory_remove(directory, INCOMING_FILE);
    *file = open(directory_path(directory, INCOMING_FILE).text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return *file < 0 ? directory_failure("write to the data directory") : STATUS_OK;
}

Status incoming_close(int file, Status status)
{
    if (status == STATUS_OK && fsync(file) != 0) status = directory_failure("write to the data directory");
    close(file);
    return status;
}

static Status pour(int source, int target)
{
    uint8_t *piece = memory_alloc(COPY_BYTES);
    Status status = STATUS_OK;
    for (ssize_t size; status == STATUS_OK && (size = read(source, piece, COPY_BYTES)) != 0;) {
        if (size < 0) status = directory_failure("read the backup");
        for (ssize_t done = 0, written = 0; status == STATUS_OK && done < size; done += written)
            if ((written = write(target, piece + done, (size_t)(size - done))) < 0)
                status = directory_failure("write to the data directory");
    }
    free(piece);
    return status;
}

Status incoming_pour(const Directory *directory, int source)
{
    int file;
    TRY(incoming_open(directory, &file));
    return incoming_close(file, pour(source, file));
}

Status incoming_take_role(Store *store, const Lineage *lineage, Writes *writes)
{
    lineage_put(writes, lineage);
    Txn *txn;
    Status status = txn_begin_write(store, &txn);
    if (status == STATUS_OK) {
        status = txn_clear(txn, TABLE_JOURNAL);
        status = txn_commit(txn, status == STATUS_OK ? writes_apply(writes, txn) : status);
    }
    writes_free(writes);
    return status;
}

Status incoming_begin_epoch(Registry *registry, Lineage lineage)
{
    if (!lineage.id[0]) lineage = lineage_create();
    lineage.epoch = lineage_epoch_after(lineage.epoch);
    lineage.role = ROLE_PRIMARY;
    Writes writes = {0};
    lineage_put_new_ids(&writes, registry);
    return incoming_take_role(registry_home(registry)->database->store, &lineage, &writes);
}

Status incoming_put_in_place(const Directory *directory, const char *name, Status status)
{
    if (status == STATUS_OK) status = directory_replace(directory, INCOMING_FILE, name);
    directory_remove(directory, INCOMING_FILE);
    return status;
}
