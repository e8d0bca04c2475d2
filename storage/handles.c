#include "storage/handles.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/stat.h>

Status handles_check(Store *store, int code)
{
    switch (code) {
    case MDB_SUCCESS: return STATUS_OK;
    case CHECKSUM_FAILED: return STATUS_DAMAGED;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
    case MDB_MAP_FULL:
        return FAIL(STATUS_DISK_FULL, "there is no room to store this (%s); free some space or delete a world",
                    mdb_strerror(code));
    case EIO: return FAIL(STATUS_INTERNAL, "the disk is failing (%s); see the system's log", strerror(code));
    case MDB_READERS_FULL: return FAIL(STATUS_BUSY, "too many reads are in progress; try again shortly");
    case MDB_PANIC:
        if (!atomic_exchange(&store->has_failed, true) && store->on_failure) store->on_failure();
        return handles_check_writable(store);
    case GUARD_FAULT:
    case MDB_BAD_TXN:
    case MDB_CORRUPTED:
    case MDB_CURSOR_FULL:
    case MDB_PAGE_FULL:
    case MDB_INVALID:
    case MDB_PAGE_NOTFOUND:
    case MDB_VERSION_MISMATCH:
    case MDB_INCOMPATIBLE:
        store->has_damaged_pages = true;
        return FAIL(STATUS_DAMAGED, "a page of the database is damaged (%s)",
                    code == GUARD_FAULT ? "following it leads nowhere" : mdb_strerror(code));
    default: return FAIL(STATUS_INTERNAL, "the database failed: %s", mdb_strerror(code));
    }
}

Status handles_check_writable(const Store *store)
{
    if (store->has_failed)
        return FAIL(STATUS_BUSY, "the disk failed a write, and the database is being opened again; try again shortly");
    /* LMDB would free and reuse whatever pages a damaged one names, and so write over sound worlds. */
    if (store->is_stuck || store->is_unsound)
        return FAIL(STATUS_DAMAGED, "a page of the database is damaged, and a write could spread that, so none are "
                                    "made; stop the daemon and run voxeld salvage");
    return STATUS_OK;
}

Status handles_write(int (*change)(void *call), Call *call)
{
    Store *store = call->txn->store;
    if (store->is_stuck) return handles_check_writable(store);
    const int code = guard_call(change, call);
    if (code == GUARD_FAULT) store->is_stuck = true;
    return handles_check(store, code);
}

uint64_t handles_file_bytes(const Store *store)
{
    struct stat file;
    return fstat(store->descriptor, &file) == 0 ? (uint64_t)file.st_size : 0;
}
