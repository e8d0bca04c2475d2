#include "api/http/request.h"

#include "api/wire/commit_json.h"
#include "api/wire/edit_json.h"
#include "api/wire/json_out.h"
#include "api/wire/problem.h"
#include "service/base/text.h"
#include "service/runtime/log.h"

#include <microhttpd.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

enum { HEADER_BYTES_MAX = 1024 };

bool route_only_reads(const Route *route)
{
    return route->scope <= SCOPE_READ || strcmp(route->method, "GET") == 0;
}

int request_socket(const Request *request)
{
    return MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

void request_finish_part(Request *request)
{
    if (--request->unfinished == 0) request->on_finished(request);
}

const char *request_find_header(const Request *request, const char *name)
{
    const char *joined = json_string_value(json_object_get(request->joined_headers, name));
    return joined ? joined : MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

bool request_is_packed(const Request *request)
{
    const char *wanted = request->route->packed_type, *type = wanted ? request_header(request, "Content-Type") : NULL;
    return type && strcspn(type, "; \t") == strlen(wanted) && strncasecmp(type, wanted, strlen(wanted)) == 0;
}

Status request_expect_revision(Request *request, int64_t revision)
{
    Follower *follower = request->site->follower;
    if (!follower || revision <= world_revision(request->world)) return STATUS_OK;
    if (request->has_waited) return follower_check_current(follower, &request->wait);
    request->awaited_revision = revision;
    return STATUS_REVISION_NOT_FOUND;
}

static Status read_revision(Request *request, const Field *source, int64_t *revision)
{
    *revision = REVISION_NEWEST;
    TRY(field_revision(optional(source, "rev"), revision));
    request->reply.immutable = request->by_world_id && *revision != REVISION_NEWEST && source == &request->query;
    return request_expect_revision(request, *revision);
}

Status request_view(Request *request, const Field *source)
{
    int64_t revision;
    TRY(read_revision(request, source, &revision));
    TRY(view_open(request->world, revision, &request->view));
    request->reply.revision = request->view.revision;
    return STATUS_OK;
}

Status request_revision(Request *request, const Field *source, int64_t *revision)
{
    TRY(read_revision(request, source, revision));
    TRY(world_resolve_revision(request->world, revision));
    request->reply.revision = *revision;
    return STATUS_OK;
}

Status request_node(const Request *request, NodePos *node)
{
    static const char *const names[] = {"cx", "cy", "cz"};
    int64_t lod = 0;
    TRY(field_integer(optional(&request->query, "lod"), 0, LOD_MAX, &lod));
    node->lod = (int32_t)lod;
    for (int axis = 0; axis < 3; axis++)
        TRY(field_node_coordinate(required(&request->path, names[axis]), node->lod, &node->pos.axis[axis]));
    return STATUS_OK;
}

static void answer_edit(void *context, Status status, const Receipt *receipt)
{
    Request *request = context;
    if (status == STATUS_OK) {
        Buffer *out = reply_json(request, 200);
        out_open(out, NULL, '{');
        receipt_put_fields(out, receipt, request->world, TRUNCATE_FROM_BYTES);
        if (request->add_to_receipt) request->add_to_receipt(out, receipt, request->receipt_context);
        out_close(out, '}');
        request->reply.revision = receipt->revision;
        if (receipt->replayed) reply_header(request, "Idempotent-Replay", "true");
    } else {
        reply_problem(request, status, receipt);
    }
    request_finish_part(request);
}

static enum MHD_Result add_argument(void *context, enum MHD_ValueKind kind, const char *name, const char *value)
{
    (void)kind;
    buffer_put_string(context, name);
    buffer_put_string(context, value);
    return MHD_YES;
}

Status request_read_key(const Request *request, Edit *edit)
{
    const char *key = request_header(request, "Idempotency-Key");
    if (!key) return STATUS_OK;
    if (!*key || strlen(key) > LIMIT_LABEL_BYTES)
        return FAIL(STATUS_INVALID, "the Idempotency-Key header must have from 1 to %d bytes", LIMIT_LABEL_BYTES);
    /* The path after the world, so that a retry may name the world either way. */
    const char *path = strchr(request->url + strlen(WORLDS_PATH "/"), '/');
    Buffer arguments = {0};
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, add_argument, &arguments);
    edit_set_key(edit, request->grant->subject, key,
                 edit_fingerprint(request->method, path, buffer_bytes(&arguments), buffer_bytes(&request->body)));
    buffer_free(&arguments);
    return STATUS_OK;
}

Status request_submit(Request *request, Edit *edit, Status status)
{
    if (status == STATUS_OK) status = request_read_key(request, edit);
    if (status == STATUS_OK) status = grant_apply_to_edit(request->grant, request->service, edit);
    if (status != STATUS_OK) {
        edit_free(edit);
        return status;
    }
    edit->abandoned = &request->abandoned;
    edit->guard = request->edit_guard;
    edit->guard_context = request;
    request->unfinished++;
    status = sequencer_submit(service_sequencer(request->service), request->world, edit, answer_edit, request);
    if (status != STATUS_OK) request->unfinished--;
    return status;
}

Buffer *reply_bytes(Request *request, const char *content_type)
{
    request->reply.status = 200;
    request->reply.content_type = content_type;
    return &request->reply.body;
}

Buffer *reply_json(Request *request, unsigned status)
{
    Buffer *body = reply_bytes(request, "application/json");
    request->reply.status = status;
    return body;
}

void reply_blob(Request *request, const Blob *blob)
{
    reply_bytes(request, OCTET_STREAM);
    request->reply.blob = blob;
    request->reply.has_etag = true;
    request->reply.etag = blob->etag;
}

void reply_header(Request *request, const char *name, const char *format, ...)
{
    Reply *reply = &request->reply;
    char value[HEADER_BYTES_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    for (char *at = value; *at; at++)
        if (*at < ' ' || *at > '~') *at = '?';
    if (reply->header_count == REPLY_HEADERS_MAX) abort();
    reply->headers[reply->header_count].name = name;
    reply->headers[reply->header_count++].value = memory_copy_text(value);
}

void reply_must_revalidate(Request *request)
{
    request->reply.immutable = false;
}

void reply_finish(Request *request)
{
    Reply *reply = &request->reply;
    if (reply->content_type && strstr(reply->content_type, "json")) buffer_put_u8(&reply->body, '\n');
    if (!reply->has_etag && !reply->file_size && reply->status == 200 && strcmp(request->route->method, "GET") == 0) {
        reply->etag = hash_bytes(reply->body.data, reply->body.size, 0);
        reply->has_etag = true;
    }
}

void reply_free(Reply *reply)
{
    shared_release(reply->blob);
    if (reply->file_size) close(reply->file);
    buffer_free(&reply->body);
    for (int i = 0; i < reply->header_count; i++) free(reply->headers[i].value);
    *reply = (Reply){.revision = -1};
}

void reply_problem(Request *request, Status status, const Receipt *receipt)
{
    const Problem problem = problem_of(status);
    reply_free(&request->reply);
    Buffer *out = reply_bytes(request, "application/problem+json");
    request->reply.status = problem.http_status;
    refusal_to_json(out, status, receipt);

    if (problem.http_status == 503 || status == STATUS_RATE_LIMITED) reply_header(request, "Retry-After", "1");
    if (status == STATUS_UNAUTHORIZED) reply_header(request, "WWW-Authenticate", "Bearer");
    if (problem.http_status == 500)
        log_event(LOG_ERROR, status_detail(), (LogField[]){{"request_id", request->id, 0}, {"path", request->url, 0}},
                  2);
}
