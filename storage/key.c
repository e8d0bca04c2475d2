#include "storage/key.h"

#include <assert.h>

enum { SHORT_LEAST = -120, SHORT_MOST = 119, SHORT_BIAS = 128, POSITIVE_BASE = 0xf7, NEGATIVE_BASE = 0x08 };

void key_add(Key *key, int64_t part)
{
    assert(key->size + 9 <= KEY_BYTES_MAX);
    if (part >= SHORT_LEAST && part <= SHORT_MOST) {
        key->bytes[key->size++] = (uint8_t)(part + SHORT_BIAS);
        return;
    }
    int length = 8 - __builtin_clzll((uint64_t)(part < 0 ? ~part : part)) / 8;
    key->bytes[key->size++] = (uint8_t)(part < 0 ? NEGATIVE_BASE - length : POSITIVE_BASE + length);
    while (length--) key->bytes[key->size++] = (uint8_t)((uint64_t)part >> 8 * length);
}

Key key_of(const int64_t *parts, size_t count)
{
    Key key;
    key.size = 0;
    for (size_t i = 0; i < count; i++) key_add(&key, parts[i]);
    return key;
}

void key_add_bytes(Key *key, const void *bytes, size_t size)
{
    assert(key->size + size <= KEY_BYTES_MAX);
    memcpy(key->bytes + key->size, bytes, size);
    key->size = (uint8_t)(key->size + size);
}

Key key_from_bytes(Bytes bytes)
{
    Key key = {0};
    key_add_bytes(&key, bytes.data, bytes.size < KEY_BYTES_MAX ? bytes.size : KEY_BYTES_MAX);
    return key;
}

int64_t key_read(Reader *reader)
{
    int first = reader_u8(reader);
    if (first >= NEGATIVE_BASE && first <= POSITIVE_BASE) return first - SHORT_BIAS;
    bool negative = first < NEGATIVE_BASE;
    uint64_t part = negative ? UINT64_MAX : 0;
    for (int length = negative ? NEGATIVE_BASE - first : first - POSITIVE_BASE; length; length--)
        part = part << 8 | reader_u8(reader);
    return (int64_t)part;
}
