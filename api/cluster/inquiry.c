#include "api/cluster/inquiry.h"

#include "api/wire/field.h"
#include "api/wire/json_in.h"
#include "api/wire/json_out.h"
#include "service/base/text.h"
#include "service/runtime/clock.h"
#include "service/runtime/latch.h"

enum {
    ASKING_SECONDS = 2,
    BACKUP_PATIENCE_SECONDS = 3600, /* a large backup is silent until it is ready */
    TOKEN_SECONDS = 600,            /* so that clocks need not agree closely */
    REVIEW_MS = 1000,
};

typedef struct {
    Exchange exchange;
    Latch done;
    JsonDocument reply;
} Inquiry;

static void wake_caller(Exchange *exchange)
{
    latch_open(&CONTAINER_OF(exchange, Inquiry, exchange)->done);
}

static void begin(Inquiry *inquiry, const Address *address, const char *path, int patience_seconds)
{
    *inquiry = (Inquiry){.done = LATCH_CLOSED};
    exchange_begin(&inquiry->exchange, address, "GET", (Bytes){(const uint8_t *)path, strlen(path)}, NULL,
                   patience_seconds);
    inquiry->exchange.is_own = true;
}

static Status sign(const TokenRules *tokens, Scope scope, char **token)
{
    const int64_t most = tokens->lifetime_max_seconds ? tokens->lifetime_max_seconds : TOKEN_SECONDS;
    Buffer claims = {0};
    out_open(&claims, NULL, '{');
    out_text(&claims, "sub", "follower");
    out_text(&claims, "scope", scope_names[scope]);
    out_integer(&claims, "exp", clock_now_ms() / 1000 + 1 + LESSER(most, TOKEN_SECONDS));
    if (tokens->audience) out_text(&claims, "aud", tokens->audience);
    out_close(&claims, '}');
    buffer_put_u8(&claims, 0);
    const Status status = token_sign((const char *)claims.data, tokens->secret, token);
    buffer_free(&claims);
    return status;
}

static Status send_signed(Inquiry *inquiry, Uplink *uplink, const TokenRules *tokens, Scope scope)
{
    char *token = NULL;
    if (tokens->secret) TRY(sign(tokens, scope, &token));
    address_add_header(&inquiry->exchange.headers, "Authorization: Bearer ", token);
    free(token);
    uplink_send(uplink, &inquiry->exchange, wake_caller);
    return STATUS_OK;
}

static Status await_reply(Inquiry *inquiry)
{
    const Exchange *exchange = &inquiry->exchange;
    const char *url = exchange->address->url;
    latch_wait(&inquiry->done);
    TRY(failure_raise(&exchange->failure));
    const bool is_json = json_parse(buffer_bytes(&exchange->reply), "the reply", &inquiry->reply) == STATUS_OK;
    if (exchange->http_status == 200 && (is_json || exchange->file >= 0)) return STATUS_OK;
    const char *detail = json_string_value(json_object_get(inquiry->reply.root, "detail"));
    if (!detail) return FAIL(STATUS_BUSY, "the reply from %s (HTTP %ld) is not voxeld's", url, exchange->http_status);
    if (exchange->http_status == 401)
        return FAIL(STATUS_INVALID, "%s refuses this daemon (%s); give both the same VOXELD_SECRET and token settings",
                    url, detail);
    return FAIL(STATUS_BUSY, "%s answers HTTP %ld: %s", url, exchange->http_status, detail);
}

static Status end(Inquiry *inquiry, Status status)
{
    json_document_free(&inquiry->reply);
    exchange_free(&inquiry->exchange);
    return status;
}

static Status read_answer(json_t *root, Answer *answer)
{
    const Field reply = field_root(root, false);
    const char *id = "", *hash = "";
    int part = PART_ALONE;
    TRY(field_keyword(required(&reply, "role"), part_names, PART_COUNT, &part));
    TRY(field_text(optional(&reply, "lineage"), LINEAGE_ID_BYTES - 1, &id));
    TRY(field_text(required(&reply, "hash"), 16, &hash));
    *answer = (Answer){.part = (Part)part, .position.hash = strtoull(hash, NULL, 16)};
    text_copy(answer->lineage.id, sizeof answer->lineage.id, id);
    TRY(field_integer(required(&reply, "epoch"), 0, INTEGER_MAX, &answer->lineage.epoch));
    TRY(field_integer(required(&reply, "sequence"), 0, INTEGER_MAX, &answer->position.sequence));
    return field_bool(required(&reply, "tokens"), &answer->has_tokens);
}

Status inquiry_ask(Uplink *uplink, const TokenRules *tokens, const Address *address, Answer *answer)
{
    Inquiry inquiry;
    begin(&inquiry, address, "/v1/replication", ASKING_SECONDS);
    curl_easy_setopt(inquiry.exchange.curl, CURLOPT_TIMEOUT, (long)ASKING_SECONDS);
    Status status = send_signed(&inquiry, uplink, tokens, SCOPE_READ);
    if (status == STATUS_OK) status = await_reply(&inquiry);
    if (status == STATUS_OK && read_answer(inquiry.reply.root, answer) != STATUS_OK)
        status = FAIL(STATUS_BUSY, "the reply from %s is not voxeld's: %s", address->url, status_detail());
    return end(&inquiry, status);
}

Status inquiry_fetch_backup(Uplink *uplink, const TokenRules *tokens, const Address *address, int file,
                            bool (*goes_on)(void *context), void *context)
{
    Inquiry inquiry;
    begin(&inquiry, address, "/v1/backup", BACKUP_PATIENCE_SECONDS);
    inquiry.exchange.file = file;
    const Status status = send_signed(&inquiry, uplink, tokens, SCOPE_ADMIN);
    if (status != STATUS_OK) return end(&inquiry, status);
    while (!inquiry.exchange.is_cancelled && !latch_wait_for(&inquiry.done, REVIEW_MS))
        inquiry.exchange.is_cancelled = !goes_on(context);
    return end(&inquiry, await_reply(&inquiry));
}
