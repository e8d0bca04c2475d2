#include "api/wire/block_json.h"

#include "api/wire/json_out.h"
#include "service/base/text.h"
#include "service/database/textures.h"
#include "service/runtime/entropy.h"

#include <ctype.h>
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

static Status read_changeable(const Field *object, BlockType *type)
{
    TRY(read_color(optional(object, "color"), &type->color));
    TRY(field_number(optional(object, "speed"), 0, SPEED_MAX, &type->speed));
    return read_textures(optional(object, "textures"), type);
}

Status block_from_json(const Field *object, BlockType *type)
{
    static const double standard_opacity[MATTER_COUNT] = {1, 0.65, 0};
    const char *name = "", *guid = NULL;
    int matter = MATTER_SOLID;
    TRY(field_object(object, NAMES("name", "guid", "type", "color", "textures", "size", "opacity", "speed")));
    TRY(field_text(required(object, "name"), BLOCK_NAME_MAX, &name));
    *type = block_type_named(name);

    const Field guid_field = optional(object, "guid");
    TRY(field_text(guid_field, TEXT_MAX, &guid));
    if (guid && !uuid_is_valid(guid))
        return FIELD_FAIL(STATUS_INVALID, &guid_field, "must be a UUID, or be left out, not \"%s\"", guid);
    if (!guid) uuid_create(type->guid);
    for (int i = 0; guid && guid[i]; i++) type->guid[i] = (char)tolower((uint8_t)guid[i]);

    TRY(field_keyword(optional(object, "type"), matter_names, MATTER_COUNT, &matter));
    type->matter = (Matter)matter;
    type->opacity = standard_opacity[matter];
    TRY(field_number(optional(object, "opacity"), 0, 1, &type->opacity));
    TRY(field_triple(optional(object, "size"), SIZE_MIN, 1, type->size));
    return read_changeable(object, type);
}

Status block_change_from_json(const Field *object, BlockType *type)
{
    for (const char *const *name = NAMES("id", "guid", "name", "type", "size", "opacity"); *name; name++)
        if (optional(object, *name).value)
            return FAIL(
                STATUS_INVALID,
                "a block's %s never changes, only its color, textures and speed; leave it out, or add a new type",
                *name);
    TRY(field_object(object, NAMES("color", "textures", "speed")));
    return read_changeable(object, type);
}

void block_to_json(Buffer *out, BlockId id, const BlockType *type)
{
    char color[16];
    snprintf(color, sizeof color, "#%06x", type->color);
    out_open(out, NULL, '{');
    out_integer(out, "id", id);
    out_text(out, "guid", type->guid);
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
    out_close(out, '}');
}

void block_list_to_json(Buffer *out, const BlockTable *blocks)
{
    out_open(out, "blocks", '[');
    for (uint32_t id = 0; id < blocks->count; id++) block_to_json(out, (BlockId)id, blocks->types[id]);
    out_close(out, ']');
}
