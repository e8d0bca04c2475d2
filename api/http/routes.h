/* routes.h: the route table, one file of it for each subject. A test compares it with openapi.yaml. Threads: any. */
#pragma once

#include "api/http/request.h"

#define WORLDS_PATH "/v1/worlds"
#define WORLD_PATH WORLDS_PATH "/{world}"

enum { BODY_JSON_MAX = 16 << 20, ROUTES_MAX = 64 };

typedef enum { BODY_NONE, BODY_JSON, BODY_TEXTURE, BODY_FILE } BodyKind;

typedef Status Handler(Request *request);

struct Route {
    const char *method, *pattern;
    Scope scope;
    /* Where `handle` runs. A large body moves LANE_READ and LANE_EDIT to LANE_BULK. With a small one, LANE_EDIT means
     * the network thread: such a handler only parses, and ends in request_submit(). */
    Lane lane;
    Handler *handle;
    BodyKind body;
    const char *const *parameters; /* the known names in the query; NULL for none */
    bool ignores_query;            /* for pages: links gather parameters that are nobody's mistake */
    bool is_local;                 /* a follower answers it itself, though it needs more than the scope read */
    /* Runs first, on the network thread, so it must not block. If it sets no reply, `handle` runs, on the lane that
     * is left in `request->lane`. */
    Handler *handle_quickly;
};

/* Each ends with an entry that has no method. */
extern const Route world_routes[], block_routes[], node_routes[], voxel_routes[], query_routes[], edit_routes[],
    file_routes[], history_routes[], live_routes[], job_routes[], operation_routes[], replication_routes[],
    page_routes[];

/* All of them, in the order in which they are tried; NULL past the last. */
const Route *route_at(size_t number);
size_t route_number(const Route *route);

/* Puts the path's parameters into `parameters`, a JSON object. With STATUS_METHOD_NOT_ALLOWED, `allowed` lists the
 * methods that the path has. */
Status route_find(const char *method, const char *path, const Route **found, json_t *parameters, Buffer *allowed);

/* Part of a URL without its percent escapes, as a new JSON string. NULL unless that is printable UTF-8. */
json_t *route_unescape(const char *text, size_t length);

/* A `handle_quickly` that moves a request whose query has a large box to LANE_BULK. */
Status route_by_box_size(Request *request);
