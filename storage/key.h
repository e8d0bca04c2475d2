/* key.h: keys built from integers, so that their bytes sort as the integers do. Threads: plain values.
 *
 * An integer from -120 to 119 is one byte, itself plus 128. Any other is a byte that gives its sign and length,
 * 0xf7 + n or 0x08 - n, then its n low bytes, highest first. No encoding is the start of another, so the first parts
 * of a key select a range. Short keys matter: they are a third of what a small commit costs on disk. */
#pragma once

#include "service/base/bytes.h"

enum { KEY_BYTES_MAX = 95 };

typedef struct {
    uint8_t size;
    uint8_t bytes[KEY_BYTES_MAX];
} Key;

Key key_of(const int64_t *parts, size_t count);
#define KEY(...) key_of((const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

void key_add(Key *key, int64_t part);
/* Raw bytes, as the last part. */
void key_add_bytes(Key *key, const void *bytes, size_t size);
Key key_from_bytes(Bytes bytes);
/* Reads one integer part. */
int64_t key_read(Reader *reader);

static inline Key key_with(const Key *prefix, int64_t part)
{
    Key key = *prefix;
    key_add(&key, part);
    return key;
}

static inline Bytes key_bytes(const Key *key)
{
    return (Bytes){key->bytes, key->size};
}
