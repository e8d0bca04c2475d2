#include "service/base/bytes.h"

#include "service/base/memory.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}

void buffer_grow(Buffer *buffer, size_t extra)
{
    buffer->capacity = GREATER(GREATER(buffer->capacity * 2, (size_t)128), buffer->size + extra);
    buffer->data = memory_resize(buffer->data, buffer->capacity);
}

void buffer_put_text(Buffer *buffer, const char *text)
{
    buffer_put(buffer, text, strlen(text));
}

void buffer_put_decimal(Buffer *buffer, int64_t value)
{
    char digits[20];
    char *first = digits + sizeof digits;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        *--first = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
    if (value < 0) *--first = '-';
    buffer_put(buffer, first, (size_t)(digits + sizeof digits - first));
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    for (size_t room = 128;;) {
        va_list arguments;
        va_start(arguments, format);
        size_t length = (size_t)vsnprintf((char *)buffer_reserve(buffer, room), room, format, arguments);
        va_end(arguments);
        if (length < room) {
            buffer->size += length;
            return;
        }
        room = length + 1;
    }
}

void buffer_put_varint(Buffer *buffer, uint64_t value)
{
    uint8_t *at = buffer_reserve(buffer, 10);
    for (; value >= 0x80; value >>= 7) *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    buffer->size = (size_t)(at - buffer->data);
}

void buffer_put_signed(Buffer *buffer, int64_t value)
{
    buffer_put_varint(buffer, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

void buffer_put_string(Buffer *buffer, const char *text)
{
    buffer_put_varint(buffer, text ? strlen(text) + 1 : 0);
    if (text) buffer_put_text(buffer, text);
}

uint64_t reader_long_varint(Reader *reader)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && reader->at != reader->end; shift += 7) {
        uint8_t byte = *reader->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return value;
    }
    reader->failed = true;
    reader->at = reader->end;
    return 0;
}

int64_t reader_signed(Reader *reader)
{
    uint64_t zigzag = reader_varint(reader);
    return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}

char *reader_string(Reader *reader)
{
    uint64_t stored = reader_varint(reader);
    const uint8_t *source = stored ? reader_take(reader, stored - 1) : NULL;
    if (!source) return NULL;
    char *text = memcpy(memory_alloc(stored), source, stored - 1);
    text[stored - 1] = '\0';
    return text;
}

void reader_string_into(Reader *reader, char *destination, size_t capacity)
{
    uint64_t stored = reader_varint(reader);
    if (stored > capacity) reader->failed = true;
    size_t length = stored && !reader->failed ? stored - 1 : 0;
    reader_copy(reader, destination, length);
    destination[length] = '\0';
}
