#include "service/voxel/formats/common/type_note.h"

#include "service/base/text.h"
#include "service/voxel/formats/common/scene.h"

enum { NOTE_BYTES_MAX = 4096, SPEED_MAX = 100 };

static void put_extension(Buffer *out, const BlockType *type)
{
    buffer_printf(out, "%s %d %d %d %d %d %u %u ", type->shape ? block_shape_names[type->shape] : "-", type->collides,
                  type->cutout, type->is_wet, type->light, (int)type->light_filter, type->data_version,
                  type->outline.count);
    for (const Cuboid *box = type->outline.boxes; box != type->outline.boxes + type->outline.count; box++)
        for (int axis = 0; axis < 3; axis++) buffer_printf(out, "%d %d ", box->min[axis], box->max[axis]);
}

void type_note_put(Buffer *out, const BlockType *type)
{
    buffer_put_text(out, block_type_is_extended(type) ? "2 " : "1 ");
    if (block_type_is_extended(type)) put_extension(out, type);
    buffer_printf(out, "%s %06x %.17g %.17g %.17g %.17g %.17g ", matter_names[type->matter], type->color, type->opacity,
                  type->speed, type->size[0], type->size[1], type->size[2]);
    for (Face face = 0; face < FACE_COUNT; face++)
        buffer_printf(out, "%s%c", type->textures[face], face + 1 < FACE_COUNT ? ',' : ' ');
    buffer_put_text(out, type->name);
}

/* Cuts the next field off the text. Past the last one it gives "". */
static const char *next_field(char **rest, const char *separator)
{
    const char *field = strsep(rest, separator);
    return field ? field : "";
}

static bool read_number(char **rest, double most, double *number)
{
    const char *field = next_field(rest, " ");
    char *end;
    *number = strtod(field, &end);
    return end != field && *end == '\0' && *number >= 0 && *number <= most;
}

static bool read_matter(char **rest, Matter *matter)
{
    const char *field = next_field(rest, " ");
    for (*matter = 0; *matter < MATTER_COUNT; (*matter)++)
        if (strcmp(field, matter_names[*matter]) == 0) return true;
    return false;
}

static bool read_color(char **rest, uint32_t *color)
{
    const char *field = next_field(rest, " ");
    *color = (uint32_t)strtoul(field, NULL, 16);
    return strlen(field) == 6 && strspn(field, "0123456789abcdef") == 6;
}

static bool read_texture(char **rest, const char *separator, char *texture)
{
    const char *field = next_field(rest, separator);
    text_copy(texture, TEXTURE_NAME_MAX + 1, field);
    return strspn(texture, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-") == strlen(field);
}

static bool read_extension(char **rest, BlockType *type)
{
    const char *shape = next_field(rest, " ");
    for (BlockShape kind = 1; kind < BLOCK_SHAPE_COUNT; kind++)
        if (strcmp(shape, block_shape_names[kind]) == 0) type->shape = kind;
    double collides, cutout, wet, light, filter, version, count, min, max;
    if (!read_number(rest, 1, &collides) || !read_number(rest, 1, &cutout) || !read_number(rest, 1, &wet) ||
        !read_number(rest, LIGHT_MAX, &light) || !read_number(rest, FILTER_COUNT - 1, &filter) ||
        !read_number(rest, INT32_MAX, &version) || !read_number(rest, OUTLINE_BOXES_MAX, &count))
        return false;
    type->collides = collides > 0;
    type->cutout = cutout > 0;
    type->is_wet = wet > 0;
    type->light = (uint8_t)light;
    type->light_filter = (LightFilter)filter;
    type->data_version = (uint32_t)version;
    type->outline.count = (uint32_t)count;
    for (Cuboid *box = type->outline.boxes; box != type->outline.boxes + type->outline.count; box++) {
        for (int axis = 0; axis < 3; axis++) {
            if (!read_number(rest, OUTLINE_UNIT, &min) || !read_number(rest, OUTLINE_UNIT, &max)) return false;
            box->min[axis] = (uint16_t)min;
            box->max[axis] = (uint16_t)max;
        }
        if (!cuboid_is_valid(*box)) return false;
    }
    return type->shape == BLOCK_SHAPE_NONE || type->outline.count > 0;
}

bool type_note_read(Bytes note, BlockType *type)
{
    char text[NOTE_BYTES_MAX], *rest = text;
    if (!bytes_to_text(note, text, sizeof text)) return false;

    *type = block_type_named("");
    const char *version = next_field(&rest, " ");
    if (strcmp(version, "1") != 0 && (strcmp(version, "2") != 0 || !read_extension(&rest, type))) return false;
    if (!read_matter(&rest, &type->matter) || !read_color(&rest, &type->color) ||
        !read_number(&rest, 1, &type->opacity) || !read_number(&rest, SPEED_MAX, &type->speed))
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (!read_number(&rest, 1, &type->size[axis]) || type->size[axis] == 0) return false;
    for (Face face = 0; face < FACE_COUNT; face++)
        if (!read_texture(&rest, face + 1 < FACE_COUNT ? "," : " ", type->textures[face])) return false;

    if (!rest || !*rest || strlen(rest) > BLOCK_NAME_MAX || !text_is_printable(rest)) return false;
    text_copy(type->name, sizeof type->name, rest);
    return true;
}
