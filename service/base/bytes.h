/* bytes.h: writing and reading little-endian binary data. Threads: one at a time for each Buffer or Reader. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "cells and quads are stored as they lie in memory");

/* Bytes that someone else owns. */
typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

/* Without its zero; none for NULL. */
static inline Bytes bytes_of_text(const char *text)
{
    return (Bytes){(const uint8_t *)text, text ? strlen(text) : 0};
}

/* As memcmp(), with the shorter first where one begins the other. */
static inline int bytes_compare(Bytes a, Bytes b)
{
    const int order = a.size && b.size ? memcmp(a.data, b.data, a.size < b.size ? a.size : b.size) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Grows as needed. `{0}` is an empty one; its owner calls buffer_free(). */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
} Buffer;

void buffer_free(Buffer *buffer);
void buffer_grow(Buffer *buffer, size_t extra);
void buffer_put_text(Buffer *buffer, const char *text);
void buffer_put_decimal(Buffer *buffer, int64_t value);
void buffer_printf(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Unsigned LEB128. */
void buffer_put_varint(Buffer *buffer, uint64_t value);
/* Zigzag, then LEB128. */
void buffer_put_signed(Buffer *buffer, int64_t value);
/* A varint of the length plus one, then the bytes; 0 for NULL. */
void buffer_put_string(Buffer *buffer, const char *text);

/* Room for `extra` more bytes. Write them, then add what you wrote to `size`. */
static inline uint8_t *buffer_reserve(Buffer *buffer, size_t extra)
{
    if (!buffer->data || buffer->capacity - buffer->size < extra) buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

static inline void buffer_put(Buffer *buffer, const void *data, size_t size)
{
    if (size == 0) return;
    memcpy(buffer_reserve(buffer, size), data, size);
    buffer->size += size;
}

static inline void buffer_put_u8(Buffer *buffer, uint8_t value)
{
    buffer_put(buffer, &value, sizeof value);
}

static inline void buffer_put_u16(Buffer *buffer, uint16_t value)
{
    buffer_put(buffer, &value, sizeof value);
}

static inline void buffer_put_u32(Buffer *buffer, uint32_t value)
{
    buffer_put(buffer, &value, sizeof value);
}

static inline void buffer_put_u64(Buffer *buffer, uint64_t value)
{
    buffer_put(buffer, &value, sizeof value);
}

static inline void buffer_put_double(Buffer *buffer, double value)
{
    buffer_put(buffer, &value, sizeof value);
}

static inline Bytes buffer_bytes(const Buffer *buffer)
{
    return (Bytes){buffer->data, buffer->size};
}

/* A read past the end gives zeros and sets `failed` for good, so a decoder checks once, after a group of reads. */
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} Reader;

static inline Reader reader_over(Bytes bytes)
{
    return (Reader){bytes.data, bytes.size ? bytes.data + bytes.size : bytes.data, false};
}

static inline size_t reader_left(const Reader *reader)
{
    return (size_t)(reader->end - reader->at);
}

/* The next `size` bytes, or NULL if there are fewer. */
static inline const uint8_t *reader_take(Reader *reader, size_t size)
{
    if (reader->failed || reader_left(reader) < size) {
        reader->failed = true;
        reader->at = reader->end;
        return NULL;
    }
    reader->at += size;
    return reader->at - size;
}

static inline void reader_copy(Reader *reader, void *destination, size_t size)
{
    const uint8_t *source = reader_take(reader, size);
    if (source)
        memcpy(destination, source, size);
    else
        memset(destination, 0, size);
}

static inline Bytes reader_rest(const Reader *reader)
{
    return (Bytes){reader->at, reader_left(reader)};
}

#define READER_DEFINE(name, Type)                  \
    static inline Type name(Reader *reader)        \
    {                                              \
        Type value;                                \
        reader_copy(reader, &value, sizeof value); \
        return value;                              \
    }
READER_DEFINE(reader_u8, uint8_t)
READER_DEFINE(reader_u16, uint16_t)
READER_DEFINE(reader_u32, uint32_t)
READER_DEFINE(reader_u64, uint64_t)
READER_DEFINE(reader_double, double)
#undef READER_DEFINE

uint64_t reader_long_varint(Reader *reader);

static inline uint64_t reader_varint(Reader *reader)
{
    return reader->at != reader->end && *reader->at < 0x80 ? *reader->at++ : reader_long_varint(reader);
}

int64_t reader_signed(Reader *reader);
/* What buffer_put_string() wrote, as a new allocation that the caller frees; NULL for NULL or on failure. */
char *reader_string(Reader *reader);
/* The same into `destination`, with "" for NULL. Fails if it does not fit. */
void reader_string_into(Reader *reader, char *destination, size_t capacity);
