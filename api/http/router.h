/* router.h: finds the route of a path. Threads: any. */
#pragma once

#include "api/http/request.h"

/* Puts the path's parameters into `parameters`, a JSON object. With STATUS_METHOD_NOT_ALLOWED, `allowed` lists the
 * methods that the path has. */
Status route_find(RouteTable table, const char *method, const char *path, const Route **found, json_t *parameters,
                  Buffer *allowed);

/* Part of a URL without its percent escapes, as a new JSON string. NULL unless that is printable UTF-8. */
json_t *route_unescape(const char *text, size_t length);
