#include "storage/checksum.h"

#include "service/base/hash.h"

#include <stdio.h>

uint32_t checksum_of(Table table, Bytes key, Bytes value)
{
    return (uint32_t)hash_bytes(value.data, value.size, 0) ^ (uint32_t)hash_bytes(key.data, key.size, table + 1u);
}

Status checksum_check(Table table, Bytes key, Bytes stored, Bytes *value)
{
    Reader reader = reader_over(stored);
    uint32_t expected = reader_u32(&reader);
    *value = reader_rest(&reader);
    if (!reader.failed && checksum_of(table, key, *value) == expected) return STATUS_OK;

    char digits[KEY_BYTES_MAX * 2 + 1] = "";
    for (size_t i = 0; i < key.size && i < KEY_BYTES_MAX; i++) snprintf(digits + 2 * i, 3, "%02x", key.data[i]);
    *value = (Bytes){0};
    return FAIL(STATUS_DAMAGED, "the stored value at key %s of table %s fails its checksum", digits,
                table_schemas[table].name);
}
