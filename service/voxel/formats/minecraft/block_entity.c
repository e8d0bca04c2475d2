#include "service/voxel/formats/minecraft/block_entity.h"

#include "service/voxel/formats/common/scene.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { REPLACEMENT = 0xfffd };
#define EXACT_MAX ((INT64_C(1) << 53) - 1)

const char *const nbt_type_names[] = {"end",    "byte",   "short", "int",      "long",  "float", "double",
                                      "byte[]", "string", "list",  "compound", "int[]", "long[]"};

/* One pass writes the values and their types side by side. It stops early once they are too long. */
typedef struct {
    Reader nbt;
    Buffer values, types;
    size_t bytes_max;
} Conversion;

static bool has_room(const Conversion *conversion)
{
    return conversion->values.size <= conversion->bytes_max;
}

/* One sequence of UTF-8, which may be overlong or half of a pair, as Java's are. */
static uint32_t read_code_unit(Reader *text)
{
    uint32_t code = reader_u8(text);
    if (code < 0x80) return code;
    if (code < 0xc0 || code >= 0xf8) return REPLACEMENT;
    int more = code < 0xe0 ? 1 : code < 0xf0 ? 2 : 3;
    for (code &= 0x3fU >> more; more > 0; more--) {
        if (reader_left(text) == 0 || (*text->at & 0xc0) != 0x80) return REPLACEMENT;
        code = code << 6 | (reader_u8(text) & 0x3f);
    }
    return code;
}

static uint32_t read_code_point(Reader *text)
{
    const uint32_t code = read_code_unit(text);
    if (code >> 11 != 0xd800 >> 11) return code > 0x10ffff ? REPLACEMENT : code;
    Reader ahead = *text;
    const uint32_t low = read_code_unit(&ahead);
    if (code >= 0xdc00 || low >> 10 != 0xdc00 >> 10) return REPLACEMENT;
    *text = ahead;
    return 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
}

static void put_text(Buffer *out, Bytes bytes)
{
    buffer_put_u8(out, '"');
    for (Reader text = reader_over(bytes); reader_left(&text) > 0;) {
        uint32_t code = read_code_point(&text);
        if (code == 0) code = REPLACEMENT; /* no request could send it back */
        if (code == '"' || code == '\\') buffer_put_u8(out, '\\');
        if (code < 0x20)
            buffer_printf(out, "\\u%04X", code);
        else
            nbt_put_code_point(out, code);
    }
    buffer_put_u8(out, '"');
}

static void put_comma(Buffer *out)
{
    if (!strchr("[{", out->data[out->size - 1])) buffer_put_u8(out, ',');
}

static void put_key(Buffer *out, Bytes name)
{
    put_comma(out);
    put_text(out, name);
    buffer_put_u8(out, ':');
}

/* With the fewest digits that read back the same. */
static void put_real(Buffer *out, double value, bool is_float)
{
    char text[40];
    for (int digits = is_float ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        const double back = strtod(text, NULL);
        if (is_float ? (float)back == (float)value : back == value) break;
    }
    if (isfinite(value))
        buffer_printf(out, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
    else
        buffer_put_text(out, isnan(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
}

static void put_number(Buffer *out, Nbt number)
{
    int64_t integer;
    if (!nbt_integer(number, &integer))
        put_real(out, nbt_real(number), number.tag == NBT_FLOAT);
    else if (integer >= -EXACT_MAX && integer <= EXACT_MAX)
        buffer_put_decimal(out, integer);
    else
        buffer_printf(out, "\"%" PRId64 "\"", integer);
}

static void convert_array(Conversion *conversion, Nbt array)
{
    buffer_put_u8(&conversion->values, '[');
    for (uint32_t i = 0; i < nbt_array_count(array) && has_room(conversion); i++) {
        put_comma(&conversion->values);
        put_number(&conversion->values, nbt_array_item(array, i));
    }
    buffer_put_u8(&conversion->values, ']');
}

static bool convert(Conversion *conversion, NbtTag tag);

static bool convert_list(Conversion *conversion)
{
    Buffer *types = &conversion->types;
    const Nbt list = {NBT_LIST, reader_rest(&conversion->nbt)};
    const NbtTag tag = list.payload.data[0];
    const uint32_t count = nbt_list_count(list);
    reader_take(&conversion->nbt, 1 + sizeof count);
    buffer_put_u8(&conversion->values, '[');
    buffer_put_u8(types, '[');
    bool is_telling = count == 0 && tag != NBT_END && tag <= NBT_LONG_ARRAY;
    if (is_telling) buffer_printf(types, "\"%s\"", nbt_type_names[tag]);

    /* Entries that repeat the one before are put in only when a different one follows. */
    Buffer last = {0}, next = {0};
    for (uint32_t i = 0, repeats = 0; i < count && has_room(conversion); i++) {
        const size_t start = types->size;
        put_comma(&conversion->values);
        is_telling |= convert(conversion, tag);
        next.size = 0;
        buffer_put(&next, types->data + start, types->size - start);
        types->size = start;
        if (bytes_compare(buffer_bytes(&next), buffer_bytes(&last)) == 0) {
            repeats++;
            continue;
        }
        for (; repeats > 0; repeats--) buffer_printf(types, ",%.*s", (int)last.size, (const char *)last.data);
        buffer_printf(types, "%s%.*s", i ? "," : "", (int)next.size, (const char *)next.data);
        const Buffer spare = last;
        last = next;
        next = spare;
    }
    buffer_free(&last);
    buffer_free(&next);
    buffer_put_u8(&conversion->values, ']');
    buffer_put_u8(types, ']');
    return is_telling;
}

bool block_entity_reserves(Bytes name)
{
    static const char *const names[] = {"x", "y", "z", "Pos", "id", "Id", NBT_TYPES_KEY};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (bytes_spell(name, names[i])) return true;
    return false;
}

/* Leaves the braces of the values to its caller. */
static bool convert_fields(Conversion *conversion, bool is_top)
{
    Buffer *types = &conversion->types;
    bool is_telling = false;
    buffer_put_u8(types, '{');
    for (NbtTag tag; has_room(conversion) && (tag = reader_u8(&conversion->nbt)) != NBT_END;) {
        const Bytes name = nbt_contents(nbt_take(&conversion->nbt, NBT_STRING));
        if (is_top && block_entity_reserves(name)) {
            nbt_take(&conversion->nbt, tag);
            continue;
        }
        const size_t start = types->size;
        put_key(&conversion->values, name);
        put_key(types, name);
        if (convert(conversion, tag))
            is_telling = true;
        else
            types->size = start;
    }
    buffer_put_u8(types, '}');
    return is_telling;
}

/* Whether its types say anything that its values do not. */
static bool convert(Conversion *conversion, NbtTag tag)
{
    if (tag == NBT_LIST) return convert_list(conversion);
    if (tag == NBT_COMPOUND) {
        buffer_put_u8(&conversion->values, '{');
        const bool is_telling = convert_fields(conversion, false);
        buffer_put_u8(&conversion->values, '}');
        return is_telling;
    }
    const Nbt value = nbt_take(&conversion->nbt, tag);
    if (tag == NBT_STRING)
        put_text(&conversion->values, nbt_contents(value));
    else if (tag <= NBT_DOUBLE)
        put_number(&conversion->values, value);
    else
        convert_array(conversion, value);
    buffer_put_u8(&conversion->types, '"');
    buffer_put_text(&conversion->types, nbt_type_names[tag]);
    buffer_put_u8(&conversion->types, '"');
    return tag != NBT_INT && tag != NBT_STRING;
}

bool block_entity_to_json(Nbt entity, Nbt id, size_t bytes_max, Buffer *json)
{
    json->size = 0;
    Conversion conversion = {.values = *json, .bytes_max = bytes_max};
    if (entity.tag == NBT_COMPOUND) conversion.nbt = reader_over(entity.payload);
    Nbt ids[2];
    nbt_pick(entity, (const char *[]){"Id", "id"}, 2, ids);
    for (int i = 0; i < 2; i++)
        if (ids[i].tag == NBT_STRING) id = ids[i];

    buffer_put_u8(&conversion.values, '{');
    if (id.tag == NBT_STRING) {
        put_key(&conversion.values, bytes_of_text("id"));
        put_text(&conversion.values, nbt_contents(id));
    }
    if (convert_fields(&conversion, true)) {
        put_key(&conversion.values, bytes_of_text(NBT_TYPES_KEY));
        buffer_put(&conversion.values, conversion.types.data, conversion.types.size);
    }
    buffer_put_u8(&conversion.values, '}');
    buffer_free(&conversion.types);
    *json = conversion.values;
    return has_room(&conversion);
}
