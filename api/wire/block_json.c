#include "api/wire/block_json.h"

#include "api/wire/json_out.h"
#include "service/base/text.h"
#include "service/database/textures.h"
#include "service/runtime/entropy.h"
#include "service/values/limits.h"

#include <math.h>
#include <stdio.h>

enum { SPEED_MAX = 100, TEXT_MAX = 255 };
#define SIZE_MIN 0.001

static Status read_color(Field field, uint32_t *color)
{
    const char *text = NULL;
    TRY(field_text(field, TEXT_MAX, &text));
    if (!text) return STATUS_OK;
    const char *digits = text + (*text == '#');
    const size_t count = strlen(digits);
    if ((count != 3 && count != 6) || strspn(digits, "0123456789abcdefABCDEF") != count)
        return FIELD_FAIL(STATUS_INVALID, &field, "must be a colour such as \"#55595e\", not \"%s\"", text);
    const uint32_t value = (uint32_t)strtoul(digits, NULL, 16);
    *color = count == 6 ? value : ((value & 0xf00) << 8 | (value & 0xf0) << 4 | (value & 0xf)) * 0x11;
    return STATUS_OK;
}

static Status set_faces(Field field, unsigned faces, BlockType *type)
{
    const char *name = "";
    TRY(field_text(field, TEXT_MAX, &name));
    if (field.value && textures_check_name(name) != STATUS_OK)
        return FIELD_FAIL(STATUS_INVALID, &field, "is unusable: %s", status_detail());
    for (Face face = 0; face < FACE_COUNT; face++)
        if (faces >> face & 1) text_copy(type->textures[face], sizeof type->textures[face], name);
    return STATUS_OK;
}

/* The shorthands come first, so that single faces override them. */
static Status read_textures(Field textures, BlockType *type)
{
    static const char *const keys[] = {"all", "side", "+x", "-x", "+y", "-y", "+z", "-z"};
    static const unsigned faces[] = {0x3f, 0x33, 1, 2, 4, 8, 16, 32};
    TRY(field_object(&textures, NULL));
    for (size_t place = 0; place <= COUNT_OF(keys); place++) {
        const char *key;
        json_t *value;
        json_object_foreach (textures.value, key, value) {
            size_t found = 0;
            while (found < COUNT_OF(keys) && !text_equal_caseless(key, keys[found])) found++;
            const Field texture = optional(&textures, key);
            if (found == COUNT_OF(keys))
                return FIELD_FAIL(STATUS_INVALID, &texture, "is not a face; use +x, -x, +y, -y, +z, -z, side or all");
            if (found == place) TRY(set_faces(texture, faces[place], type));
        }
    }
    return STATUS_OK;
}

static Status read_box(Field field, Cuboid *box)
{
    size_t count;
    TRY(field_list(&field, SIZE_MAX, &count));
    for (size_t i = 0; i < 6 && count == 6; i++) {
        double number = -1;
        TRY(field_number(field_item(&field, i), 0, 1, &number));
        (i < 3 ? box->min : box->max)[i % 3] = (uint16_t)lround(number * OUTLINE_UNIT);
    }
    if (count == 6 && cuboid_is_valid(*box)) return STATUS_OK;
    return FIELD_FAIL(STATUS_INVALID, &field, "must be [x0,y0,z0,x1,y1,z1], with each of the first three the lesser");
}

static Status read_boxes(Field list, BlockType *type)
{
    size_t count;
    TRY(field_list(&list, OUTLINE_BOXES_MAX, &count));
    if (list.value && count == 0)
        return FIELD_FAIL(STATUS_INVALID, &list, "is empty; for a block that cannot be seen, use the type gas");
    Outline outline = {.count = (uint32_t)count};
    for (size_t i = 0; i < count; i++) TRY(read_box(field_item(&list, i), &outline.boxes[i]));
    block_type_set_outline(type, &outline);
    return STATUS_OK;
}

static Status read_shape(Field field, BlockType *type)
{
    int place = -1;
    BlockState state;
    TRY(field_keyword(field, block_shape_names + 1, BLOCK_SHAPE_COUNT - 1, &place));
    if (place < 0) return STATUS_OK;
    if (block_state_parse(type->name, &state) != STATUS_OK ||
        block_shape_check((BlockShape)(place + 1), &state, false) != STATUS_OK) {
        Failure cause;
        failure_capture(&cause, STATUS_INVALID);
        return FAIL(STATUS_INVALID, "name is \"%s\", but %.300s", type->name, cause.detail);
    }
    block_type_set_shape(type, (BlockShape)(place + 1));
    return STATUS_OK;
}

/* After the textures, which a pillar's state may turn. */
static Status read_body(const Field *object, BlockType *type)
{
    const Field size = optional(object, "size"), boxes = optional(object, "boxes"), shape = optional(object, "shape");
    int64_t light = 0;
    int filter = -1;
    if (!!size.value + !!boxes.value + !!shape.value > 1)
        return FAIL(STATUS_INVALID, "size, boxes and shape each give a block its form; keep one of them");
    TRY(field_triple(size, SIZE_MIN, 1, type->size));
    TRY(read_boxes(boxes, type));
    TRY(read_shape(shape, type));
    TRY(field_bool(optional(object, "collides"), &type->collides));
    TRY(field_bool(optional(object, "cutout"), &type->cutout));
    TRY(field_integer(optional(object, "light"), 0, LIGHT_MAX, &light));
    TRY(field_keyword(optional(object, "light_filter"), light_filter_names + 1, FILTER_COUNT - 1, &filter));
    type->light = (uint8_t)light;
    type->light_filter = (LightFilter)(filter + 1);
    return STATUS_OK;
}

static Status read_changeable(const Field *object, BlockType *type, char **meta)
{
    TRY(field_json_text(optional(object, "meta"), LIMIT_BLOCK_META_BYTES, meta));
    if (*meta) type->meta = *meta;
    TRY(read_color(optional(object, "color"), &type->color));
    TRY(field_number(optional(object, "speed"), 0, SPEED_MAX, &type->speed));
    return read_textures(optional(object, "textures"), type);
}

Status block_from_json(const Field *object, BlockType *type, char **meta)
{
    static const double standard_opacity[MATTER_COUNT] = {1, 0.65, 0};
    const char *name = "", *guid = NULL;
    int matter = MATTER_SOLID;
    TRY(field_object(object, NAMES("name", "guid", "type", "color", "textures", "size", "opacity", "speed", "shape",
                                   "boxes", "collides", "cutout", "light", "light_filter", "meta")));
    TRY(field_text(required(object, "name"), BLOCK_NAME_MAX, &name));
    *type = block_type_named(name);

    const Field guid_field = optional(object, "guid");
    TRY(field_text(guid_field, TEXT_MAX, &guid));
    if (guid && !uuid_is_valid(guid))
        return FIELD_FAIL(STATUS_INVALID, &guid_field, "must be a UUID, or be left out, not \"%s\"", guid);
    if (guid)
        text_copy_lower(type->guid, sizeof type->guid, guid);
    else
        uuid_create(type->guid);

    TRY(field_keyword(optional(object, "type"), matter_names, MATTER_COUNT, &matter));
    type->matter = (Matter)matter;
    type->opacity = standard_opacity[matter];
    TRY(field_number(optional(object, "opacity"), 0, 1, &type->opacity));
    TRY(read_changeable(object, type, meta));
    return read_body(object, type);
}

Status block_change_from_json(const Field *object, BlockType *type, char **meta)
{
    for (const char *const *name = NAMES("id", "guid", "name", "type", "size", "opacity", "shape", "boxes", "collides",
                                         "cutout", "light", "light_filter");
         *name; name++)
        if (optional(object, *name).value)
            return FAIL(
                STATUS_INVALID,
                "%s never changes in a block, only color, textures, speed and meta do; leave it out, or add a new type",
                *name);
    TRY(field_object(object, NAMES("color", "textures", "speed", "meta")));
    return read_changeable(object, type, meta);
}

static void put_boxes(Buffer *out, const Outline *outline)
{
    out_open(out, "boxes", '[');
    for (uint32_t i = 0; i < outline->count; i++) {
        Point corners[2];
        cuboid_extent(outline->boxes[i], &corners[0], &corners[1]);
        out_open(out, NULL, '[');
        for (int k = 0; k < 6; k++) out_number(out, NULL, corners[k / 3].axis[k % 3]);
        out_close(out, ']');
    }
    out_close(out, ']');
}

static void put_state(Buffer *out, const BlockType *type)
{
    BlockState state;
    if (block_state_parse(type->name, &state) != STATUS_OK) return;
    for (const KnownProperty *known = block_shape_properties(type->shape); known->key; known++)
        if (!block_state_get(&state, known->key))
            block_state_set(&state, known->key, block_shape_value(type->shape, &state, known->key));
    out_text(out, "family", state.family);
    out_open(out, "properties", '{');
    for (int i = 0; i < state.count; i++) out_text(out, state.properties[i].key, state.properties[i].value);
    out_close(out, '}');
}

void block_put_fields(Buffer *out, const BlockType *type)
{
    char color[16];
    snprintf(color, sizeof color, "#%06x", type->color);
    out_text(out, "name", type->name);
    out_text(out, "type", matter_names[type->matter]);
    out_text(out, "color", color);
    out_open(out, "textures", '{');
    for (Face face = 0; face < FACE_COUNT; face++)
        if (type->textures[face][0]) out_text(out, face_names[face], type->textures[face]);
    out_close(out, '}');
    out_numbers(out, "size", type->size);
    out_number(out, "opacity", type->opacity);
    out_number(out, "speed", type->speed);
    out_bool(out, "collides", type->collides);
    out_bool(out, "cutout", type->cutout);
    out_integer(out, "light", type->light);
    out_text(out, "light_filter", light_filter_names[block_type_filter(type)]);
    if (type->shape) out_text(out, "shape", block_shape_names[type->shape]);
    if (type->outline.count) put_boxes(out, &type->outline);
    if (type->shape || name_is_minecraft(type->name)) put_state(out, type);
    if (type->meta) out_raw(out, "meta", type->meta);
}

void block_to_json(Buffer *out, BlockId id, const BlockType *type)
{
    out_open(out, NULL, '{');
    out_integer(out, "id", id);
    out_text(out, "guid", type->guid);
    block_put_fields(out, type);
    out_close(out, '}');
}

void block_list_to_json(Buffer *out, const BlockTable *blocks)
{
    out_open(out, "blocks", '[');
    for (uint32_t id = 0; id < blocks->count; id++) block_to_json(out, (BlockId)id, blocks->types[id]);
    out_close(out, ']');
}
