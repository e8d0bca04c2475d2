#include "api/wire/field.h"

#include "api/wire/json_out.h"
#include "service/base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { SHOWN_BYTES = 60, LODS_LISTED_MAX = 64 };

Field field_root(json_t *object, bool from_text)
{
    return (Field){.value = object, .required = true, .from_text = from_text};
}

Field optional(const Field *object, const char *name)
{
    json_t *value = json_object_get(object->value, name);
    return (Field){json_is_null(value) ? NULL : value, object, name, 0, false, object->from_text};
}

Field required(const Field *object, const char *name)
{
    Field field = optional(object, name);
    field.required = true;
    return field;
}

Field field_item(const Field *array, size_t index)
{
    return (Field){json_array_get(array->value, index), array, NULL, index, true, array->from_text};
}

static void put_path(Buffer *path, const Field *field)
{
    if (!field->parent) return;
    put_path(path, field->parent);
    if (field->name)
        buffer_printf(path, "%s%.*s", path->size ? "." : "", SHOWN_BYTES, field->name);
    else
        buffer_printf(path, "[%zu]", field->index);
}

void field_explain(const Field *field, const char *format, ...)
{
    char words[STATUS_DETAIL_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    Buffer path = {0};
    put_path(&path, field);
    buffer_put_u8(&path, 0);
    status_explain("%s %s", path.size > 1 ? (const char *)path.data : "the request", words);
    buffer_free(&path);
}

/* Says what the field must be, and what it is instead. An optional field that is absent passes. */
__attribute__((format(printf, 2, 3))) static Status must_be(const Field *field, const char *format, ...)
{
    if (!field->value && !field->required) return STATUS_OK;
    char wanted[STATUS_DETAIL_BYTES / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(wanted, sizeof wanted, format, arguments);
    va_end(arguments);
    if (!field->value) return FIELD_FAIL(STATUS_INVALID, field, "is required: give %s", wanted);

    Buffer shown = {0};
    out_value(&shown, NULL, field->value);
    field_explain(field, "must be %s, not %.*s%s", wanted, (int)LESSER(shown.size, (size_t)SHOWN_BYTES),
                  (const char *)shown.data, shown.size > SHOWN_BYTES ? "..." : "");
    buffer_free(&shown);
    return STATUS_INVALID;
}

static const char *join(Buffer *text, const char *const *names, int count)
{
    for (int i = 0; i < count && names[i]; i++) buffer_printf(text, i ? ", %s" : "%s", names[i]);
    buffer_put_u8(text, 0);
    return (const char *)text->data;
}

Status field_object(const Field *field, const char *const *known)
{
    if (!json_is_object(field->value)) return must_be(field, "an object");
    const char *key;
    json_t *value;
    json_object_foreach (field->value, key, value) {
        const char *const *name = known;
        while (name && *name && strcmp(*name, key) != 0) name++;
        if (!name || *name) continue;
        Buffer names = {0};
        const Field unknown = optional(field, key);
        field_explain(&unknown, "is not a known %s; %s%s", field->from_text ? "parameter" : "field",
                      *known ? "the known ones here are " : "none is taken here", join(&names, known, INT32_MAX));
        buffer_free(&names);
        return STATUS_INVALID;
    }
    return STATUS_OK;
}

static json_t *trimmed(const char *first, const char *end)
{
    while (first < end && *first == ' ') first++;
    while (end > first && end[-1] == ' ') end--;
    return json_stringn_nocheck(first, (size_t)(end - first));
}

/* The list may stand in brackets, as it would in JSON; a Minecraft state has commas of its own in brackets. */
static json_t *split(const char *text)
{
    const char *end = text + strlen(text);
    if (*text == '[' && end[-1] == ']') text++, end--;
    json_t *items = json_array();
    int depth = 0;
    for (const char *first = text, *at = text; text < end && at <= end; at++) {
        if (at < end) depth += (*at == '[') - (*at == ']');
        if (at < end && (*at != ',' || depth > 0)) continue;
        json_array_append_new(items, trimmed(first, at));
        first = at + 1;
    }
    return items;
}

static void split_if_text(Field *field)
{
    if (!field->from_text || !json_is_string(field->value) || !field->name) return;
    field->value = split(json_string_value(field->value));
    json_object_set_new_nocheck(field->parent->value, field->name, field->value);
}

Status field_list(Field *field, size_t most, size_t *count)
{
    split_if_text(field);
    *count = json_array_size(field->value);
    if (!json_is_array(field->value)) return must_be(field, "a list");
    if (*count <= most) return STATUS_OK;
    return FIELD_FAIL(STATUS_TOO_LARGE, field, "has %zu items, and the limit is %zu; send fewer at a time", *count,
                      most);
}

static bool as_number(const Field *field, double *number)
{
    *number = json_number_value(field->value);
    if (!field->from_text || !json_is_string(field->value)) return json_is_number(field->value);
    const char *text = json_string_value(field->value);
    char *end;
    const long long whole = strtoll(text, &end, 10);
    *number = (double)whole;
    if (end != text && !*end && whole > -INTEGER_MAX && whole < INTEGER_MAX) return true;
    *number = strtod(text, &end);
    return end != text && !end[strspn(end, " ")] && !text[strspn(text, "0123456789+-.eE ")] && isfinite(*number);
}

Status field_integer(Field field, int64_t least, int64_t most, int64_t *value)
{
    double number;
    if (!as_number(&field, &number) || number != trunc(number) || number < (double)least || number > (double)most)
        return must_be(&field, "a whole number from %" PRId64 " to %" PRId64, least, most);
    *value = (int64_t)number;
    return STATUS_OK;
}

Status field_number(Field field, double least, double most, double *value)
{
    double number;
    if (!as_number(&field, &number) || number < least || number > most)
        return must_be(&field, "a number from %.15g to %.15g", least, most);
    *value = number;
    return STATUS_OK;
}

Status field_bool(Field field, bool *value)
{
    if (json_is_boolean(field.value)) {
        *value = json_is_true(field.value);
        return STATUS_OK;
    }
    static const char *const words[] = {"false", "true", "0", "1"};
    const char *text = field.from_text ? json_string_value(field.value) : NULL;
    for (size_t i = 0; text && i < COUNT_OF(words); i++) {
        if (!text_equal_caseless(text, words[i])) continue;
        *value = i & 1;
        return STATUS_OK;
    }
    return must_be(&field, "true or false");
}

Status field_text(Field field, size_t bytes_max, const char **text)
{
    if (!json_is_string(field.value)) return must_be(&field, "a string");
    if (json_string_length(field.value) > bytes_max)
        return FIELD_FAIL(STATUS_INVALID, &field, "has %zu bytes, and the limit is %zu; shorten it",
                          json_string_length(field.value), bytes_max);
    *text = json_string_value(field.value);
    return STATUS_OK;
}

Status field_keyword(Field field, const char *const *names, int count, int *place)
{
    const char *text = json_string_value(field.value);
    for (int i = 0; text && i < count; i++) {
        if (!text_equal_caseless(text, names[i])) continue;
        *place = i;
        return STATUS_OK;
    }
    if (!field.value && !field.required) return STATUS_OK;
    Buffer list = {0};
    Status status = must_be(&field, "one of %s", join(&list, names, count));
    buffer_free(&list);
    return status;
}

Status field_revision(Field field, int64_t *revision)
{
    return field_integer(field, 0, INTEGER_MAX, revision);
}

Status field_json_text(Field field, size_t bytes_max, char **json)
{
    if (!field.value) return STATUS_OK;
    Buffer text = {0};
    out_value(&text, NULL, field.value);
    const size_t size = text.size;
    buffer_put_u8(&text, 0);
    *json = memory_resize(text.data, text.size);
    if (size <= bytes_max) return STATUS_OK;
    return FIELD_FAIL(STATUS_TOO_LARGE, &field, "has %zu bytes as JSON, and the limit is %zu; keep less in it", size,
                      bytes_max);
}

Status field_voxel(Field field, VoxelPos *pos)
{
    split_if_text(&field);
    if (json_array_size(field.value) != 3)
        return must_be(&field, "three whole numbers, %s", field.from_text ? "x,y,z" : "[x,y,z]");
    for (size_t axis = 0; axis < 3; axis++)
        TRY(field_integer(field_item(&field, axis), VOXEL_MIN, VOXEL_MAX, &pos->axis[axis]));
    return STATUS_OK;
}

Status field_triple(Field field, double least, double most, double values[3])
{
    split_if_text(&field);
    if (json_array_size(field.value) != 3)
        return must_be(&field, "three numbers, %s", field.from_text ? "x,y,z" : "[x,y,z]");
    for (size_t axis = 0; axis < 3; axis++) TRY(field_number(field_item(&field, axis), least, most, &values[axis]));
    return STATUS_OK;
}

Status field_point(Field field, Point *point)
{
    return field_triple(field, VOXEL_MIN, VOXEL_MAX + 1, point->axis);
}

Status field_box(const Field *object, bool needed, VoxelBox *box)
{
    if (!needed && !optional(object, "min").value && !optional(object, "max").value) return STATUS_OK;
    VoxelPos min = {{0}}, max = {{0}};
    TRY(field_voxel(required(object, "min"), &min));
    TRY(field_voxel(required(object, "max"), &max));
    *box = box_between(min, max);
    return STATUS_OK;
}

Status field_node_coordinate(Field field, int lod, int32_t *coordinate)
{
    int64_t value = 0;
    TRY(field_integer(field, VOXEL_MIN >> (CHUNK_SHIFT + lod), VOXEL_MAX >> (CHUNK_SHIFT + lod), &value));
    *coordinate = (int32_t)value;
    return STATUS_OK;
}

Status field_lods(Field field, unsigned *lods)
{
    size_t count;
    TRY(field_list(&field, LODS_LISTED_MAX, &count));
    if (field.value) *lods = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t lod = 0;
        TRY(field_integer(field_item(&field, i), 0, LOD_MAX, &lod));
        *lods |= 1u << lod;
    }
    return STATUS_OK;
}

Status field_block(Field field, const BlockTable *blocks, BlockId *block)
{
    const char *name = json_string_value(field.value);
    if (name && block_table_find(blocks, name, block)) return STATUS_OK;
    /* No name is all digits, so such a string is an id. */
    field.from_text = name && *name && !name[strspn(name, "0123456789")];
    double id;
    const bool numeric = as_number(&field, &id);
    if (numeric && id >= 0 && id < blocks->count && id == trunc(id)) {
        *block = (BlockId)id;
        return STATUS_OK;
    }
    if (numeric) return must_be(&field, "a block's name, or an id from 0 to %u", blocks->count - 1);
    if (!name) return must_be(&field, "a block's name or id");
    return FIELD_FAIL(
        STATUS_INVALID, &field,
        "is \"%.255s\", but this world has no such block; GET its /blocks for the list, or POST there to add it", name);
}
