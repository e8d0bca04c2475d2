#include "api/command/target.h"

#include <curl/curl.h>
#include <inttypes.h>

static void put_escaped(Buffer *target, const char *text)
{
    char *escaped = curl_easy_escape(NULL, text, 0);
    buffer_put_text(target, escaped);
    curl_free(escaped);
}

void target_add_segment(Buffer *target, const char *text)
{
    buffer_put_u8(target, '/');
    put_escaped(target, text);
}

void target_add_world(Buffer *target, const Arguments *arguments, const char *leaf)
{
    buffer_put_text(target, "/v1/worlds");
    target_add_segment(target, flag_text(arguments, "--world"));
    target_add_segment(target, leaf);
}

static void start_parameter(Buffer *target, const char *name)
{
    buffer_printf(target, "%c%s=", memchr(target->data, '?', target->size) ? '&' : '?', name);
}

void target_add_parameter(Buffer *target, const char *name, const char *value)
{
    if (!value) return;
    start_parameter(target, name);
    put_escaped(target, value);
}

void target_add_flags(Buffer *target, const Arguments *arguments, const char *const *names)
{
    for (; *names; names++) {
        char name[64];
        snprintf(name, sizeof name, "--%s", *names);
        for (char *at = name; (at = strchr(at, '_'));) *at = '-';
        target_add_parameter(target, *names, flag_text(arguments, name));
    }
}

Status target_add_voxel(Buffer *target, const Arguments *arguments, const char *name)
{
    VoxelPos pos;
    TRY(field_voxel(required(&arguments->flags, name), &pos));
    start_parameter(target, name + strlen("--"));
    buffer_printf(target, "%" PRId64 ",%" PRId64 ",%" PRId64, pos.x, pos.y, pos.z);
    return STATUS_OK;
}
