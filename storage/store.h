/* store.h: one LMDB file of ordered tables. docs/storage.md describes their contents.
 *
 * LMDB does not notice damage, so each value is stored behind a checksum of itself, its key and its table. A value
 * that fails it is STATUS_DAMAGED, and is never handed out.
 * Threads: any may begin a transaction, which is then for one thread at a time. A write transaction stays on the
 * thread that began it, and waits for any other. */
#pragma once

#include "service/base/status.h"
#include "storage/key.h"

enum { STORE_FORMAT = 1 };

/* The numbers seed the checksums, so new tables go at the end. */
typedef enum {
    TABLE_META,
    TABLE_WORLDS,
    TABLE_HEADS,
    TABLE_BLOCKS,
    TABLE_TEXTURES,
    TABLE_PICTURES,
    TABLE_VERSIONS,
    TABLE_EDITED_NODES,
    TABLE_LOG,
    TABLE_TICKS,
    TABLE_RECEIPTS,
    TABLE_GENERATED,
    TABLE_GENERATED_COUNTS,
    TABLE_JOURNAL,
    TABLE_COUNT
} Table;

extern const char *const table_names[TABLE_COUNT];

/* The keys of TABLE_META. */
enum { META_FORMAT, META_NEXT_WORLD, META_LINEAGE, META_POSITION };

typedef struct Store Store;
typedef struct Txn Txn;

typedef struct {
    const char *path;
    bool create;        /* if the file does not exist; an empty or cut-off file is always refused */
    uint64_t map_bytes; /* the most that the file can grow to; it takes address space, not memory or disk */
} StoreOptions;

Status store_open(const StoreOptions *options, Store **store);
/* No transaction may be open. NULL is ignored. */
void store_close(Store *store);
uint64_t store_file_bytes(Store *store);
/* Writes a consistent copy without the free pages, as fast as `descriptor` takes it. */
Status store_copy(Store *store, int descriptor);

/* A read transaction sees the store as it was when it began. While it lasts, freed pages cannot be reused. */
Status txn_begin_read(Store *store, Txn **txn);
Status txn_begin_write(Store *store, Txn **txn);
/* The status of `call`, which may use `txn`, made within a read transaction of its own. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WITH_READ(store, txn, call)                          \
    __extension__({                                          \
        Txn *txn;                                            \
        Status read_status = txn_begin_read((store), &txn);  \
        if (read_status == STATUS_OK) read_status = (call);  \
        txn_end(txn);                                        \
        read_status;                                         \
    })
// NOLINTEND(bugprone-macro-parentheses)
/* Drops a transaction, and any writes in it. NULL is ignored. */
void txn_end(Txn *txn);
/* Ends a write transaction: durably if `status` is STATUS_OK, and else as txn_end(). Returns the final status. */
Status txn_commit(Txn *txn, Status status);
/* The bytes in pages that hold data. */
uint64_t txn_used_bytes(Txn *txn);
uint64_t txn_table_bytes(Txn *txn, Table table);
uint64_t txn_table_entries(Txn *txn, Table table);

/* `value->data` is NULL if there is none. It lasts until the transaction ends or writes. */
Status txn_get(Txn *txn, Table table, const Key *key, Bytes *value);
Status txn_put(Txn *txn, Table table, Bytes key, Bytes value);
/* Succeeds if there is nothing to delete. */
Status txn_delete(Txn *txn, Table table, Bytes key);
Status txn_clear(Txn *txn, Table table);

/* Walks the entries whose keys start with a prefix. It must be closed before its transaction ends.
 * The moves return whether it stands on such an entry; a failure also ends the walk, and cursor_close() reports it. */
typedef struct {
    struct MDB_cursor *handle;
    Table table;
    Key prefix;
    Bytes key, stored;
    Status status;
} Cursor;

Cursor cursor_open(Txn *txn, Table table, const Key *prefix);
/* `status`, or if that is STATUS_OK, the cursor's own. */
Status cursor_close(Cursor *cursor, Status status);
/* To the first key at or after `key`. */
bool cursor_seek(Cursor *cursor, const Key *key);
/* To the last key at or before `key`. */
bool cursor_seek_back(Cursor *cursor, const Key *key);
bool cursor_next(Cursor *cursor);
bool cursor_previous(Cursor *cursor);
Status cursor_value(const Cursor *cursor, Bytes *value);

static inline bool cursor_first(Cursor *cursor)
{
    return cursor_seek(cursor, &cursor->prefix);
}

/* What follows the prefix in the current key. */
static inline Reader cursor_key_rest(const Cursor *cursor)
{
    return reader_over((Bytes){cursor->key.data + cursor->prefix.size, cursor->key.size - cursor->prefix.size});
}

/* The first integer after the prefix. */
static inline int64_t cursor_key_part(const Cursor *cursor)
{
    Reader rest = cursor_key_rest(cursor);
    return key_read(&rest);
}
