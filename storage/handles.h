/* handles.h: LMDB's handles behind a Store and a Txn, and what its results mean. Private to this folder. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"
#include "storage/guard.h"
#include "storage/schema.h"

#include <lmdb.h>
#include <pthread.h>

typedef struct Store Store;
typedef struct Txn Txn;

/* LMDB's own two have the lowest handles. */
enum { TABLE_ABSENT = 0, CHECKSUM_FAILED = MDB_LAST_ERRCODE + 100 };

struct Store {
    MDB_env *environment;
    int descriptor;
    bool proves;
    void (*on_failure)(void);
    pthread_mutex_t write_lock; /* LMDB's own stays taken once the store is stuck */
    MDB_dbi tables[TABLE_COUNT];
    _Atomic bool has_damaged_pages, has_failed;
    _Atomic bool is_unsound; /* a walk found a damaged page, which is surer than LMDB's word */
    _Atomic bool is_stuck;   /* a write was abandoned half way, and LMDB cannot even drop it */
};

struct Txn {
    Store *store;
    MDB_txn *handle;
    bool writes;
};

/* The arguments and results of one guarded call of LMDB. */
typedef struct {
    Txn *txn;
    Table table;
    MDB_cursor *cursor;
    MDB_val key, value;
    unsigned how;
    bool checks;
    Bytes payload;
} Call;

static inline MDB_val val_of(Bytes bytes)
{
    return (MDB_val){bytes.size, (void *)bytes.data};
}

static inline Bytes bytes_of(MDB_val val)
{
    return (Bytes){val.mv_data, val.mv_size};
}

static inline MDB_dbi handle_of(const Call *call)
{
    return call->txn->store->tables[call->table];
}

Status handles_check(Store *store, int code);
Status handles_check_writable(const Store *store);
/* Makes a guarded call that changes pages. */
Status handles_write(int (*change)(void *call), Call *call);
uint64_t handles_file_bytes(const Store *store);
