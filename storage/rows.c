#include "storage/rows.h"

#include "storage/checksum.h"
#include "storage/handles.h"

static int call_put(void *context)
{
    Call *call = context;
    const Bytes value = call->payload;
    const uint32_t sum = checksum_of(call->table, bytes_of(call->key), value);
    MDB_val key = call->key, stored = {CHECKSUM_BYTES + value.size, NULL};
    int code = mdb_put(call->txn->handle, handle_of(call), &key, &stored, MDB_RESERVE | call->how);
    if (code == MDB_KEYEXIST) {
        stored.mv_size = CHECKSUM_BYTES + value.size;
        code = mdb_put(call->txn->handle, handle_of(call), &call->key, &stored, MDB_RESERVE);
    }
    if (code != MDB_SUCCESS) return code;
    memcpy(stored.mv_data, &sum, CHECKSUM_BYTES);
    if (value.size) memcpy((uint8_t *)stored.mv_data + CHECKSUM_BYTES, value.data, value.size);
    return MDB_SUCCESS;
}

Status txn_raise_format(Txn *txn, int format)
{
    const Key key = KEY(META_FORMAT);
    int stored;
    TRY(txn_get_format(txn, &stored));
    if (stored >= format) return STATUS_OK;
    return handles_write(call_put, &(Call){txn, TABLE_META, .key = val_of(key_bytes(&key)),
                                           .payload = {&(uint8_t){(uint8_t)format}, 1}});
}

static Status put(Txn *txn, Table table, Bytes key, Bytes value, unsigned how)
{
    const int format = row_format(table, key, value);
    if (txn->store->tables[table] == TABLE_ABSENT ||
        (format > FORMAT_FIRST && txn->store->tables[TABLE_COUNT - 1] == TABLE_ABSENT))
        return FAIL(STATUS_DISK_FULL, "there was no room to add this version's tables; free some space and restart");
    if (format > FORMAT_FIRST) TRY(txn_raise_format(txn, format));
    if (row_is_format(table, key)) return STATUS_OK;
    return handles_write(call_put, &(Call){txn, table, .key = val_of(key), .how = how, .payload = value});
}

Status txn_put(Txn *txn, Table table, Bytes key, Bytes value)
{
    return put(txn, table, key, value, 0);
}

Status txn_append(Txn *txn, Table table, Bytes key, Bytes value)
{
    return put(txn, table, key, value, MDB_APPEND);
}

/* Without a key, every row. */
static int call_delete(void *context)
{
    Call *call = context;
    if (handle_of(call) == TABLE_ABSENT) return MDB_SUCCESS;
    if (!call->key.mv_data) return mdb_drop(call->txn->handle, handle_of(call), 0);
    const int code = mdb_del(call->txn->handle, handle_of(call), &call->key, NULL);
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

Status txn_delete(Txn *txn, Table table, Bytes key)
{
    return handles_write(call_delete, &(Call){txn, table, .key = val_of(key)});
}

Status txn_clear(Txn *txn, Table table)
{
    return handles_write(call_delete, &(Call){txn, .table = table});
}

static int call_open_cursor(void *context)
{
    Call *call = context;
    return handle_of(call) == TABLE_ABSENT ? MDB_SUCCESS
                                           : mdb_cursor_open(call->txn->handle, handle_of(call), &call->cursor);
}

Cursor cursor_open(Txn *txn, Table table, const Key *prefix)
{
    Call call = {txn, .table = table};
    const Status status = handles_check(txn->store, guard_call(call_open_cursor, &call));
    return (Cursor){txn, call.cursor, txn->store->proves, table, *prefix, .status = status};
}

Cursor cursor_open_trusting(Txn *txn, Table table, const Key *prefix)
{
    Cursor cursor = cursor_open(txn, table, prefix);
    cursor.proves = false;
    return cursor;
}

Status cursor_close(Cursor *cursor, Status status)
{
    if (cursor->handle && !(cursor->txn->writes && cursor->txn->store->is_stuck)) mdb_cursor_close(cursor->handle);
    cursor->handle = NULL;
    return status != STATUS_OK ? status : cursor->status;
}

static int call_check(void *context)
{
    Call *call = context;
    return checksum_check(call->table, bytes_of(call->key), bytes_of(call->value), &call->payload) == STATUS_OK
               ? MDB_SUCCESS
               : CHECKSUM_FAILED;
}

/* Whoever gets the key or the value reads it unguarded, so here all that is handed out is read once. */
static int call_move(void *context)
{
    Call *call = context;
    const int code = mdb_cursor_get(call->cursor, &call->key, &call->value, (MDB_cursor_op)call->how);
    if (code != MDB_SUCCESS) return code;
    if (call->key.mv_size == 0 || call->key.mv_size > KEY_BYTES_MAX) return MDB_CORRUPTED;
    (void)((volatile const uint8_t *)call->key.mv_data)[call->key.mv_size - 1];
    return call->checks ? call_check(call) : MDB_SUCCESS;
}

/* Whether there is an entry at all, under the prefix or not. */
static bool move(Cursor *cursor, const Key *key, MDB_cursor_op how)
{
    if (cursor->status != STATUS_OK || !cursor->handle) return false;
    Call call = {cursor->txn, cursor->table,           cursor->handle, key ? val_of(key_bytes(key)) : (MDB_val){0},
                 .how = how,  .checks = cursor->proves};
    const int code = guard_call(call_move, &call);
    if (code != MDB_NOTFOUND) cursor->status = handles_check(cursor->txn->store, code);
    if (code != MDB_SUCCESS) return false;
    cursor->key = bytes_of(call.key);
    cursor->stored = bytes_of(call.value);
    return true;
}

/* Rows that are sound, and yet not where they belong, were reached through a damaged page. */
static bool in_order(Cursor *cursor, bool holds)
{
    if (holds) return true;
    cursor->txn->store->has_damaged_pages = true;
    cursor->status = FAIL(STATUS_DAMAGED, "a page of the table %s is damaged: its keys are out of order",
                          table_schemas[cursor->table].name);
    return false;
}

static bool is_under_prefix(const Cursor *cursor)
{
    return cursor->key.size >= cursor->prefix.size &&
           memcmp(cursor->key.data, cursor->prefix.bytes, cursor->prefix.size) == 0;
}

typedef enum { LANDED_PAST_ALL, LANDED_AFTER, LANDED_ON } Landing;

static Landing land(Cursor *cursor, const Key *key)
{
    if (!move(cursor, key, key->size ? MDB_SET_RANGE : MDB_FIRST)) return LANDED_PAST_ALL;
    const int order = bytes_compare(cursor->key, key_bytes(key));
    return !in_order(cursor, order >= 0) ? LANDED_PAST_ALL : order ? LANDED_AFTER : LANDED_ON;
}

static bool step_before(Cursor *cursor, const Key *key, Landing landing)
{
    return move(cursor, NULL, landing == LANDED_PAST_ALL ? MDB_LAST : MDB_PREV) &&
           in_order(cursor, bytes_compare(cursor->key, key_bytes(key)) < 0);
}

bool cursor_seek(Cursor *cursor, const Key *key)
{
    const Landing landing = land(cursor, key);
    if (landing != LANDED_ON && cursor->proves && key->size) {
        const bool has_stepped = step_before(cursor, key, landing);
        if (landing == LANDED_AFTER && !move(cursor, NULL, has_stepped ? MDB_NEXT : MDB_FIRST)) return false;
    }
    return landing != LANDED_PAST_ALL && is_under_prefix(cursor);
}

bool cursor_seek_back(Cursor *cursor, const Key *key)
{
    const Landing landing = land(cursor, key);
    return (landing == LANDED_ON || step_before(cursor, key, landing)) && is_under_prefix(cursor);
}

static bool step(Cursor *cursor, MDB_cursor_op how, int direction)
{
    const Bytes before = cursor->key;
    return move(cursor, NULL, how) && in_order(cursor, bytes_compare(cursor->key, before) * direction > 0) &&
           is_under_prefix(cursor);
}

bool cursor_next(Cursor *cursor)
{
    return step(cursor, MDB_NEXT, 1);
}

bool cursor_previous(Cursor *cursor)
{
    return step(cursor, MDB_PREV, -1);
}

Status cursor_value(const Cursor *cursor, Bytes *value)
{
    *value = (Bytes){cursor->stored.data + CHECKSUM_BYTES, cursor->stored.size - CHECKSUM_BYTES};
    if (cursor->proves) return STATUS_OK;
    Call call = {cursor->txn, cursor->table, .key = val_of(cursor->key), .value = val_of(cursor->stored)};
    const Status status = handles_check(cursor->txn->store, guard_call(call_check, &call));
    *value = call.payload;
    return status;
}

Status txn_get(Txn *txn, Table table, const Key *key, Bytes *value)
{
    Cursor cursor = cursor_open(txn, table, &(Key){0});
    const Landing landing = land(&cursor, key);
    *value = (Bytes){0};
    if (landing != LANDED_ON && cursor.proves) step_before(&cursor, key, landing);
    return cursor_close(&cursor, landing == LANDED_ON ? cursor_value(&cursor, value) : STATUS_OK);
}

Status txn_get_format(Txn *txn, int *format)
{
    const Key key = KEY(META_FORMAT);
    Bytes value;
    TRY(txn_get(txn, TABLE_META, &key, &value));
    *format = value.size ? value.data[0] : 0;
    return STATUS_OK;
}
