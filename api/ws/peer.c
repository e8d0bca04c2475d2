#include "api/ws/peer.h"

#include "service/runtime/clock.h"
#include "service/runtime/metrics.h"

#include <libwebsockets.h>

enum {
    MESSAGE_IN_MAX = 1 << 20,
    DISCARDED_MAX = 32 << 20,
    /* What libwebsockets cannot write at once it copies, for each client. Fragments keep that small. */
    FRAGMENT_BYTES = 64 << 10,
    /* Past these, the client's further messages wait in its socket. */
    EDITS_WAITING_MAX = 256,
    HELD_BYTES_MAX = 3 << 20,
    ANSWER_BYTES_MAX = 256 << 10,
    /* Once all sockets together hold this much, one that sends a large message is closed. */
    HUB_HELD_BYTES_MAX = 128 << 20,
    SMALL_MESSAGE_BYTES = 4096,
    CLOSING_US = 3000000,
};

_Static_assert(MESSAGE_HEADROOM >= LWS_PRE, "libwebsockets writes a frame's header before the payload");

void peer_wake(Peer *peer)
{
    if (!peer->socket || peer->waiting_since_us) return;
    peer->waiting_since_us = clock_elapsed_us();
    lws_callback_on_writable(peer->socket);
}

static void hold_bytes(Peer *peer, int64_t bytes)
{
    peer->held_bytes += (size_t)bytes;
    peer->home->held_bytes += (size_t)bytes;
}

static void drop_incoming(Peer *peer)
{
    hold_bytes(peer, -(int64_t)peer->incoming.size);
    buffer_free(&peer->incoming);
}

void peer_init(Peer *peer, PeerHome *home, World *world, uint64_t address_hash)
{
    *peer = (Peer){home, world_retain(world), .address_hash = address_hash};
}

void peer_set_grant(Peer *peer, const Grant *grant, const char *token)
{
    shared_retain(grant);
    shared_release(peer->grant);
    peer->grant = grant;
    if (!peer->home->follower || !grant->from_token) return;
    free(peer->token);
    peer->token = memory_copy_text(token);
}

void peer_set_socket(Peer *peer, struct lws *socket)
{
    peer->socket = socket;
    peer->holds += socket != NULL;
    peer->has_left = !socket;
}

void peer_begin_errand(Peer *peer, Errand *errand, void (*come_back)(Errand *errand))
{
    errand->peer = peer;
    errand->come_back = come_back;
    errand->task.owner = world_key(peer->world);
    peer->holds++;
    errand_begin(peer->home->errands, errand);
}

bool peer_release(Peer *peer)
{
    if (--peer->holds > 0) return false;
    for (size_t i = peer->first_answer; i < peer->answer_count; i++) shared_release(peer->answers[i]);
    free((void *)peer->answers);
    shared_release(peer->sending);
    drop_incoming(peer);
    shared_release(peer->grant);
    free(peer->token);
    world_release(peer->world);
    return true;
}

static void pace_input(Peer *peer)
{
    const bool pause = peer->is_occupied || peer->edits_waiting >= EDITS_WAITING_MAX ||
                       peer->held_bytes >= HELD_BYTES_MAX || peer->answer_bytes >= ANSWER_BYTES_MAX;
    if (!peer->socket || pause == peer->input_paused) return;
    peer->input_paused = pause;
    lws_rx_flow_control(peer->socket,
                        LWS_RXFLOW_REASON_USER_BOOL | LWS_RXFLOW_REASON_FLAG_PROCESS_NOW |
                            (pause ? LWS_RXFLOW_REASON_APPLIES_DISABLE : LWS_RXFLOW_REASON_APPLIES_ENABLE));
}

void peer_count_waiting(Peer *peer, int edits, int64_t text_bytes)
{
    peer->edits_waiting += edits;
    hold_bytes(peer, text_bytes);
    pace_input(peer);
}

void peer_set_occupied(Peer *peer, bool is_occupied)
{
    peer->is_occupied = is_occupied;
    pace_input(peer);
}

void peer_set_binary(Peer *peer, bool binary)
{
    peer->binary = binary;
}

void peer_answer(Peer *peer, Buffer *text)
{
    Message *message = *ARRAY_PUSH(peer->answers, peer->answer_count) = message_finish(text, peer->binary);
    peer->answer_bytes += message->shared.bytes;
    peer_wake(peer);
    pace_input(peer);
}

void peer_answer_error(Peer *peer, const char *id, Status status)
{
    Buffer text = message_begin_error(id, status);
    peer_answer(peer, &text);
}

void peer_close(Peer *peer, int close_code, Status status)
{
    if (peer->close_code) return;
    if (status != STATUS_OK) peer_answer_error(peer, NULL, status);
    peer->close_code = close_code;
    peer->closing_since_us = clock_elapsed_us();
    peer_wake(peer);
}

bool peer_check(Peer *peer)
{
    Status status = grant_require(peer->grant, SCOPE_READ);
    if (status != STATUS_OK) peer_close(peer, LWS_CLOSE_STATUS_POLICY_VIOLATION, status);
    if (world_is_deleted(peer->world))
        peer_close(peer, LWS_CLOSE_STATUS_GOINGAWAY,
                   FAIL(STATUS_WORLD_NOT_FOUND, "the world \"%s\" was deleted", world_info(peer->world)->name));
    return !peer->close_code;
}

void peer_hurry_close(Peer *peer, int64_t now_us)
{
    if (peer->edits_waiting) peer->closing_since_us = now_us;
    if (now_us - peer->closing_since_us > CLOSING_US) shutdown(lws_get_socket_fd(peer->socket), SHUT_RDWR);
}

/* No close frame can follow half a message. */
void peer_cut_off(Peer *peer)
{
    shutdown(lws_get_socket_fd(peer->socket), SHUT_RDWR);
    shared_release(peer->sending);
    peer->sending = NULL;
    peer->sent_bytes = 0;
    peer_close(peer, LWS_CLOSE_STATUS_GOINGAWAY, STATUS_OK);
}

static Message *next_answer(Peer *peer)
{
    Message *message = peer->answers[peer->first_answer++];
    peer->answer_bytes -= message->shared.bytes;
    if (peer->first_answer * 2 >= peer->answer_count) {
        peer->answer_count -= peer->first_answer;
        memmove((void *)peer->answers, (void *)(peer->answers + peer->first_answer),
                peer->answer_count * sizeof(Message *));
        peer->first_answer = 0;
    }
    pace_input(peer);
    return message;
}

/* The header of a later fragment lands on the message's own bytes, which other peers still need. */
static bool write_fragment(Peer *peer)
{
    Message *message = peer->sending;
    const size_t size = LESSER(message->size - peer->sent_bytes, (size_t)FRAGMENT_BYTES);
    const bool is_first = peer->sent_bytes == 0, is_last = peer->sent_bytes + size == message->size;
    uint8_t *payload = (uint8_t *)message + offsetof(Message, bytes) + peer->sent_bytes, covered[MESSAGE_HEADROOM];
    memcpy(covered, payload - MESSAGE_HEADROOM, sizeof covered);
    const int flags = lws_write_ws_flags(message->binary ? LWS_WRITE_BINARY : LWS_WRITE_TEXT, is_first, is_last);
    const bool written = lws_write(peer->socket, payload, size, (enum lws_write_protocol)flags) >= 0;
    memcpy(payload - MESSAGE_HEADROOM, covered, sizeof covered);

    peer->sent_bytes += size;
    if (is_last) {
        shared_release(message);
        peer->sending = NULL;
        peer->sent_bytes = 0;
        metrics_count(COUNTER_SOCKET_MESSAGES, 1);
    }
    return written;
}

/* libwebsockets' own close does not wait for a client that is still sending. The connection is then reset, which can
 * cost the client its last receipts. So the frame is written here, and the socket is read until the client's comes. */
static bool write_close(Peer *peer)
{
    enum { FINAL_CLOSE_FRAME = 0x88 };
    const uint8_t frame[] = {FINAL_CLOSE_FRAME, 2, (uint8_t)(peer->close_code >> 8), (uint8_t)peer->close_code};
    uint8_t room[LWS_PRE + sizeof frame];
    memcpy(room + LWS_PRE, frame, sizeof frame);
    peer->close_sent = true;
    return lws_write(peer->socket, room + LWS_PRE, sizeof frame, LWS_WRITE_RAW) >= 0;
}

/* One write for each call: a second would corrupt the stream if the first was partial. */
bool peer_write(Peer *peer, Message *(*make)(void *context), void *context)
{
    peer->waiting_since_us = 0;
    if (!peer->sending) peer->sending = peer->first_answer < peer->answer_count ? next_answer(peer) : make(context);
    const bool may_close = peer->close_code && !peer->edits_waiting;
    if (!peer->sending && may_close) return peer->close_sent || write_close(peer);
    if (peer->sending && !write_fragment(peer)) return false;

    const bool has_answers = peer->sending || peer->first_answer < peer->answer_count;
    if (has_answers || may_close) peer_wake(peer);
    return true;
}

bool peer_read(Peer *peer, Bytes piece, Buffer *text)
{
    if (peer->close_code) return false;
    /* Closing while the client still sends would reset the connection, and lose the close code. */
    peer->incoming_bytes += piece.size;
    const bool too_large = peer->incoming_bytes > MESSAGE_IN_MAX, is_last = lws_is_final_fragment(peer->socket);
    if (too_large) drop_incoming(peer);
    if (too_large && (is_last || peer->incoming_bytes > DISCARDED_MAX))
        peer_close(peer, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE,
                   FAIL(STATUS_TOO_LARGE, "a message may have %d MiB at most; send larger edits over HTTP",
                        MESSAGE_IN_MAX >> 20));
    if (too_large) return false;

    if (peer->incoming_bytes > SMALL_MESSAGE_BYTES && peer->home->held_bytes > HUB_HELD_BYTES_MAX) {
        drop_incoming(peer);
        peer_close(peer, CLOSE_TRY_LATER,
                   FAIL(STATUS_BUSY, "too many large messages are on their way; connect again shortly"));
        return false;
    }

    buffer_put(&peer->incoming, piece.data, piece.size);
    hold_bytes(peer, (int64_t)piece.size);
    if (!is_last) return false;
    peer->incoming_bytes = 0;
    *text = peer->incoming;
    peer->incoming = (Buffer){0};
    return true;
}
