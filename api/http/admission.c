#include "api/http/admission.h"

#include "api/http/headers.h"
#include "api/http/router.h"
#include "service/base/text.h"

#include <microhttpd.h>
#include <netinet/in.h>
#include <strings.h>

#define BEARER_PROTOCOL "bearer."

enum { UNEXPECTED_BODY_MAX = 4096 };

size_t admission_body_limit(const Request *request)
{
    static const size_t limits[] = {[BODY_NONE] = UNEXPECTED_BODY_MAX,
                                    [BODY_JSON] = BODY_JSON_MAX,
                                    [BODY_TEXTURE] = LIMIT_TEXTURE_BYTES,
                                    [BODY_FILE] = LIMIT_FILE_BYTES};
    return limits[request->route->body];
}

Status admission_refuse_body(const Request *request)
{
    if (request->route->body == BODY_NONE) return FAIL(STATUS_TOO_LARGE, "this route takes no body; leave it out");
    return FAIL(STATUS_TOO_LARGE, "the body is larger than this route's limit of %zu MiB; send less at a time",
                admission_body_limit(request) >> 20);
}

/* An IPv6 caller usually has a whole /64. */
uint64_t admission_address_hash(const Request *request)
{
    const struct sockaddr *address =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    if (address->sa_family == AF_INET)
        return hash_bytes(&((const struct sockaddr_in *)(const void *)address)->sin_addr, 4, 0);
    const struct in6_addr *six = &((const struct sockaddr_in6 *)(const void *)address)->sin6_addr;
    return hash_bytes(six, IN6_IS_ADDR_V4MAPPED(six) ? sizeof *six : sizeof *six / 2, 0);
}

/* A browser cannot set headers on a WebSocket, but it can offer subprotocols; unlike a query, those are not logged. */
const char *admission_token(const Request *request, char room[TOKEN_BYTES])
{
    if (gate_is_open(request->site->gate)) return NULL;
    const char *authorization = request_header(request, "Authorization");
    if (authorization && strncasecmp(authorization, "Bearer ", 7) == 0)
        return authorization + 7 + strspn(authorization + 7, " ");
    const char *protocols = request_header(request, "Sec-WebSocket-Protocol");
    const char *offered = protocols ? strstr(protocols, BEARER_PROTOCOL) : NULL;
    if (!offered) return NULL;
    text_copy(room, TOKEN_BYTES, offered + strlen(BEARER_PROTOCOL));
    room[strcspn(room, ", ")] = '\0';
    return room;
}

static Status check_caller(Request *request)
{
    Gate *gate = request->site->gate;
    char room[TOKEN_BYTES];
    TRY(gate_admit(gate, admission_token(request, room), &request->grant));
    TRY(grant_require(request->grant, request->route->scope));
    return gate_is_open(gate) ? STATUS_OK : gate_charge(gate, request->grant, admission_address_hash(request));
}

typedef struct {
    json_t *object;
    Status status;
} QueryReading;

static enum MHD_Result add_parameter(void *context, enum MHD_ValueKind kind, const char *name, const char *value)
{
    (void)kind;
    QueryReading *reading = context;
    if (!*name && !value) return MHD_YES;
    json_t *key = route_unescape(name, strlen(name)),
           *text = route_unescape(value ? value : "", value ? strlen(value) : 0);
    if (!key || !text)
        reading->status = FAIL(STATUS_INVALID, "the parameter %.60s is not printable UTF-8 text", name);
    else if (json_object_get(reading->object, json_string_value(key)))
        reading->status = FAIL(STATUS_INVALID, "the parameter %.60s is given twice; give it once", name);
    else
        json_object_set_nocheck(reading->object, json_string_value(key), text);
    json_decref(key);
    json_decref(text);
    return reading->status == STATUS_OK ? MHD_YES : MHD_NO;
}

static Status read_query(Request *request)
{
    request->query = field_root(NULL, true);
    if (MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, NULL, NULL) == 0) return STATUS_OK;
    QueryReading reading = {json_object(), STATUS_OK};
    request->query = field_root(reading.object, true);
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, add_parameter, &reading);
    TRY(reading.status);
    if (request->route->ignores_query) return STATUS_OK;
    return field_object(&request->query, request->route->parameters ? request->route->parameters : NAMES(NULL));
}

/* A follower may not have heard yet of a world that its caller has just made. */
static Status find_world(Request *request, bool has_waited)
{
    Follower *follower = request->site->follower;
    const char *name = json_string_value(optional(&request->path, "world").value);
    if (follower && strncmp(request->route->pattern, WORLDS_PATH, strlen(WORLDS_PATH)) == 0)
        TRY(follower_check_copy(follower));
    if (!name) return STATUS_OK;
    request->by_world_id = uuid_is_valid(name);
    const Status status = grant_find_world(request->grant, request->service, name, &request->world);
    if (status == STATUS_OK || !follower) return status;
    request->awaits_world = !has_waited;
    if (!has_waited) return STATUS_OK;
    return status == STATUS_WORLD_NOT_FOUND && follower_check_current(follower, &request->wait) != STATUS_OK
               ? STATUS_BUSY
               : status;
}

static Status check_role(Request *request)
{
    if (request->route->scope < SCOPE_WRITE || request->route->is_local) return STATUS_OK;
    request->forwards = request->site->follower != NULL;
    return cluster_check_write(request->site->cluster, request_header(request, FORWARDED_HEADER));
}

/* The primary judges the rest of a write that is forwarded: a follower's worlds may be behind. */
static Status check_target(Request *request, bool has_waited)
{
    if (!request->forwards) TRY(find_world(request, has_waited));
    if (request->awaits_world) return STATUS_OK;
    TRY(read_query(request));
    const char *length = request_header(request, "Content-Length");
    if (length && strtoull(length, NULL, 10) > admission_body_limit(request)) return admission_refuse_body(request);
    return headers_check_encoding(request);
}

static void answer_preflight(Request *request)
{
    request->reply.status = 204;
    reply_header(request, "Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE");
    reply_header(request, "Access-Control-Allow-Headers",
                 "Authorization, Content-Type, Idempotency-Key, If-Match, If-None-Match, X-Request-Id");
    reply_header(request, "Access-Control-Max-Age", "7200");
}

static Status check(Request *request, Buffer *allowed)
{
    const Site *site = request->site;
    const char *origin = request_header(request, "Origin");
    TRY(gate_check_source(site->gate, request_header(request, "Host"), origin));
    if (strcmp(request->method, "OPTIONS") == 0 && origin) {
        if (!gate_shares_with(site->gate, origin))
            return FAIL(STATUS_FORBIDDEN, "the Origin \"%.100s\" is not allowed; name it in --allow-origins", origin);
        answer_preflight(request);
        return STATUS_OK;
    }

    json_document_enter(&request->path_nodes);
    request->path = field_root(json_object(), true);
    const Status found =
        route_find(site->table, request->method, request->url, &request->route, request->path.value, allowed);
    json_document_leave();
    TRY(found);
    request->lane = request->route->lane;
    if (request->route->scope != SCOPE_NONE) TRY(check_caller(request));
    TRY(check_role(request));
    return check_target(request, false);
}

void admission_resume(Request *request)
{
    request->awaits_world = false;
    const Status status = check_target(request, true);
    if (status != STATUS_OK) reply_problem(request, status, NULL);
}

void admission_check(Request *request)
{
    Buffer allowed = {0};
    Status status = check(request, &allowed);
    if (status != STATUS_OK) reply_problem(request, status, NULL);
    if (status == STATUS_METHOD_NOT_ALLOWED) reply_header(request, "Allow", "%s", (const char *)allowed.data);
    buffer_free(&allowed);
}
