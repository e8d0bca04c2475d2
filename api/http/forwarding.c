#include "api/http/forwarding.h"

#include "api/http/admission.h"

#include <microhttpd.h>

typedef struct {
    Request *request;
    Exchange exchange;
} Forwarding;

/* The text is still as its sender escaped it, but for a query's "+", which libmicrohttpd has made a space. */
static void put_escaped(Buffer *target, const char *text)
{
    for (const uint8_t *at = (const uint8_t *)text; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '#')
            buffer_printf(target, "%%%02X", *at);
        else
            buffer_put_u8(target, *at == ' ' ? '+' : *at);
}

static enum MHD_Result put_argument(void *context, enum MHD_ValueKind kind, const char *name, const char *value)
{
    (void)kind;
    Buffer *target = context;
    buffer_put_u8(target, memchr(target->data, '?', target->size) ? '&' : '?');
    put_escaped(target, name);
    if (!value) return MHD_YES;
    buffer_put_u8(target, '=');
    put_escaped(target, value);
    return MHD_YES;
}

static void take_reply(Request *request, Exchange *exchange)
{
    static const char *const passed_on[] = {"Location",          "Voxel-Revision", "Voxel-World",     "Voxel-Note",
                                            "Idempotent-Replay", "Retry-After",    "WWW-Authenticate"};
    _Static_assert(COUNT_OF(passed_on) <= REPLY_HEADERS_MAX, "a reply has room for them all");
    Reply *reply = &request->reply;
    reply->status = (unsigned)exchange->http_status;
    if (exchange->reply.size) {
        reply->content_type = reply->status < 400 ? "application/json" : "application/problem+json";
        /* Without its last newline, which sealing puts back. */
        buffer_put(&reply->body, exchange->reply.data, exchange->reply.size - 1);
    }
    for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
        const char *value = address_reply_header(exchange->curl, passed_on[i]);
        if (value) reply_header(request, passed_on[i], "%s", value);
    }
}

static void finish(Wait *wait)
{
    request_finish_part(CONTAINER_OF(wait, Request, wait));
}

static void on_reply(Exchange *exchange)
{
    Forwarding *forwarding = CONTAINER_OF(exchange, Forwarding, exchange);
    Request *request = forwarding->request;
    const Status status = follower_check_forwarded(exchange);
    const int64_t sequence = status == STATUS_OK ? follower_sequence_after(request->site->follower, exchange) : 0;
    if (status == STATUS_OK)
        take_reply(request, exchange);
    else
        reply_problem(request, status, NULL);
    exchange_free(exchange);
    free(forwarding);
    buffer_free(&request->body);
    follower_await_sequence(request->site->follower, &request->wait, sequence, finish);
}

/* A read's are judged here, with the reply. libcurl would leave out an empty list, which must fail. */
static const char *precondition(const Request *request, const char *name)
{
    const char *list = route_only_reads(request->route) ? NULL : request_header(request, name);
    return list && !*list ? "," : list;
}

void forwarding_begin(Request *request)
{
    Buffer target = {0};
    put_escaped(&target, request->url);
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, put_argument, &target);
    char room[TOKEN_BYTES];
    const Bytes body = buffer_bytes(&request->body);
    const Forward forward = {.method = request->route->method,
                             .target = buffer_bytes(&target),
                             .body = request->route->body == BODY_NONE ? NULL : &body,
                             .token = admission_token(request, room),
                             .idempotency_key = request_header(request, "Idempotency-Key"),
                             .request_id = request->id,
                             .if_match = precondition(request, "If-Match"),
                             .if_none_match = precondition(request, "If-None-Match"),
                             .abandoned = &request->abandoned};
    Forwarding *forwarding = memory_alloc(sizeof *forwarding);
    forwarding->request = request;
    follower_forward(request->site->follower, &forward, &forwarding->exchange, on_reply);
    buffer_free(&target);
}
