#include "api/ws/requests.h"

#include "api/wire/commit_json.h"
#include "api/wire/edit_json.h"
#include "api/wire/json_in.h"
#include "api/wire/json_out.h"

enum { PARSE_HERE_BYTES = 16 << 10, ID_BYTES_MAX = 255 };

typedef enum {
    TYPE_SUBSCRIBE,
    TYPE_UNSUBSCRIBE,
    TYPE_EDIT,
    TYPE_AUTH,
    TYPE_PING,
    TYPE_PRESENCE,
    TYPE_COUNT
} MessageType;
static const char *const type_names[TYPE_COUNT] = {"subscribe", "unsubscribe", "edit", "auth", "ping", "presence"};

typedef struct {
    Errand errand;
    Client *client;
    Buffer text;
    JsonDocument document;
    Failure failure;
    char *id;
    int type;
    Edit *edit; /* NULL on a follower, whose block types may be behind */
    char *key;
    Buffer body; /* the edit alone, if it has a key or is forwarded */
    int64_t awaited_revision;
    Wait wait;
} Parsed;

static Status read_id(Field field, char **id)
{
    const char *text;
    int64_t number;
    if (!field.value) return STATUS_OK;
    TRY(json_is_number(field.value) ? field_integer(field, -INTEGER_MAX, INTEGER_MAX, &number)
                                    : field_text(field, ID_BYTES_MAX, &text));
    Buffer json = {0};
    out_value(&json, NULL, field.value);
    buffer_put_u8(&json, 0);
    *id = (char *)json.data;
    return STATUS_OK;
}

static Status read_edit(Parsed *parsed, const Field *message, const Peer *peer)
{
    const char *key = NULL;
    TRY(field_object(message, NAMES("type", "id", "idempotency_key", EDIT_FIELDS)));
    TRY(edit_key_from_json(message, &key));
    parsed->key = memory_copy_text(key);
    if (key || peer->home->follower) edit_put_alone(&parsed->body, message);
    if (peer->home->follower) return STATUS_OK;

    const BlockTable *blocks = world_blocks(peer->world);
    parsed->edit = edit_create();
    Status status = edit_from_json(message, blocks, parsed->edit);
    block_table_release(blocks);
    return status;
}

/* On any thread: it reads nothing of the peer that changes. */
static Status parse(Parsed *parsed, const Peer *peer)
{
    TRY(json_parse(buffer_bytes(&parsed->text), "the message", &parsed->document));
    const Field message = field_root(parsed->document.root, false);
    TRY(read_id(optional(&message, "id"), &parsed->id));
    TRY(field_keyword(required(&message, "type"), type_names, TYPE_COUNT, &parsed->type));
    return parsed->type == TYPE_EDIT ? read_edit(parsed, &message, peer) : STATUS_OK;
}

static void send_edit_answer(Errand *errand)
{
    WaitingEdit *waiting = CONTAINER_OF(errand, WaitingEdit, errand);
    peer_count_waiting(errand->peer, -1, -waiting->text_bytes);
    peer_answer(errand->peer, &waiting->answer);
    free(waiting->id);
    free(waiting);
}

static void write_edit_answer(void *context, Status status, const Receipt *receipt)
{
    WaitingEdit *waiting = context;
    waiting->answer =
        status == STATUS_OK ? message_begin("receipt", waiting->id) : message_begin_error(waiting->id, status);
    if (status == STATUS_OK)
        receipt_put_fields(&waiting->answer, receipt, waiting->errand.peer->world, TRUNCATE_FROM_BYTES);
    receipt_put_conflict(&waiting->answer, status, receipt);
    errand_return(&waiting->errand);
}

static WaitingEdit *begin_waiting(Peer *peer, Parsed *parsed)
{
    WaitingEdit *waiting = memory_copy(&(WaitingEdit){.id = parsed->id}, sizeof *waiting);
    parsed->id = NULL;
    peer_begin_errand(peer, &waiting->errand, send_edit_answer);
    peer_count_waiting(peer, 1, waiting->text_bytes = (int64_t)parsed->text.size);
    return waiting;
}

static Status forward_edit(Peer *peer, Parsed *parsed)
{
    TRY(grant_require(peer->grant, SCOPE_WRITE));
    forwarded_edits_add(&parsed->client->forwarded, begin_waiting(peer, parsed), parsed->body, parsed->key);
    parsed->body = (Buffer){0};
    return STATUS_OK;
}

static Status submit_edit(Peer *peer, Parsed *parsed)
{
    TRY(grant_apply_to_edit(peer->grant, peer->home->service, parsed->edit));
    TRY(cluster_check_write(peer->home->cluster, NULL));
    if (parsed->key)
        edit_set_key(parsed->edit, peer->grant->subject, parsed->key,
                     edit_fingerprint("POST", EDITS_PATH, (Bytes){0}, buffer_bytes(&parsed->body)));

    WaitingEdit *waiting = begin_waiting(peer, parsed);
    Edit *edit = parsed->edit;
    parsed->edit = NULL;
    edit->abandoned = &peer->has_left;
    Status status =
        sequencer_submit(service_sequencer(peer->home->service), peer->world, edit, write_edit_answer, waiting);
    if (status != STATUS_OK) write_edit_answer(waiting, status, NULL);
    return STATUS_OK;
}

/* A token that is refused leaves the old one in force. */
static Status renew_token(Peer *peer, const Field *message)
{
    const char *token = "";
    const Grant *grant;
    TRY(field_object(message, NAMES("type", "id", "token")));
    TRY(field_text(required(message, "token"), TOKEN_BYTES_MAX, &token));
    TRY(gate_admit(peer->home->gate, token, &grant));
    Status status = grant_require_world(grant, peer->world);
    if (status == STATUS_OK) peer_set_grant(peer, grant, token);
    shared_release(grant);
    return status;
}

static Status show_movers(Client *client, const Field *message)
{
    const Peer *peer = &client->peer;
    Troupe *troupe;
    TRY(field_object(message, NAMES("type", "id", "movers")));
    TRY(grant_require_token(peer->grant));
    while (!client->source) entropy_fill(&client->source, sizeof client->source);
    TRY(troupe_from_json(required(message, "movers"), world_info(peer->world)->id, client->source,
                         peer->grant->from_token ? peer->grant->subject : NULL, &troupe));
    return board_show(cluster_board(peer->home->cluster), troupe);
}

void requests_withdraw(Client *client)
{
    if (!client->source) return;
    board_show(cluster_board(client->peer.home->cluster),
               troupe_create_empty(world_info(client->peer.world)->id, client->source));
    client->source = 0;
}

static Status act(Peer *peer, Parsed *parsed)
{
    static const char *const acknowledgements[TYPE_COUNT] = {[TYPE_UNSUBSCRIBE] = "unsubscribed",
                                                             [TYPE_AUTH] = "authenticated",
                                                             [TYPE_PING] = "pong",
                                                             [TYPE_PRESENCE] = "shown"};
    const Field message = field_root(parsed->document.root, false);
    TRY(gate_charge(peer->home->gate, peer->grant, peer->address_hash));
    TRY(failure_raise(&parsed->failure));
    if (parsed->type != TYPE_AUTH) TRY(grant_require(peer->grant, SCOPE_READ));
    if (parsed->type == TYPE_EDIT) return parsed->edit ? submit_edit(peer, parsed) : forward_edit(peer, parsed);
    if (parsed->type == TYPE_SUBSCRIBE)
        return subscription_start(parsed->client->subscriber, &message, parsed->id, &parsed->awaited_revision,
                                  &parsed->wait);

    TRY(parsed->type == TYPE_AUTH       ? renew_token(peer, &message)
        : parsed->type == TYPE_PRESENCE ? show_movers(parsed->client, &message)
                                        : field_object(&message, NAMES("type", "id")));
    if (parsed->type == TYPE_PRESENCE && !parsed->id) return STATUS_OK;
    if (parsed->type == TYPE_UNSUBSCRIBE) subscription_end(parsed->client->subscriber);
    Buffer text = message_begin(acknowledgements[parsed->type], parsed->id);
    peer_answer(peer, &text);
    return STATUS_OK;
}

static void finish_later(Errand *errand);

/* Only a message that has to wait leaves the stack. */
static Parsed *set_aside(const Parsed *parsed)
{
    Parsed *kept = memory_copy(parsed, sizeof *kept);
    peer_set_occupied(&kept->client->peer, true);
    peer_begin_errand(&kept->client->peer, &kept->errand, finish_later);
    return kept;
}

static void end_wait(Wait *wait)
{
    errand_return(&CONTAINER_OF(wait, Parsed, wait)->errand);
}

static void finish(Parsed *parsed)
{
    Peer *peer = &parsed->client->peer;
    const bool has_waited = parsed->awaited_revision;
    Status status = peer->port.socket && !peer->close_code ? act(peer, parsed) : STATUS_OK;
    if (parsed->awaited_revision && !has_waited) {
        parsed = set_aside(parsed);
        follower_await_revision(peer->home->follower, &parsed->wait, peer->world, parsed->awaited_revision, end_wait);
        return;
    }
    if (status != STATUS_OK) peer_answer_error(peer, parsed->id, status);
    peer_count_waiting(peer, 0, -(int64_t)parsed->text.size);
    peer_set_occupied(peer, false);
    edit_free(parsed->edit);
    json_document_free(&parsed->document);
    buffer_free(&parsed->text);
    buffer_free(&parsed->body);
    free(parsed->id);
    free(parsed->key);
}

static void finish_later(Errand *errand)
{
    Parsed *parsed = CONTAINER_OF(errand, Parsed, errand);
    finish(parsed);
    free(parsed);
}

static void parse_elsewhere(Task *task)
{
    Parsed *parsed = CONTAINER_OF(task, Parsed, errand.task);
    failure_capture(&parsed->failure, parse(parsed, parsed->errand.peer));
    errand_return(&parsed->errand);
}

void requests_take(Client *client, Buffer text)
{
    Peer *peer = &client->peer;
    Parsed parsed = {.client = client, .text = text};
    if (text.size > PARSE_HERE_BYTES) {
        pool_submit(service_pool(peer->home->service, LANE_LONG_READ), &set_aside(&parsed)->errand.task,
                    parse_elsewhere);
        return;
    }
    failure_capture(&parsed.failure, parse(&parsed, peer));
    finish(&parsed);
}
