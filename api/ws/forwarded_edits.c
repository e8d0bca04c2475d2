#include "api/ws/forwarded_edits.h"

#include "api/cluster/follower.h"
#include "api/wire/edit_json.h"
#include "api/wire/json_in.h"
#include "api/wire/json_out.h"

#include <stdio.h>

typedef struct ForwardedEdit {
    ForwardedEdits *queue;
    WaitingEdit *waiting;
    Buffer body;
    char *key, *token;
    Exchange exchange;
    Wait wait;
    Errand errand;
    struct ForwardedEdit *next;
} ForwardedEdit;

static Status write_answer(ForwardedEdit *edit, JsonDocument *reply)
{
    TRY(follower_check_forwarded(&edit->exchange));
    if (json_parse(buffer_bytes(&edit->exchange.reply), "the primary's reply", reply) != STATUS_OK)
        return STATUS_UNCONFIRMED;
    const bool failed = edit->exchange.http_status != 200;
    Buffer *answer = &edit->waiting->answer;
    *answer = message_begin(failed ? "error" : "receipt", edit->waiting->id);
    const char *name;
    json_t *value;
    json_object_foreach (reply->root, name, value)
        if (!failed || strcmp(name, "title") != 0) out_value(answer, name, value);
    return STATUS_OK;
}

static void answer(Wait *wait)
{
    ForwardedEdit *edit = CONTAINER_OF(wait, ForwardedEdit, wait);
    errand_return(&edit->waiting->errand);
    errand_return(&edit->errand);
}

static void on_reply(Exchange *exchange)
{
    ForwardedEdit *edit = CONTAINER_OF(exchange, ForwardedEdit, exchange);
    JsonDocument reply = {0};
    const Status status = write_answer(edit, &reply);
    if (status != STATUS_OK) edit->waiting->answer = message_begin_error(edit->waiting->id, status);
    Follower *follower = edit->errand.peer->home->follower;
    const int64_t sequence = status == STATUS_OK ? follower_sequence_after(follower, exchange) : 0;
    json_document_free(&reply);
    exchange_free(exchange);
    follower_await_sequence(follower, &edit->wait, sequence, answer);
}

static void send_first(ForwardedEdits *queue);

static void send_next(Errand *errand)
{
    ForwardedEdit *edit = CONTAINER_OF(errand, ForwardedEdit, errand);
    ForwardedEdits *queue = edit->queue;
    queue->first = edit->next;
    buffer_free(&edit->body);
    free(edit->key);
    free(edit->token);
    free(edit);
    if (queue->first) send_first(queue);
}

static void send_first(ForwardedEdits *queue)
{
    ForwardedEdit *edit = queue->first;
    Peer *peer = edit->waiting->errand.peer;
    char target[64];
    const int length = snprintf(target, sizeof target, "/v1/worlds/%s" EDITS_PATH, world_info(peer->world)->id);
    const Bytes body = buffer_bytes(&edit->body);
    const Forward forward = {.method = "POST",
                             .target = {(const uint8_t *)target, (size_t)length},
                             .body = &body,
                             .token = edit->token,
                             .idempotency_key = edit->key};
    peer_begin_errand(peer, &edit->errand, send_next);
    follower_forward(peer->home->follower, &forward, &edit->exchange, on_reply);
}

void forwarded_edits_add(ForwardedEdits *queue, WaitingEdit *waiting, Buffer body, const char *key)
{
    ForwardedEdit *edit = memory_alloc(sizeof *edit);
    *edit = (ForwardedEdit){queue, waiting, .body = body, .key = memory_copy_text(key),
                            .token = memory_copy_text(waiting->errand.peer->token)};
    const bool is_first = !queue->first;
    *(is_first ? &queue->first : &queue->last->next) = edit;
    queue->last = edit;
    if (is_first) send_first(queue);
}
