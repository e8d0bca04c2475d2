#include "storage/txn.h"

#include "service/base/memory.h"
#include "storage/handles.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

static Status begin(Store *store, bool writes, Txn **txn)
{
    MDB_txn *handle = NULL;
    if (writes) pthread_mutex_lock(&store->write_lock);
    Status status = writes ? handles_check_writable(store) : STATUS_OK;
    if (status == STATUS_OK)
        status = handles_check(store, mdb_txn_begin(store->environment, NULL, writes ? 0 : MDB_RDONLY, &handle));
    if (writes && status != STATUS_OK) pthread_mutex_unlock(&store->write_lock);
    *txn = status == STATUS_OK ? memory_copy(&(Txn){store, handle, writes}, sizeof **txn) : NULL;
    return status;
}

static void forget(Txn *txn)
{
    if (txn->writes) pthread_mutex_unlock(&txn->store->write_lock);
    free(txn);
}

Status txn_begin_read(Store *store, Txn **txn)
{
    return begin(store, false, txn);
}

Status txn_begin_write(Store *store, Txn **txn)
{
    return begin(store, true, txn);
}

void txn_catch_up(Txn *txn, bool (*allows)(void *context), void *context)
{
    MDB_txn *newer;
    if (mdb_txn_begin(txn->store->environment, NULL, MDB_RDONLY, &newer) != MDB_SUCCESS) return;
    const bool moves_on = allows(context);
    mdb_txn_abort(moves_on ? txn->handle : newer);
    if (moves_on) txn->handle = newer;
}

void txn_end(Txn *txn)
{
    if (!txn) return;
    if (!(txn->writes && txn->store->is_stuck)) mdb_txn_abort(txn->handle);
    forget(txn);
}

/* LMDB reports a short write as EIO, and a file that runs out of room in the middle of one causes just that. */
static bool has_no_room(Store *store)
{
    enum { PROBE_BYTES = 64 << 10 };
    const uint64_t size = handles_file_bytes(store);
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size + PROBE_BYTES > limit.rlim_cur) return true;
    if (fallocate(store->descriptor, FALLOC_FL_KEEP_SIZE, (off_t)size, PROBE_BYTES) == 0) return false;
    struct statvfs disk;
    return errno == ENOSPC || errno == EDQUOT ||
           (fstatvfs(store->descriptor, &disk) == 0 && disk.f_bavail * disk.f_frsize < PROBE_BYTES);
}

static int call_commit(void *context)
{
    const Call *call = context;
    const int code = mdb_txn_commit(call->txn->handle);
    return code == EIO && has_no_room(call->txn->store) ? ENOSPC : code;
}

Status txn_commit(Txn *txn, Status status)
{
    if (status != STATUS_OK) {
        txn_end(txn);
        return status;
    }
    Store *store = txn->store;
    Failure failure;
    failure_capture(&failure, handles_write(call_commit, &(Call){.txn = txn}));
    forget(txn);
    /* If it was the header that could not be written, LMDB refuses everything from now on. This finds out. */
    if (failure.status != STATUS_OK) WITH_READ(store, probe, STATUS_OK);
    return failure_raise(&failure);
}

static int call_stat(void *context)
{
    const Call *call = context;
    return handle_of(call) == TABLE_ABSENT ? MDB_NOTFOUND
                                           : mdb_stat(call->txn->handle, handle_of(call), call->value.mv_data);
}

static MDB_stat stat_of(Txn *txn, Table table)
{
    MDB_stat stat;
    return guard_call(call_stat, &(Call){txn, table, .value.mv_data = &stat}) == MDB_SUCCESS ? stat : (MDB_stat){0};
}

uint64_t txn_table_bytes(Txn *txn, Table table)
{
    const MDB_stat stat = stat_of(txn, table);
    return (uint64_t)(stat.ms_branch_pages + stat.ms_leaf_pages + stat.ms_overflow_pages) * stat.ms_psize;
}

uint64_t txn_used_bytes(Txn *txn)
{
    uint64_t bytes = 0;
    for (Table table = 0; table < TABLE_COUNT; table++) bytes += txn_table_bytes(txn, table);
    return bytes;
}

uint64_t txn_table_entries(Txn *txn, Table table)
{
    return stat_of(txn, table).ms_entries;
}
