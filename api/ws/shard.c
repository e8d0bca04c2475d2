#include "api/ws/shard.h"

#include "api/ws/requests.h"
#include "service/runtime/clock.h"
#include "service/runtime/thread.h"

#include <libwebsockets.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

enum {
    /* A crowd is looked over in the course of a second, and the library runs as often. */
    TICKS_A_LAP = 10,
    LOOKS_A_TICK_MIN = 256,
    /* With this many edits under way, their receipts are worth gathering. */
    ERRANDS_FOR_A_NAP = 128,
    /* A socket that takes nothing for the first of these counts as stalled, and after the second as stuck. */
    STALL_US = 100000,
    STUCK_US = 1000000,
    STUCK_BYTES_MAX = 128 << 20,
    SMALL_SHARE_BYTES = 16 << 10,
    /* The kernel would buffer megabytes for each stalled client. */
    SEND_BUFFER_BYTES = 256 << 10,
    /* Without it, libwebsockets writes 4 KB at a time and copies the rest. */
    PACKET_BYTES = 2 * PORT_WRITE_BYTES,
};

typedef struct Member {
    Client client;
    LIST_ENTRY(Member) place; /* among those with a socket */
} Member;

struct Shard {
    PeerHome *home;
    size_t stuck_bytes_max;
    struct lws_context *context;
    struct lws_vhost *vhost;
    Poller *poller;
    Errands *errands;
    SubscriberHome subscribers;
    pthread_t thread;
    LIST_HEAD(, Member) members;
    Member *adopting;
    unsigned ticks;
    Member *next_to_look_at; /* NULL between laps */
    SocketStats lap_stats;

    _Atomic int sockets;
    _Atomic bool tick_due, closing, stopping;
    pthread_mutex_t lock; /* guards the figures */
    SocketStats stats;
};

static Member *member_of(Peer *peer)
{
    return CONTAINER_OF(peer, Member, client.peer);
}

typedef struct {
    Errand errand;
    Shard *shard;
    int socket;
    Buffer handshake;
} Adoption;

/* The handshake is answered inside the call, if at all; on failure libwebsockets closes the socket. */
static void adopt(Errand *errand)
{
    Adoption *adoption = CONTAINER_OF(errand, Adoption, errand);
    Shard *shard = adoption->shard;
    shard->adopting = member_of(errand->peer);
    lws_adopt_socket_vhost_readbuf(shard->vhost, adoption->socket, (const char *)adoption->handshake.data,
                                   adoption->handshake.size);
    shard->adopting = NULL;
    buffer_free(&adoption->handshake);
    free(adoption);
}

void shard_adopt(Shard *shard, const Arrival *arrival, int socket)
{
    shard->sockets++;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));

    Member *member = memory_zeroed(1, sizeof *member);
    Peer *peer = &member->client.peer;
    peer_init(peer, shard->home, shard->errands, arrival->world, arrival->address_hash);
    peer_set_grant(peer, arrival->grant, arrival->token);
    member->client.subscriber = subscriber_create(peer, &shard->subscribers);
    Adoption *adoption = memory_alloc(sizeof *adoption);
    *adoption = (Adoption){.shard = shard, .socket = socket};
    buffer_printf(
        &adoption->handshake,
        "GET / HTTP/1.1\r\nHost: voxeld\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: %s\r\n%s\r\n",
        arrival->key, arrival->names_protocol ? "Sec-WebSocket-Protocol: " HUB_PROTOCOL "\r\n" : "");
    peer_begin_errand(peer, &adoption->errand, adopt);
    errand_return(&adoption->errand);
}

static void release(Shard *shard, Member *member)
{
    if (!peer_release(&member->client.peer)) return;
    subscriber_destroy(member->client.subscriber);
    free(member);
    shard->sockets--;
    shard->home->sockets--;
}

/* Says whether there were any. */
static bool take_errands(Shard *shard)
{
    Errand *errand = errands_take(shard->errands);
    const bool has_any = errand;
    for (Errand *next; errand; errand = next) {
        Member *member = member_of(errand->peer);
        next = errand->next;
        errand->come_back(errand);
        release(shard, member);
    }
    return has_any;
}

/* Nothing is queued for a client that does not read, but it holds the message that it is in the middle of, and a page
 * of the log if it is replaying. Where boxes differ, none of that is shared, and each can be a megabyte. */
static void shed_stuck(Shard *shard, int64_t now_us)
{
    size_t stuck_bytes = 0;
    for (Port *port = poller_first_blocked(shard->poller); port; port = port_next_blocked(port)) {
        Peer *peer = CONTAINER_OF(port, Peer, port);
        Subscriber *subscriber = member_of(peer)->client.subscriber;
        /* If it has room, it is the shard that has been busy. */
        if (now_us - port->blocked_since_us < STALL_US || port_has_room(port)) continue;
        subscription_note_stall(subscriber);
        if (now_us - port->blocked_since_us < STUCK_US) continue;
        subscription_shed(subscriber);
        const size_t share = peer->sending ? peer->sending->shared.bytes / peer->sending->shared.references : 0;
        if (share > SMALL_SHARE_BYTES && stuck_bytes + share > shard->stuck_bytes_max)
            peer_cut_off(peer);
        else
            stuck_bytes += share;
    }
}

/* Expiry, deletion, stopping, clients that are silent or will not take their close, and the figures. */
static void look_at(Shard *shard, Client *client, int64_t now_us)
{
    Peer *peer = &client->peer;
    if (shard->closing) peer_close(peer, LWS_CLOSE_STATUS_GOINGAWAY, STATUS_OK);
    if (!peer_check(peer)) {
        subscription_end(client->subscriber);
        requests_withdraw(client);
    }
    peer_keep_time(peer, now_us);
    const int64_t lag = subscription_lag(client->subscriber);
    shard->lap_stats.sockets++;
    shard->lap_stats.subscribers += lag >= 0;
    shard->lap_stats.greatest_lag = GREATER(shard->lap_stats.greatest_lag, lag);
}

static void look_over_peers(Shard *shard, int64_t now_us)
{
    if (!shard->next_to_look_at || shard->closing) {
        shard->next_to_look_at = LIST_FIRST(&shard->members);
        shard->lap_stats = (SocketStats){0};
    }
    const int share = shard->closing ? INT_MAX : GREATER(shard->sockets / TICKS_A_LAP + 1, LOOKS_A_TICK_MIN);
    for (int looks = 0; looks < share && shard->next_to_look_at; looks++) {
        look_at(shard, &shard->next_to_look_at->client, now_us);
        shard->next_to_look_at = LIST_NEXT(shard->next_to_look_at, place);
    }
    if (shard->next_to_look_at) return;
    pthread_mutex_lock(&shard->lock);
    shard->stats = shard->lap_stats;
    pthread_mutex_unlock(&shard->lock);
}

static void take_tick(Shard *shard)
{
    const int64_t now_us = clock_elapsed_us();
    look_over_peers(shard, now_us);
    shed_stuck(shard, now_us);
    audiences_tick(shard->subscribers.audiences);
    diff_memo_clear(&shard->subscribers.memo);
    block_lists_age(&shard->subscribers.block_lists, false);
    if (++shard->ticks % TICKS_A_LAP == 0) poller_run_library(shard->poller);
}

static bool attach(Shard *shard, Member *member, struct lws *socket)
{
    if (!member || !peer_open(&member->client.peer, shard->poller, socket)) return false;
    LIST_INSERT_HEAD(&shard->members, member, place);
    return true;
}

static void detach(Shard *shard, Member *member)
{
    peer_note_closed(&member->client.peer);
    if (shard->next_to_look_at == member) shard->next_to_look_at = LIST_NEXT(member, place);
    LIST_REMOVE(member, place);
    subscription_end(member->client.subscriber);
    requests_withdraw(&member->client);
    release(shard, member);
}

static Message *next_news(void *subscriber)
{
    return subscription_next(subscriber);
}

static bool write_to(Client *client)
{
    if (!peer_write(&client->peer, next_news, client->subscriber)) return false;
    if (subscription_has_news(client->subscriber)) peer_wake(&client->peer);
    return true;
}

static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *data, size_t size)
{
    Shard *shard = lws_context_user(lws_get_context(socket));
    Member **member = user;
    Buffer text;
    switch (reason) {
    case LWS_CALLBACK_ESTABLISHED:
        if (!attach(shard, shard->adopting, socket)) return -1;
        *member = shard->adopting;
        return 0;
    case LWS_CALLBACK_RECEIVE:
        if (peer_read(&(*member)->client.peer, (Bytes){data, size}, &text)) requests_take(&(*member)->client, text);
        return 0;
    case LWS_CALLBACK_RECEIVE_PONG: peer_note_pong(&(*member)->client.peer); return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE: return write_to(&(*member)->client) ? 0 : -1;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE: return (*member)->client.peer.close_sent ? -1 : 0;
    case LWS_CALLBACK_CLOSED:
        /* It can come without ESTABLISHED. */
        if (member && *member) detach(shard, *member);
        if (member) *member = NULL;
        return 0;
    default: return 0;
    }
}

static void *run(void *context)
{
    Shard *shard = context;
    for (bool naps = false; !shard->stopping || shard->sockets > 0 || errands_out(shard->errands);) {
        poller_read(shard->poller, naps);
        naps = take_errands(shard) && errands_out(shard->errands) >= ERRANDS_FOR_A_NAP;
        audiences_hear(shard->subscribers.audiences);
        if (atomic_exchange(&shard->tick_due, false)) take_tick(shard);
        poller_write(shard->poller);
    }
    return NULL;
}

static void wake(void *poller)
{
    poller_wake(poller);
}

Status shard_start(PeerHome *home, int count, Shard **started)
{
    static const struct lws_protocols protocols[] = {{.name = HUB_PROTOCOL,
                                                      .callback = on_event,
                                                      .per_session_data_size = sizeof(Member *),
                                                      .tx_packet_size = PACKET_BYTES},
                                                     {0}};
    /* Peers send their own pings. The library would walk a list of all sockets to time each. */
    static const lws_retry_bo_t no_pings = {0};
    Shard *shard =
        memory_copy(&(Shard){home, STUCK_BYTES_MAX / (size_t)count, .lock = PTHREAD_MUTEX_INITIALIZER}, sizeof *shard);
    const struct lws_context_creation_info info = {.port = CONTEXT_PORT_NO_LISTEN_SERVER,
                                                   .protocols = protocols,
                                                   .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                                                              LWS_SERVER_OPTION_VALIDATE_UTF8,
                                                   .gid = -1,
                                                   .uid = -1,
                                                   .user = shard,
                                                   .retry_and_idle_policy = &no_pings};
    shard->context = lws_create_context(&info);
    shard->vhost = shard->context ? lws_create_vhost(shard->context, &info) : NULL;
    shard->poller = shard->vhost ? poller_create(shard->context) : NULL;
    if (!shard->poller) {
        if (shard->context) lws_context_destroy(shard->context);
        free(shard);
        return FAIL(STATUS_INTERNAL, "libwebsockets did not start; --log-level debug shows why");
    }
    shard->errands = errands_create(wake, shard->poller);
    shard->subscribers.audiences = audiences_create(shard->poller);
    shard->thread = thread_start("sockets", run, shard);
    *started = shard;
    return STATUS_OK;
}

void shard_tick(Shard *shard, bool closes)
{
    shard->closing = closes;
    shard->tick_due = true;
    poller_wake(shard->poller);
}

void shard_stop(Shard *shard)
{
    shard->stopping = true;
    poller_wake(shard->poller);
    pthread_join(shard->thread, NULL);
}

void shard_destroy(Shard *shard)
{
    lws_context_destroy(shard->context);
    diff_memo_clear(&shard->subscribers.memo);
    block_lists_age(&shard->subscribers.block_lists, true);
    audiences_destroy(shard->subscribers.audiences);
    poller_destroy(shard->poller);
    free(shard->errands);
    free(shard);
}

int shard_sockets(const Shard *shard)
{
    return shard->sockets;
}

SocketStats shard_stats(Shard *shard)
{
    pthread_mutex_lock(&shard->lock);
    const SocketStats stats = shard->stats;
    pthread_mutex_unlock(&shard->lock);
    return stats;
}
