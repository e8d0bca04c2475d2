#include "service/database/named_rows.h"

#include "service/base/memory.h"
#include "service/base/text.h"
#include "service/values/limits.h"

static Status named_key(const NamedRows *rows, int64_t world_key, const char *name, Key *key)
{
    if (!*name || strlen(name) > LIMIT_NAME_BYTES || !text_is_printable(name))
        return FAIL(STATUS_INVALID, "a %s's name must be printable text of 1 to %d bytes", rows->noun,
                    LIMIT_NAME_BYTES);
    char lowered[LIMIT_NAME_BYTES + 1];
    text_copy_lower(lowered, sizeof lowered, name);
    *key = KEY(world_key);
    key_add_bytes(key, lowered, strlen(lowered));
    return STATUS_OK;
}

Status named_find(const NamedRows *rows, Txn *txn, int64_t world_key, const char *name, Bytes *value)
{
    Key key;
    TRY(named_key(rows, world_key, name, &key));
    TRY(txn_get(txn, rows->table, &key, value));
    if (value->data) return STATUS_OK;
    return FAIL(STATUS_NOT_FOUND, "this world has no %s named \"%s\"; GET its /%ss for the list", rows->noun, name,
                rows->noun);
}

Status named_list(const NamedRows *rows, Txn *txn, int64_t world_key, const char *after, size_t limit, Bytes **values,
                  size_t *count)
{
    const Key prefix = KEY(world_key);
    Key from = prefix;
    if (after) TRY(named_key(rows, world_key, after, &from));
    key_add_bytes(&from, "", 1);
    Cursor cursor = cursor_open(txn, rows->table, &prefix);
    Status status = STATUS_OK;
    for (bool more = cursor_seek(&cursor, &from); more && *count < limit && status == STATUS_OK;
         more = cursor_next(&cursor))
        status = cursor_value(&cursor, ARRAY_PUSH(*values, *count));
    return cursor_close(&cursor, status);
}

/* The count stands under the world's key alone, so that adding a row need not walk the others. */
static Status change_count(const NamedRows *rows, Txn *txn, int64_t world_key, int change, Writes *writes)
{
    const Key key = KEY(world_key);
    int64_t count = 0;
    TRY(txn_get_number(txn, rows->table, &key, &count));
    if (count + change > (int64_t)rows->most)
        return FAIL(STATUS_TOO_LARGE, "a world holds at most %zu %ss; delete one", rows->most, rows->noun);
    writes_put_number(writes, rows->table, &key, (uint64_t)GREATER(count + change, 0));
    return STATUS_OK;
}

Status named_put(const NamedRows *rows, Txn *txn, int64_t world_key, const char *name, Bytes value, Writes *writes)
{
    Key key;
    Bytes former;
    TRY(named_key(rows, world_key, name, &key));
    TRY(txn_get(txn, rows->table, &key, &former));
    if (!former.data) TRY(change_count(rows, txn, world_key, 1, writes));
    writes_put(writes, rows->table, &key, value);
    return STATUS_OK;
}

Status named_delete(const NamedRows *rows, Txn *txn, int64_t world_key, const char *name, Writes *writes)
{
    Key key;
    TRY(named_key(rows, world_key, name, &key));
    TRY(named_find(rows, txn, world_key, name, &(Bytes){0}));
    writes_delete(writes, rows->table, key_bytes(&key));
    return change_count(rows, txn, world_key, -1, writes);
}
