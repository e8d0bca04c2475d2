#include "api/wire/nbt_json.h"

#include "api/wire/json_out.h"
#include "service/base/text.h"
#include "service/voxel/formats/minecraft/block_entity.h"

#include <errno.h>
#include <float.h>
#include <math.h>

/* The game refuses a file that is over 512 deep, and a wrapped item takes two levels. */
enum { DEPTH_MAX = 250 };

static NbtTag noted_tag(const json_t *type)
{
    for (NbtTag tag = NBT_BYTE; tag <= NBT_LONG_ARRAY && json_is_string(type); tag++)
        if (strcmp(json_string_value(type), nbt_type_names[tag]) == 0) return tag;
    return NBT_END;
}

static const json_t *item_type(const json_t *types, size_t index)
{
    const size_t count = json_array_size(types);
    return json_array_get(types, index < count ? index : count - 1);
}

/* False unless it fits that kind of integer. */
static bool read_integer(const json_t *value, NbtTag tag, int64_t *integer)
{
    *integer = json_is_true(value) ? 1 : json_integer_value(value);
    if (json_is_string(value) && tag == NBT_LONG) {
        char *end;
        errno = 0;
        *integer = strtoll(json_string_value(value), &end, 10);
        return errno == 0 && end != json_string_value(value) && *end == '\0';
    }
    const int64_t most = tag == NBT_BYTE    ? INT8_MAX
                         : tag == NBT_SHORT ? INT16_MAX
                         : tag == NBT_INT   ? INT32_MAX
                                            : INT64_MAX;
    return (json_is_integer(value) || json_is_boolean(value)) && *integer <= most && *integer >= -most - 1;
}

static bool read_real(const json_t *value, NbtTag tag, double *real)
{
    const char *text = json_string_value(value);
    *real = text ? strtod(text, NULL) : json_number_value(value);
    if (text) return text_list_has("NaN Infinity -Infinity", text, SLASH_COUNTS);
    /* The greatest float's shortest digits are a little above it. */
    return json_is_number(value) && (tag == NBT_DOUBLE || fabs(*real) < FLT_MAX * (1 + 0x1p-25));
}

static bool fits(const json_t *value, NbtTag tag)
{
    if (tag >= NBT_BYTE && tag <= NBT_LONG) return read_integer(value, tag, &(int64_t){0});
    if (tag == NBT_FLOAT || tag == NBT_DOUBLE) return read_real(value, tag, &(double){0});
    if (nbt_array_item_tag(tag) == NBT_END || !json_is_array(value)) return false;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!fits(json_array_get(value, i), nbt_array_item_tag(tag))) return false;
    return true;
}

/* NBT_END for what has no NBT. */
static NbtTag tag_of(const json_t *value, const json_t *type, int depth)
{
    if (depth > DEPTH_MAX || json_is_null(value)) return NBT_END;
    if (fits(value, noted_tag(type))) return noted_tag(type);
    if (json_is_boolean(value)) return NBT_BYTE;
    if (json_is_integer(value)) return fits(value, NBT_INT) ? NBT_INT : NBT_LONG;
    if (json_is_real(value)) return NBT_DOUBLE;
    return json_is_string(value) ? NBT_STRING : json_is_array(value) ? NBT_LIST : NBT_COMPOUND;
}

static void put_payload(Buffer *out, NbtTag tag, const json_t *value, const json_t *type, int depth);

static void put_field(Buffer *out, const char *name, const json_t *value, const json_t *type, int depth)
{
    const NbtTag tag = tag_of(value, type, depth);
    if (tag == NBT_END) return;
    nbt_put_field(out, tag, name);
    put_payload(out, tag, value, type, depth);
}

/* A list has one kind of item. Numbers take the widest of theirs; NBT_END if there is none for them all. */
static NbtTag common_tag(const json_t *list, const json_t *types, int depth)
{
    NbtTag common = noted_tag(item_type(types, 0));
    for (size_t i = 0; i < json_array_size(list); i++) {
        const NbtTag tag = tag_of(json_array_get(list, i), item_type(types, i), depth);
        if (i == 0) common = tag;
        if (tag == NBT_END || (tag != common && (tag > NBT_DOUBLE || common > NBT_DOUBLE))) return NBT_END;
        if (tag > common) common = tag;
    }
    return common;
}

/* Mixed items are each wrapped in a compound under an empty name, as the game does it. */
static void put_list(Buffer *out, const json_t *list, const json_t *types, int depth)
{
    const NbtTag tag = common_tag(list, types, depth);
    const size_t count = json_array_size(list);
    buffer_put_u8(out, (uint8_t)(tag == NBT_END && count ? NBT_COMPOUND : tag));
    nbt_put_integer_payload(out, NBT_INT, (int64_t)count);
    for (size_t i = 0; i < count; i++) {
        if (tag != NBT_END) {
            put_payload(out, tag, json_array_get(list, i), item_type(types, i), depth);
            continue;
        }
        put_field(out, "", json_array_get(list, i), item_type(types, i), depth);
        nbt_put_end(out);
    }
}

static void put_real(Buffer *out, NbtTag tag, const json_t *value)
{
    union {
        double wide;
        float narrow;
        int64_t wide_bits;
        int32_t narrow_bits;
    } real;
    read_real(value, tag, &real.wide);
    if (json_is_true(value)) real.wide = 1;
    if (tag == NBT_FLOAT) real.narrow = (float)real.wide;
    nbt_put_integer_payload(out, tag, tag == NBT_FLOAT ? real.narrow_bits : real.wide_bits);
}

static void put_payload(Buffer *out, NbtTag tag, const json_t *value, const json_t *type, int depth)
{
    int64_t integer;
    const char *key;
    json_t *field;
    if (tag <= NBT_LONG) {
        read_integer(value, tag, &integer);
        nbt_put_integer_payload(out, tag, integer);
    } else if (tag <= NBT_DOUBLE) {
        put_real(out, tag, value);
    } else if (tag == NBT_STRING) {
        nbt_put_string_payload(out, json_string_value(value));
    } else if (tag == NBT_LIST) {
        put_list(out, value, type, depth + 1);
    } else if (tag == NBT_COMPOUND) {
        json_object_foreach ((json_t *)value, key, field)
            put_field(out, key, field, json_object_get(type, key), depth + 1);
        nbt_put_end(out);
    } else {
        nbt_put_integer_payload(out, NBT_INT, (int64_t)json_array_size(value));
        for (size_t i = 0; i < json_array_size(value); i++)
            put_payload(out, nbt_array_item_tag(tag), json_array_get(value, i), NULL, depth);
    }
}

bool datum_to_nbt(const char *json, Buffer *fields)
{
    json_t *datum = json_loads(json, JSON_DECODE_ANY, NULL), *field;
    const json_t *types = json_object_get(datum, NBT_TYPES_KEY), *id = json_object_get(datum, "id");
    const bool has_id = json_is_string(id);
    const char *key;
    if (has_id) put_field(fields, "Id", id, NULL, 0);
    if (datum && !json_is_object(datum)) put_field(fields, "value", datum, NULL, 0);
    json_object_foreach (datum, key, field)
        if (!block_entity_reserves(bytes_of_text(key))) put_field(fields, key, field, json_object_get(types, key), 0);
    json_decref(datum);
    return has_id;
}

bool datum_tidy(Bytes text, Buffer *compact)
{
    json_t *datum = json_loadb((const char *)text.data, text.size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);
    const bool is_datum = datum && !json_is_null(datum);
    if (is_datum) out_value(compact, NULL, datum);
    json_decref(datum);
    return is_datum;
}
