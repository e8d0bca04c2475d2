#include "service/voxel/formats/minecraft/nbt.h"

#include "service/voxel/formats/common/scene.h"

/* The game's own limit. */
enum { DEPTH_MAX = 512 };

static const uint8_t number_sizes[] = {
    [NBT_BYTE] = 1, [NBT_SHORT] = 2, [NBT_INT] = 4, [NBT_LONG] = 8, [NBT_FLOAT] = 4, [NBT_DOUBLE] = 8,
};

static uint32_t read_count(Reader *reader)
{
    return __builtin_bswap32(reader_u32(reader));
}

static inline Bytes read_string(Reader *reader)
{
    size_t size = __builtin_bswap16(reader_u16(reader));
    const uint8_t *data = reader_take(reader, size);
    return (Bytes){data, data ? size : 0};
}

static Status skip_payload(Reader *reader, unsigned tag, int depth);

static Status skip_list(Reader *reader, int depth)
{
    unsigned tag = reader_u8(reader);
    uint32_t count = read_count(reader);
    if (count > INT32_MAX) count = 0;
    if (tag < COUNT_OF(number_sizes))
        reader_take(reader, (size_t)count * number_sizes[tag]);
    else
        for (; count > 0 && !reader->failed; count--) TRY(skip_payload(reader, tag, depth + 1));
    return STATUS_OK;
}

/* Most fields are strings, and a copy of the reader can stay in registers while they are passed. */
static Status skip_compound(Reader *reader, int depth)
{
    Reader near = *reader;
    for (unsigned tag; (tag = reader_u8(&near)) != NBT_END;) {
        read_string(&near);
        if (tag == NBT_STRING) {
            read_string(&near);
            continue;
        }
        *reader = near;
        TRY(skip_payload(reader, tag, depth + 1));
        near = *reader;
    }
    *reader = near;
    return STATUS_OK;
}

/* Running out of bytes shows in the reader, not in the status. */
static Status skip_payload(Reader *reader, unsigned tag, int depth)
{
    if (depth > DEPTH_MAX) return FAIL(STATUS_INVALID, "the file's NBT is nested more than %d deep", DEPTH_MAX);
    switch (tag) {
    case NBT_BYTE_ARRAY: reader_take(reader, read_count(reader)); break;
    case NBT_INT_ARRAY: reader_take(reader, (size_t)read_count(reader) * 4); break;
    case NBT_LONG_ARRAY: reader_take(reader, (size_t)read_count(reader) * 8); break;
    case NBT_STRING: read_string(reader); break;
    case NBT_LIST: return skip_list(reader, depth);
    case NBT_COMPOUND: return skip_compound(reader, depth);
    default:
        if (tag >= COUNT_OF(number_sizes)) return FAIL(STATUS_INVALID, "the file is damaged: NBT has no tag %u", tag);
        reader_take(reader, number_sizes[tag]);
    }
    return STATUS_OK;
}

Status nbt_open(Bytes file, Nbt *root)
{
    Reader reader = reader_over(file);
    if (reader_u8(&reader) != NBT_COMPOUND) return FAIL(STATUS_INVALID, "the file's NBT has no root compound");
    read_string(&reader);
    *root = (Nbt){NBT_COMPOUND, reader_rest(&reader)};
    TRY(skip_compound(&reader, 0));
    if (reader.failed) return FAIL(STATUS_INVALID, "the file is cut off within its NBT, or is not NBT");
    return STATUS_OK;
}

Nbt nbt_take(Reader *reader, NbtTag tag)
{
    const uint8_t *start = reader->at;
    skip_payload(reader, tag, 0);
    return (Nbt){tag, {start, (size_t)(reader->at - start)}};
}

bool nbt_next_field(Reader *fields, Bytes *name, Nbt *value)
{
    NbtTag tag = reader_u8(fields);
    if (tag == NBT_END) return false;
    *name = read_string(fields);
    *value = nbt_take(fields, tag);
    return true;
}

void nbt_pick(Nbt compound, const char *const *names, int count, Nbt *values)
{
    for (int i = 0; i < count; i++) values[i] = (Nbt){0};
    if (compound.tag != NBT_COMPOUND) return;
    Bytes name;
    Nbt value;
    for (Reader fields = reader_over(compound.payload); nbt_next_field(&fields, &name, &value);)
        for (int i = 0; i < count && name.size > 0; i++)
            if (name.data[0] == (uint8_t)names[i][0] && bytes_spell(name, names[i])) values[i] = value;
}

uint32_t nbt_list_count(Nbt list)
{
    Reader reader = reader_over(list.payload);
    if (list.tag != NBT_LIST || reader_u8(&reader) == NBT_END) return 0;
    uint32_t count = read_count(&reader);
    return count > INT32_MAX ? 0 : count;
}

Nbt nbt_next_item(Nbt list, Reader *items)
{
    if (!items->at) {
        *items = reader_over(list.payload);
        reader_take(items, 1 + sizeof(uint32_t));
    }
    return nbt_take(items, list.payload.data[0]);
}

bool nbt_integer(Nbt value, int64_t *integer)
{
    if (value.tag < NBT_BYTE || value.tag > NBT_LONG) return false;
    uint64_t bits = value.payload.data[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < value.payload.size; i++) bits = bits << 8 | value.payload.data[i];
    *integer = (int64_t)bits;
    return true;
}

Bytes nbt_contents(Nbt value)
{
    if (value.tag != NBT_STRING && value.tag != NBT_BYTE_ARRAY) return (Bytes){0};
    size_t prefix = value.tag == NBT_STRING ? 2 : 4;
    return (Bytes){value.payload.data + prefix, value.payload.size - prefix};
}

double nbt_real(Nbt value)
{
    Reader reader = reader_over(value.payload);
    const union {
        uint32_t bits;
        float number;
    } narrow = {value.tag == NBT_FLOAT ? __builtin_bswap32(reader_u32(&reader)) : 0};
    const union {
        uint64_t bits;
        double number;
    } wide = {value.tag == NBT_DOUBLE ? __builtin_bswap64(reader_u64(&reader)) : 0};
    return value.tag == NBT_FLOAT ? narrow.number : wide.number;
}

NbtTag nbt_array_item_tag(NbtTag tag)
{
    return tag == NBT_BYTE_ARRAY   ? NBT_BYTE
           : tag == NBT_INT_ARRAY  ? NBT_INT
           : tag == NBT_LONG_ARRAY ? NBT_LONG
                                   : NBT_END;
}

uint32_t nbt_array_count(Nbt array)
{
    Reader reader = reader_over(array.payload);
    return nbt_array_item_tag(array.tag) == NBT_END ? 0 : read_count(&reader);
}

Nbt nbt_array_item(Nbt array, uint32_t index)
{
    const NbtTag tag = nbt_array_item_tag(array.tag);
    return (Nbt){tag, {array.payload.data + sizeof index + (size_t)index * number_sizes[tag], number_sizes[tag]}};
}

void nbt_put_code_point(Buffer *out, uint32_t code)
{
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_put_u8(out, (uint8_t)((more ? 0xff80 >> more : 0) | code >> 6 * more));
    while (more-- > 0) buffer_put_u8(out, 0x80 | (code >> 6 * more & 0x3f));
}

static void put_big_endian(Buffer *out, uint64_t value, int size)
{
    while (size-- > 0) buffer_put_u8(out, (uint8_t)(value >> 8 * size));
}

/* Java writes a character past U+FFFF as two halves of three bytes each. */
void nbt_put_string_payload(Buffer *out, const char *text)
{
    enum { PAIR_BYTES = 6 };
    const size_t start = out->size;
    buffer_put_u16(out, 0);
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        const size_t length = *at < 0xc0 ? 1 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
        if (out->size - start - 2 + (length < 4 ? length : PAIR_BYTES) > UINT16_MAX) break;
        if (length < 4) {
            buffer_put(out, at, length);
        } else {
            const uint32_t code = (at[0] & 7U) << 18 | (at[1] & 63U) << 12 | (at[2] & 63U) << 6 | (at[3] & 63U);
            nbt_put_code_point(out, 0xd800 + ((code - 0x10000) >> 10));
            nbt_put_code_point(out, 0xdc00 + (code & 0x3ff));
        }
        at += length;
    }
    memcpy(out->data + start, &(uint16_t){__builtin_bswap16((uint16_t)(out->size - start - 2))}, 2);
}

void nbt_put_integer_payload(Buffer *out, NbtTag tag, int64_t value)
{
    put_big_endian(out, (uint64_t)value, number_sizes[tag]);
}

void nbt_put_field(Buffer *out, NbtTag tag, const char *name)
{
    buffer_put_u8(out, (uint8_t)tag);
    nbt_put_string_payload(out, name);
}

void nbt_put_end(Buffer *out)
{
    buffer_put_u8(out, NBT_END);
}

void nbt_put_integer(Buffer *out, NbtTag tag, const char *name, int64_t value)
{
    nbt_put_field(out, tag, name);
    nbt_put_integer_payload(out, tag, value);
}

void nbt_put_int_array(Buffer *out, const char *name, const int32_t *values, uint32_t count)
{
    nbt_put_field(out, NBT_INT_ARRAY, name);
    put_big_endian(out, count, 4);
    for (uint32_t i = 0; i < count; i++) put_big_endian(out, (uint32_t)values[i], 4);
}

void nbt_put_byte_array(Buffer *out, const char *name, Bytes bytes)
{
    nbt_put_field(out, NBT_BYTE_ARRAY, name);
    nbt_put_byte_array_payload(out, bytes);
}

void nbt_put_list(Buffer *out, const char *name, NbtTag item_tag, uint32_t count)
{
    nbt_put_field(out, NBT_LIST, name);
    buffer_put_u8(out, (uint8_t)item_tag);
    put_big_endian(out, count, 4);
}

void nbt_put_byte_array_payload(Buffer *out, Bytes bytes)
{
    put_big_endian(out, bytes.size, 4);
    buffer_put(out, bytes.data, bytes.size);
}
