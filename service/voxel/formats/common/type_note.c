#include "service/voxel/formats/common/type_note.h"

#include "service/base/text.h"
#include "service/voxel/formats/common/scene.h"

enum { NOTE_BYTES_MAX = 1024, SPEED_MAX = 100 };

void type_note_put(Buffer *out, const BlockType *type)
{
    buffer_printf(out, "1 %s %06x %.17g %.17g %.17g %.17g %.17g ", matter_names[type->matter], type->color,
                  type->opacity, type->speed, type->size[0], type->size[1], type->size[2]);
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

bool type_note_read(Bytes note, BlockType *type)
{
    char text[NOTE_BYTES_MAX], *rest = text;
    if (!bytes_to_text(note, text, sizeof text) || strcmp(next_field(&rest, " "), "1") != 0) return false;

    *type = block_type_named("");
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
