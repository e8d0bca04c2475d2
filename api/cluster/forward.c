/* A write goes to the primary as its sender's own request, with the sender's token, so the primary alone judges it. */
#include "api/cluster/follower_state.h"

#include "api/cluster/follower.h"
#include "service/base/memory.h"

enum { PATIENCE_SECONDS = 120 };

static Status check(const Follower *follower, const Forward *forward, const Address *primary)
{
    if (follower->promoting) return FAIL(STATUS_NO_PRIMARY, "this follower is becoming the primary");
    if (!primary || follower->primary_epoch < follower->latest_epoch)
        return FAIL(STATUS_NO_PRIMARY, "this follower has found no primary");
    const char *const values[] = {forward->token, forward->idempotency_key, forward->if_match, forward->if_none_match};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (values[i] && (!*values[i] || strpbrk(values[i], "\r\n")))
            return FAIL(STATUS_INVALID,
                        "a token, an idempotency key or a list of ETags must be one line, and not empty");
    return STATUS_OK;
}

void follower_forward(Follower *follower, const Forward *forward, Exchange *exchange, void (*done)(Exchange *exchange))
{
    const Address *primary = follower->primary;
    *exchange = (Exchange){0};
    failure_capture(&exchange->failure, check(follower, forward, primary));
    if (exchange->failure.status != STATUS_OK) {
        done(exchange);
        return;
    }
    exchange_begin(exchange, primary, forward->method, forward->target, forward->body, PATIENCE_SECONDS);
    exchange->abandoned = forward->abandoned;
    address_add_header(&exchange->headers, FORWARDED_HEADER ": ", follower->lineage.id);
    address_add_header(&exchange->headers, "Authorization: Bearer ", forward->token);
    address_add_header(&exchange->headers, "Idempotency-Key: ", forward->idempotency_key);
    address_add_header(&exchange->headers, "X-Request-Id: ", forward->request_id);
    address_add_header(&exchange->headers, "If-Match: ", forward->if_match);
    address_add_header(&exchange->headers, "If-None-Match: ", forward->if_none_match);
    uplink_send(follower->uplink, exchange, done);
}

Status follower_check_forwarded(const Exchange *exchange)
{
    Status status = failure_raise(&exchange->failure);
    const bool is_known = exchange->http_status >= 200 && exchange->http_status < 600;
    if (status == STATUS_OK && !(is_known && address_reply_header(exchange->curl, POSITION_HEADER)))
        status = FAIL(STATUS_UNCONFIRMED, "the reply from %s (HTTP %ld) is not voxeld's", exchange->address->url,
                      exchange->http_status);
    if (status == STATUS_NO_PRIMARY)
        return FAIL(status, "%s, so nothing was written; try again shortly", status_detail());
    if (status != STATUS_UNCONFIRMED) return status;
    return FAIL(status,
                "%s, so the write may or may not have been made; look, or send it again with the same "
                "idempotency key",
                status_detail());
}

int64_t follower_sequence_after(Follower *follower, const Exchange *exchange)
{
    char *rest;
    const int64_t epoch = strtoll(address_reply_header(exchange->curl, POSITION_HEADER), &rest, 10),
                  sequence = strtoll(rest, NULL, 10);
    /* The daemon at that address may have become one of other worlds, and refused. */
    if (exchange->http_status >= 400) return 0;
    follower_hear(follower, epoch, sequence);
    return follower_check_lag(follower, WAIT_US) == STATUS_OK ? sequence : 0;
}
