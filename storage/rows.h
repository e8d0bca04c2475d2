/* rows.h: reading and writing rows in a transaction.
 *
 * Damage is STATUS_DAMAGED, and never a wrong answer or a crash. A row must pass its checksum; and that there is none
 * at a key is proved by the two rows on either side of it. Only pages.h can see rows that a damaged page hides.
 * Threads: the transaction's. */
#pragma once

#include "storage/txn.h"

/* The file's format, or 0 if it has none. A put raises it as far as its row needs. */
Status txn_get_format(Txn *txn, int *format);
Status txn_raise_format(Txn *txn, int format);

/* `value->data` is NULL if there is none. It lasts until the transaction ends or writes. */
Status txn_get(Txn *txn, Table table, const Key *key, Bytes *value);
Status txn_put(Txn *txn, Table table, Bytes key, Bytes value);
/* The same, but packed tight if the keys come in order. */
Status txn_append(Txn *txn, Table table, Bytes key, Bytes value);
/* Succeeds if there is nothing to delete. */
Status txn_delete(Txn *txn, Table table, Bytes key);
Status txn_clear(Txn *txn, Table table);

/* Walks the entries whose keys start with a prefix. It must be closed before its transaction ends.
 * The moves return whether it stands on such an entry; a failure also ends the walk, and cursor_close() reports it. */
typedef struct {
    Txn *txn;
    struct MDB_cursor *handle;
    bool proves;
    Table table;
    Key prefix;
    Bytes key, stored;
    Status status;
} Cursor;

Cursor cursor_open(Txn *txn, Table table, const Key *prefix);
/* For deleting: it passes damaged rows, and may miss sound ones. */
Cursor cursor_open_trusting(Txn *txn, Table table, const Key *prefix);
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
