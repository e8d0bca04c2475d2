#include "api/http/response.h"

#include "api/http/preconditions.h"
#include "service/base/text.h"
#include "service/runtime/clock.h"
#include "service/runtime/log.h"

#include <microhttpd.h>

enum { ETAG_BYTES = 19, NUMBER_BYTES = 24, TIMING_BYTES = 512 };

typedef void HeaderSink(void *context, const char *name, const char *value);

static void format_etag(uint64_t etag, char text[ETAG_BYTES])
{
    text[0] = text[17] = '"';
    text_put_hex(text + 1, etag);
    text[18] = '\0';
}

static void put_duration(Buffer *text, const char *name, int64_t spent_us)
{
    if (text->size) buffer_put_text(text, ", ");
    buffer_put_text(text, name);
    buffer_put_text(text, ";dur=");
    buffer_put_decimal(text, spent_us / 1000);
    const char decimals[] = {'.', (char)('0' + spent_us / 100 % 10), (char)('0' + spent_us / 10 % 10),
                             (char)('0' + spent_us % 10)};
    buffer_put(text, decimals, sizeof decimals);
}

static void put_timing(const Request *request, HeaderSink *put, void *context)
{
    uint8_t room[TIMING_BYTES];
    Buffer text = {room, 0, sizeof room};
    put_duration(&text, "queue", request->started_us - request->queued_us);
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        if (request->stages_us[stage]) put_duration(&text, stage_names[stage], request->stages_us[stage]);
    put_duration(&text, "work", request->finished_us - request->started_us);
    put_duration(&text, "total", request->finished_us - request->arrived_us);
    buffer_put_u8(&text, 0);
    put(context, "Server-Timing", (const char *)room);
}

static void put_position(const Request *request, HeaderSink *put, void *context)
{
    char text[POSITION_TEXT_BYTES];
    if (!request_header(request, FORWARDED_HEADER)) return;
    cluster_position(request->site->cluster, text);
    put(context, POSITION_HEADER, text);
}

static void put_headers(const Request *request, HeaderSink *put, void *context)
{
    const Reply *reply = &request->reply;
    if (reply->content_type && reply->status != 304) put(context, "Content-Type", reply->content_type);
    if (reply->has_etag) {
        char etag[ETAG_BYTES];
        format_etag(reply->etag, etag);
        put(context, "ETag", etag);
    }
    const bool is_private = request->grant && request->grant->from_token;
    put(context, "Cache-Control",
        !reply->immutable ? "no-cache"
        : is_private      ? "private, max-age=31536000, immutable"
                          : "public, max-age=31536000, immutable");
    if (reply->revision >= 0) {
        uint8_t digits[NUMBER_BYTES] = {0};
        buffer_put_decimal(&(Buffer){digits, 0, sizeof digits}, reply->revision);
        put(context, "Voxel-Revision", (const char *)digits);
        put(context, "Voxel-World", world_info(request->world)->id);
    }
    for (int i = 0; i < reply->header_count; i++) put(context, reply->headers[i].name, reply->headers[i].value);
    if (!request->route || request->route->scope > SCOPE_READ) put_position(request, put, context);
    put(context, "X-Request-Id", request->id);
    if (!reply->blob) put(context, "X-Content-Type-Options", "nosniff");
    put_timing(request, put, context);

    if (!gate_shares_with_any(request->site->gate)) return;
    const char *origin = request_header(request, "Origin");
    put(context, "Vary", "Origin");
    if (!gate_shares_with(request->site->gate, origin)) return;
    put(context, "Access-Control-Allow-Origin", origin);
    put(context, "Access-Control-Expose-Headers",
        "ETag, Voxel-Revision, Voxel-World, Voxel-Note, Idempotent-Replay, Location, Retry-After, Server-Timing, "
        "X-Request-Id, "
        "Content-Disposition");
}

void response_seal(Request *request)
{
    reply_finish(request);
    if (request->reply.status == 200 && route_only_reads(request->route)) {
        preconditions_apply_to_read(request);
        if (request->reply.status >= 400) reply_finish(request);
    }
    request->finished_us = clock_elapsed_us();
    if (!request->started_us) request->queued_us = request->started_us = request->arrived_us;
}

uint64_t response_size(const Reply *reply)
{
    return reply->blob ? reply->blob->size : reply->constant.size + reply->file_size + reply->body.size;
}

static void add_to_response(void *context, const char *name, const char *value)
{
    MHD_add_response_header(context, name, value);
}

/* The request outlives the response's sending, so the response only borrows its bytes. libmicrohttpd leaves the body
 * out of a 304 or a HEAD by itself. */
bool response_queue(Request *request)
{
    Reply *reply = &request->reply;
    const Bytes body = reply->blob            ? blob_bytes(reply->blob)
                       : reply->constant.size ? reply->constant
                                              : buffer_bytes(&reply->body);
    struct MHD_Response *response =
        reply->file_size ? MHD_create_response_from_fd64(reply->file_size, reply->file)
                         : MHD_create_response_from_buffer(body.size, (void *)body.data, MHD_RESPMEM_PERSISTENT);
    if (!response) return false;
    reply->file_size = 0;
    put_headers(request, add_to_response, response);
    const bool queued = MHD_queue_response(request->connection, reply->status, response) == MHD_YES;
    MHD_destroy_response(response);
    return queued;
}

static void add_to_text(void *context, const char *name, const char *value)
{
    buffer_printf(context, "%s: %s\r\n", name, value);
}

void response_send_raw(Request *request, int socket)
{
    const Reply *reply = &request->reply;
    Buffer text = {0};
    buffer_printf(&text, "HTTP/1.1 %u %s\r\nConnection: close\r\nContent-Length: %zu\r\n", reply->status,
                  MHD_get_reason_phrase_for(reply->status), reply->body.size);
    put_headers(request, add_to_text, &text);
    buffer_put_text(&text, "\r\n");
    if (strcmp(request->method, "HEAD") != 0) buffer_put(&text, reply->body.data, reply->body.size);
    send(socket, text.data, text.size, MSG_DONTWAIT | MSG_NOSIGNAL);
    buffer_free(&text);
}

/* The query is left out of the log, as callers put things there that they should not. */
void response_count(Request *request)
{
    const int64_t spent_us = request->finished_us - request->arrived_us;
    const RouteTable *table = &request->site->table;
    RouteCounts *counts =
        &request->site->traffic->counts[request->route ? (size_t)(request->route - table->routes) : table->count];
    int bucket = 0;
    while (bucket < DURATION_BUCKETS && spent_us > duration_bounds_us[bucket]) bucket++;
    counts->by_class[request->reply.status / 100]++;
    counts->by_duration[bucket]++;
    counts->total_us += (uint64_t)spent_us;
    if (!request->site->options.logs_requests) return;

    const bool has_subject = request->grant && request->grant->from_token;
    const LogField fields[] = {{"request_id", request->id, 0},
                               {"method", request->method, 0},
                               {"path", request->url, 0},
                               {"status", NULL, request->reply.status},
                               {"ms", NULL, (double)spent_us / 1000},
                               {"bytes", NULL, (double)response_size(&request->reply)},
                               {"subject", has_subject ? request->grant->subject : "", 0}};
    log_event(LOG_INFO, "request", fields, COUNT_OF(fields) - !has_subject);
}
