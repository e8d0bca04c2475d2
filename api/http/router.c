#include "api/http/router.h"

#include "service/base/text.h"

#include <microhttpd.h>

json_t *route_unescape(const char *text, size_t length)
{
    char short_text[256], *plain = length < sizeof short_text ? short_text : memory_alloc(length + 1);
    memcpy(plain, text, length);
    plain[length] = '\0';
    length = MHD_http_unescape(plain);
    json_t *string = strlen(plain) == length && text_is_printable(plain) ? json_stringn_nocheck(plain, length) : NULL;
    if (plain != short_text) free(plain);
    return string;
}

/* A parameter takes the rest of its segment, less any fixed ending, as in "{cz}.png". One slash may trail. */
static bool matches(const char *pattern, const char *path, json_t *parameters)
{
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *path++) return false;
            continue;
        }
        const char *name = pattern + 1;
        pattern = strchr(name, '}') + 1;
        const size_t segment = strcspn(path, "/"), ending = strcspn(pattern, "/");
        if (segment <= ending) return false;
        if (parameters && json_object_setn_new_nocheck(parameters, name, (size_t)(pattern - 1 - name),
                                                       route_unescape(path, segment - ending)) != 0)
            return false;
        path += segment - ending;
    }
    return !*path || strcmp(path, "/") == 0;
}

Status route_find(RouteTable table, const char *method, const char *path, const Route **found, json_t *parameters,
                  Buffer *allowed)
{
    const char *wanted = strcmp(method, "HEAD") == 0 ? "GET" : method, *pattern = NULL;
    for (const Route *route = table.routes; route != table.routes + table.count; route++) {
        if (strcmp(route->method, wanted) != 0 || !matches(route->pattern, path, NULL)) continue;
        *found = route;
        if (matches(route->pattern, path, parameters)) return STATUS_OK;
        if (route->scope == SCOPE_NONE) return FAIL(STATUS_NOT_FOUND, "there is no such page; /docs lists the routes");
        return FAIL(STATUS_INVALID, "the path is not printable UTF-8 text");
    }
    for (const Route *route = table.routes; route != table.routes + table.count; route++) {
        if (pattern ? strcmp(pattern, route->pattern) != 0 : !matches(route->pattern, path, NULL)) continue;
        buffer_printf(allowed, "%s%s%s", pattern ? ", " : "", route->method,
                      strcmp(route->method, "GET") ? "" : ", HEAD");
        pattern = route->pattern;
    }
    buffer_put_u8(allowed, 0);
    if (pattern)
        return FAIL(STATUS_METHOD_NOT_ALLOWED, "this path takes %s, not %.20s", (const char *)allowed->data, method);
    return FAIL(STATUS_NOT_FOUND, "there is nothing at %.200s; /docs lists the routes", path);
}
