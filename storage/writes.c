#include "storage/writes.h"

/* Each entry is its table, its key's size, the key, and a varint: 0 to delete, or the value's size plus 1. */
static void put_head(Writes *writes, Table table, Bytes key, uint64_t size_field)
{
    buffer_put_u8(&writes->entries, (uint8_t)table);
    buffer_put_varint(&writes->entries, key.size);
    buffer_put(&writes->entries, key.data, key.size);
    buffer_put_varint(&writes->entries, size_field);
}

void writes_put(Writes *writes, Table table, const Key *key, Bytes value)
{
    put_head(writes, table, key_bytes(key), value.size + 1);
    buffer_put(&writes->entries, value.data, value.size);
}

void writes_put_number(Writes *writes, Table table, const Key *key, uint64_t number)
{
    uint8_t room[16];
    Buffer value = {room, 0, sizeof room};
    buffer_put_varint(&value, number);
    writes_put(writes, table, key, buffer_bytes(&value));
}

void writes_delete(Writes *writes, Table table, Bytes key)
{
    put_head(writes, table, key, 0);
}

void writes_need_format(Writes *writes, int format)
{
    const Key key = KEY(META_FORMAT);
    writes_put(writes, TABLE_META, &key, (Bytes){&(uint8_t){(uint8_t)format}, 1});
}

void writes_free(Writes *writes)
{
    buffer_free(&writes->entries);
    buffer_free(&writes->scratch);
}

bool writes_next(Reader *reader, Write *write)
{
    if (reader_left(reader) == 0) return false;
    write->table = (Table)reader_u8(reader);
    write->key.size = reader_varint(reader);
    write->key.data = reader_take(reader, write->key.size);
    uint64_t size_field = reader_varint(reader);
    write->deletes = size_field == 0;
    write->value.size = size_field ? size_field - 1 : 0;
    write->value.data = reader_take(reader, write->value.size);
    reader->failed |= write->table >= TABLE_COUNT;
    return !reader->failed;
}

int writes_format(Bytes entries)
{
    int format = FORMAT_FIRST;
    Reader reader = reader_over(entries);
    for (Write write; writes_next(&reader, &write);) {
        const int needed = row_format(write.table, write.key, write.value);
        if (needed > format) format = needed;
    }
    return format;
}

Status writes_apply(const Writes *writes, Txn *txn)
{
    Reader reader = reader_over(buffer_bytes(&writes->entries));
    for (Write write; writes_next(&reader, &write);)
        TRY(write.deletes ? txn_delete(txn, write.table, write.key)
                          : txn_put(txn, write.table, write.key, write.value));
    return STATUS_OK;
}

Status txn_get_number(Txn *txn, Table table, const Key *key, int64_t *number)
{
    Bytes value;
    TRY(txn_get(txn, table, key, &value));
    Reader reader = reader_over(value);
    if (value.data) *number = (int64_t)reader_varint(&reader);
    return STATUS_OK;
}
