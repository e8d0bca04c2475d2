#include "api/ws/peer.h"

#include "service/runtime/clock.h"
#include "service/runtime/metrics.h"
#include "service/values/limits.h"

#include <libwebsockets.h>

enum {
    MESSAGE_IN_MAX = 1 << 20,
    DISCARDED_MAX = 32 << 20,
    /* Past these, the client's further messages wait in its socket. Of edits, it may have more than its share while all
     * sockets together leave half of a world's queue free. */
    EDITS_WAITING_SHARE = 256,
    HUB_EDITS_WAITING_MAX = LIMIT_WAITING_EDITS / 2,
    HELD_BYTES_MAX = 3 << 20,
    ANSWER_BYTES_MAX = 256 << 10,
    /* Once all sockets together hold this much, one that sends a large message is closed. */
    HUB_HELD_BYTES_MAX = 128 << 20,
    SMALL_MESSAGE_BYTES = 4096,
    /* With more than this to write, no further message is made yet: it might have to wait, and take memory. */
    ROOM_TO_MAKE_BYTES = PORT_WRITE_BYTES / 4,
    CLOSING_US = 3000000,
    PING_US = 50000000,
    SILENCE_US = 180000000,
};

/* RFC 6455, section 5.2. Frames are made here, as libwebsockets would make a system call for each. */
enum { FRAME_CONTINUATION = 0, FRAME_TEXT = 1, FRAME_BINARY = 2, FRAME_CLOSE = 8, FRAME_PING = 9, FRAME_FINAL = 0x80 };
enum { LENGTH_IN_2_BYTES = 126, FRAGMENT_BYTES = UINT16_MAX };

void peer_wake(Peer *peer)
{
    port_ask_for_turn(&peer->port);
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

void peer_init(Peer *peer, PeerHome *home, Errands *errands, World *world, uint64_t address_hash)
{
    *peer = (Peer){home, errands, world_retain(world), .address_hash = address_hash};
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

bool peer_open(Peer *peer, Poller *poller, struct lws *socket)
{
    if (!port_open(&peer->port, poller, socket)) return false;
    peer->holds++;
    peer->last_pong_us = clock_elapsed_us();
    return true;
}

void peer_note_closed(Peer *peer)
{
    port_close(&peer->port);
    peer->has_left = true;
}

void peer_begin_errand(Peer *peer, Errand *errand, void (*come_back)(Errand *errand))
{
    errand->peer = peer;
    errand->come_back = come_back;
    errand->task.owner = world_key(peer->world);
    peer->holds++;
    errand_begin(peer->errands, errand);
}

bool peer_release(Peer *peer)
{
    if (--peer->holds > 0) return false;
    buffer_free(&peer->answers);
    shared_release(peer->sending);
    drop_incoming(peer);
    shared_release(peer->grant);
    free(peer->token);
    world_release(peer->world);
    return true;
}

static void pace_input(Peer *peer)
{
    const bool has_enough_edits =
        peer->edits_waiting >= EDITS_WAITING_SHARE && peer->home->edits_waiting >= HUB_EDITS_WAITING_MAX;
    port_pause(&peer->port, peer->is_occupied || has_enough_edits || peer->held_bytes >= HELD_BYTES_MAX ||
                                peer->answers.size - peer->first_answer >= ANSWER_BYTES_MAX);
}

void peer_count_waiting(Peer *peer, int edits, int64_t text_bytes)
{
    peer->edits_waiting += edits;
    if (edits) peer->home->edits_waiting += edits;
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
    if (peer->port.socket) {
        message_close(text, peer->binary);
        buffer_put_u32(&peer->answers, (uint32_t)text->size);
        buffer_put_u8(&peer->answers, peer->binary);
        buffer_put(&peer->answers, text->data, text->size);
    }
    buffer_free(text);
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

void peer_keep_time(Peer *peer, int64_t now_us)
{
    if (peer->edits_waiting) peer->closing_since_us = now_us;
    if ((peer->close_code && now_us - peer->closing_since_us > CLOSING_US) || now_us - peer->last_pong_us > SILENCE_US)
        port_shut_down(&peer->port);
    if (peer->awaits_pong || now_us - peer->last_pong_us < PING_US) return;
    peer->owes_ping = peer->awaits_pong = true;
    peer_wake(peer);
}

void peer_note_pong(Peer *peer)
{
    peer->awaits_pong = false;
    peer->last_pong_us = clock_elapsed_us();
}

/* No close frame can follow half a message. */
void peer_cut_off(Peer *peer)
{
    port_shut_down(&peer->port);
    shared_release(peer->sending);
    peer->sending = NULL;
    peer->sent_bytes = 0;
    peer_close(peer, LWS_CLOSE_STATUS_GOINGAWAY, STATUS_OK);
}

static void put_frame(Buffer *frames, int kind, Bytes payload)
{
    buffer_put_u8(frames, (uint8_t)kind);
    buffer_put_u8(frames, (uint8_t)LESSER(payload.size, (size_t)LENGTH_IN_2_BYTES));
    if (payload.size >= LENGTH_IN_2_BYTES) buffer_put_u16(frames, htons((uint16_t)payload.size));
    buffer_put(frames, payload.data, payload.size);
}

/* Puts the next fragment of a message, if there is room, and says whether that was its last. A message that one write
 * can hold is never cut. */
static bool put_fragment(Peer *peer, Buffer *frames, Bytes message, bool binary)
{
    const size_t size = LESSER(message.size - peer->sent_bytes, (size_t)FRAGMENT_BYTES);
    if (frames->size && frames->size + size > PORT_WRITE_BYTES) return false;
    const bool is_last = peer->sent_bytes + size == message.size;
    const int kind = peer->sent_bytes ? FRAME_CONTINUATION : binary ? FRAME_BINARY : FRAME_TEXT;
    put_frame(frames, kind | (is_last ? FRAME_FINAL : 0), (Bytes){message.data + peer->sent_bytes, size});
    peer->sent_bytes = is_last ? 0 : peer->sent_bytes + size;
    if (is_last) metrics_count(COUNTER_SOCKET_MESSAGES, 1);
    return is_last;
}

static bool put_sending(Peer *peer, Buffer *frames)
{
    if (!put_fragment(peer, frames, (Bytes){peer->sending->bytes, peer->sending->size}, peer->sending->binary))
        return false;
    shared_release(peer->sending);
    peer->sending = NULL;
    return true;
}

static bool put_answer(Peer *peer, Buffer *frames)
{
    Buffer *answers = &peer->answers;
    Reader reader = reader_over((Bytes){answers->data + peer->first_answer, answers->size - peer->first_answer});
    const size_t size = reader_u32(&reader);
    const bool binary = reader_u8(&reader);
    if (!put_fragment(peer, frames, (Bytes){reader_take(&reader, size), size}, binary)) return false;
    const Bytes rest = reader_rest(&reader);
    peer->first_answer = answers->size - rest.size;
    if (peer->first_answer < rest.size) return true;
    memmove(answers->data, rest.data, rest.size);
    answers->size = rest.size;
    peer->first_answer = 0;
    if (!rest.size) buffer_free(answers);
    return true;
}

/* Says whether all that there is to say has fitted. */
static bool put_messages(Peer *peer, Buffer *frames, Message *(*make)(void *context), void *context)
{
    for (;;) {
        if (!peer->sending && !peer->answers.size) {
            if (frames->size > ROOM_TO_MAKE_BYTES) return false;
            peer->sending = make(context);
        }
        if (!peer->sending && !peer->answers.size) return true;
        if (!(peer->sending ? put_sending(peer, frames) : put_answer(peer, frames))) return false;
    }
}

/* libwebsockets' own close does not wait for a client that is still sending. The connection is then reset, which can
 * cost the client its last receipts. So the frame is written here, and the socket is read until the client's comes. */
bool peer_write(Peer *peer, Message *(*make)(void *context), void *context)
{
    Buffer *frames = port_begin_write(&peer->port);
    if (peer->close_sent) return true;
    /* The library does not tell of an empty pong. */
    if (peer->owes_ping) put_frame(frames, FRAME_FINAL | FRAME_PING, bytes_of_text("?"));
    peer->owes_ping = false;
    if (!put_messages(peer, frames, make, context)) {
        peer_wake(peer);
    } else if (peer->close_code && !peer->edits_waiting) {
        const uint8_t code[] = {(uint8_t)(peer->close_code >> 8), (uint8_t)peer->close_code};
        put_frame(frames, FRAME_FINAL | FRAME_CLOSE, (Bytes){code, sizeof code});
        peer->close_sent = true;
    }
    pace_input(peer);
    return port_end_write(&peer->port);
}

bool peer_read(Peer *peer, Bytes piece, Buffer *text)
{
    port_note_input(&peer->port, piece.size);
    if (peer->close_code) return false;
    /* Closing while the client still sends would reset the connection, and lose the close code. */
    peer->incoming_bytes += piece.size;
    const bool too_large = peer->incoming_bytes > MESSAGE_IN_MAX, is_last = lws_is_final_fragment(peer->port.socket);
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
