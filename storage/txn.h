/* txn.h: transactions on a store.
 * Threads: any may begin one, which is then for one thread at a time. A write transaction stays on the thread that
 * began it, and waits for any other. */
#pragma once

#include "service/base/status.h"
#include "storage/schema.h"

typedef struct Store Store;
typedef struct Txn Txn;

/* A read transaction sees the store as it was when it began. While it lasts, freed pages cannot be reused. */
Status txn_begin_read(Store *store, Txn **txn);
Status txn_begin_write(Store *store, Txn **txn);
/* The status of `call`, which may use `txn`, made within a read transaction of its own. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WITH_READ(store, txn, call)                         \
    __extension__({                                         \
        Txn *txn;                                           \
        Status read_status = txn_begin_read((store), &txn); \
        if (read_status == STATUS_OK) read_status = (call); \
        txn_end(txn);                                       \
        read_status;                                        \
    })
// NOLINTEND(bugprone-macro-parentheses)
/* Moves a read transaction on to the store as it is now, if `allows` still does so after that. No cursor may be open.
 */
void txn_catch_up(Txn *txn, bool (*allows)(void *context), void *context);
/* Drops a transaction, and any writes in it. NULL is ignored. */
void txn_end(Txn *txn);
/* Ends a write transaction: durably if `status` is STATUS_OK, and else as txn_end(). Returns the final status. */
Status txn_commit(Txn *txn, Status status);
/* The bytes in pages that hold data. */
uint64_t txn_used_bytes(Txn *txn);
uint64_t txn_table_bytes(Txn *txn, Table table);
uint64_t txn_table_entries(Txn *txn, Table table);
