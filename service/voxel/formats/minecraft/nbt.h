/* nbt.h: Minecraft's Named Binary Tags, big-endian as in the Java edition.
 *
 * Reading builds no tree: a value is a view of the file's bytes, which nbt_open() has checked once and for all.
 * Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"

typedef enum {
    NBT_END,
    NBT_BYTE,
    NBT_SHORT,
    NBT_INT,
    NBT_LONG,
    NBT_FLOAT,
    NBT_DOUBLE,
    NBT_BYTE_ARRAY,
    NBT_STRING,
    NBT_LIST,
    NBT_COMPOUND,
    NBT_INT_ARRAY,
    NBT_LONG_ARRAY,
} NbtTag;

/* `{0}`, with the tag NBT_END, is a value that is absent. */
typedef struct {
    NbtTag tag;
    Bytes payload;
} Nbt;

/* The root compound, whatever its name. */
Status nbt_open(Bytes file, Nbt *root);

/* The value that a reader stands at, within what nbt_open() has checked. */
Nbt nbt_take(Reader *reader, NbtTag tag);
/* Steps through a compound, from `reader_over(compound.payload)`. False after its last field. */
bool nbt_next_field(Reader *fields, Bytes *name, Nbt *value);
/* Looks up `count` names in one pass. All are absent from anything but a compound. */
void nbt_pick(Nbt compound, const char *const *names, int count, Nbt *values);
/* 0 for anything but a list. */
uint32_t nbt_list_count(Nbt list);
/* Item after item; `items` starts as `{0}`. The caller stops at nbt_list_count(). */
Nbt nbt_next_item(Nbt list, Reader *items);
/* False unless it is a byte, short, int or long. */
bool nbt_integer(Nbt value, int64_t *integer);
/* The contents of a string or byte array; nothing for other values. */
Bytes nbt_contents(Nbt value);
/* 0 unless it is a float or double. */
double nbt_real(Nbt value);
/* NBT_END, and a count of 0, for anything but an array of bytes, ints or longs. */
NbtTag nbt_array_item_tag(NbtTag tag);
uint32_t nbt_array_count(Nbt array);
Nbt nbt_array_item(Nbt array, uint32_t index);

/* As UTF-8. */
void nbt_put_code_point(Buffer *out, uint32_t code);
/* Starts a field. A compound's own fields follow it, and then nbt_put_end(). */
void nbt_put_field(Buffer *out, NbtTag tag, const char *name);
void nbt_put_end(Buffer *out);
void nbt_put_integer(Buffer *out, NbtTag tag, const char *name, int64_t value);
void nbt_put_int_array(Buffer *out, const char *name, const int32_t *values, uint32_t count);
void nbt_put_byte_array(Buffer *out, const char *name, Bytes bytes);
/* The payloads of its `count` items follow. */
void nbt_put_list(Buffer *out, const char *name, NbtTag item_tag, uint32_t count);
void nbt_put_integer_payload(Buffer *out, NbtTag tag, int64_t value);
/* From valid UTF-8. It is cut short at the format's 65,535 bytes. */
void nbt_put_string_payload(Buffer *out, const char *text);
void nbt_put_byte_array_payload(Buffer *out, Bytes bytes);
