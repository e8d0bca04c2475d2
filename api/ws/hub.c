#include "api/ws/hub.h"

#include "api/ws/requests.h"
#include "service/runtime/clock.h"
#include "service/runtime/log.h"
#include "service/runtime/thread.h"

#include <fcntl.h>
#include <libwebsockets.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    /* A socket that takes nothing for the first of these counts as stalled, and after the second as stuck. */
    STALL_US = 100000,
    STUCK_US = 1000000,
    STUCK_BYTES_MAX = 128 << 20,
    SMALL_SHARE_BYTES = 16 << 10,
    /* The kernel would buffer megabytes for each stalled client. */
    SEND_BUFFER_BYTES = 256 << 10,
    /* Without it, libwebsockets writes 4 KB at a time and copies the rest. */
    PACKET_BYTES = 128 << 10,
};

/* A client in the ring of those with a socket. */
typedef struct Member {
    Client client;
    struct Member *previous, *next;
} Member;

struct Hub {
    PeerHome home;
    int max_sockets;
    struct lws_context *context;
    struct lws_vhost *vhost;
    pthread_t thread;
    Member ring;
    Member *adopting;
    DiffMemo memo;
    BlockLists block_lists;
    Ticker *ticker;
    int64_t next_shedding_us;

    _Atomic int sockets;
    _Atomic bool woken, tick_due, has_news, closing, stopping;
    pthread_mutex_t lock; /* guards the figures */
    HubStats stats;
};

static Member *member_of(Peer *peer)
{
    return CONTAINER_OF(peer, Member, client.peer);
}

static void wake(void *context)
{
    Hub *hub = context;
    if (!atomic_exchange(&hub->woken, true)) lws_cancel_service(hub->context);
}

typedef struct {
    Errand errand;
    int socket;
    Buffer handshake;
} Adoption;

/* The handshake is answered inside the call, if at all; on failure libwebsockets closes the socket. */
static void adopt(Errand *errand)
{
    Adoption *adoption = CONTAINER_OF(errand, Adoption, errand);
    Hub *hub = CONTAINER_OF(errand->peer->home, Hub, home);
    hub->adopting = member_of(errand->peer);
    lws_adopt_socket_vhost_readbuf(hub->vhost, adoption->socket, (const char *)adoption->handshake.data,
                                   adoption->handshake.size);
    hub->adopting = NULL;
    buffer_free(&adoption->handshake);
    free(adoption);
}

Status hub_adopt(Hub *hub, const Arrival *arrival)
{
    const int socket = ++hub->sockets <= hub->max_sockets ? fcntl(arrival->socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (socket < 0) {
        hub->sockets--;
        return FAIL(STATUS_BUSY, "the server has its limit of %d WebSockets; try again shortly", hub->max_sockets);
    }
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));

    Member *member = memory_zeroed(1, sizeof *member);
    Peer *peer = &member->client.peer;
    peer_init(peer, &hub->home, arrival->world, arrival->address_hash);
    peer_set_grant(peer, arrival->grant, arrival->token);
    member->client.subscriber = subscriber_create(peer, &hub->memo, &hub->block_lists);
    Adoption *adoption = memory_alloc(sizeof *adoption);
    *adoption = (Adoption){.socket = socket};
    buffer_printf(
        &adoption->handshake,
        "GET / HTTP/1.1\r\nHost: voxeld\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: %s\r\n%s\r\n",
        arrival->key, arrival->names_protocol ? "Sec-WebSocket-Protocol: " HUB_PROTOCOL "\r\n" : "");
    peer_begin_errand(peer, &adoption->errand, adopt);
    errand_return(&adoption->errand);
    return STATUS_OK;
}

static void release(Hub *hub, Member *member)
{
    if (!peer_release(&member->client.peer)) return;
    subscriber_destroy(member->client.subscriber);
    free(member);
    hub->sockets--;
}

static void take_errands(Hub *hub)
{
    for (Errand *errand = errands_take(hub->home.errands), *next; errand; errand = next) {
        Member *member = member_of(errand->peer);
        next = errand->next;
        errand->come_back(errand);
        release(hub, member);
    }
}

static void wake_if_news(Client *client, int64_t now_us)
{
    if (!client->peer.waiting_since_us && subscription_has_news(client->subscriber, now_us)) peer_wake(&client->peer);
}

static void wake_subscribers(Hub *hub)
{
    const int64_t now_us = clock_elapsed_us();
    for (Member *member = hub->ring.next; member != &hub->ring; member = member->next)
        wake_if_news(&member->client, now_us);
}

/* Nothing is queued for a client that does not read, but it holds the message that it is in the middle of, and a page
 * of the log if it is replaying. Where boxes differ, none of that is shared, and each can be a megabyte. This closes no
 * socket before the hub's next turn. */
static void shed_stuck(Hub *hub, int64_t now_us)
{
    if (now_us < hub->next_shedding_us) return;
    hub->next_shedding_us = now_us + TICK_MS * 1000;
    size_t stuck_bytes = 0;
    for (Member *member = hub->ring.next; member != &hub->ring; member = member->next) {
        Peer *peer = &member->client.peer;
        if (!peer->waiting_since_us || now_us - peer->waiting_since_us < STALL_US) continue;
        /* If it can take a message, it is the hub that has been busy. */
        if (poll(&(struct pollfd){lws_get_socket_fd(peer->socket), POLLOUT, 0}, 1, 0) != 0) continue;
        subscription_note_stall(member->client.subscriber);
        if (now_us - peer->waiting_since_us < STUCK_US) continue;
        subscription_shed(member->client.subscriber);
        const size_t share = peer->sending ? peer->sending->shared.bytes / peer->sending->shared.references : 0;
        if (share > SMALL_SHARE_BYTES && stuck_bytes + share > STUCK_BYTES_MAX)
            peer_cut_off(peer);
        else
            stuck_bytes += share;
    }
}

/* Ten times a second: expiry, deletion, stopping, clients that will not take their close, and the figures. */
static void look_over_peers(Hub *hub)
{
    const int64_t now_us = clock_elapsed_us();
    HubStats stats = {0};
    for (Member *member = hub->ring.next; member != &hub->ring; member = member->next) {
        Peer *peer = &member->client.peer;
        if (hub->closing) peer_close(peer, LWS_CLOSE_STATUS_GOINGAWAY, STATUS_OK);
        if (!peer_check(peer)) {
            subscription_end(member->client.subscriber);
            requests_withdraw(&member->client);
            peer_hurry_close(peer, now_us);
        }
        const int64_t lag = subscription_lag(member->client.subscriber);
        stats.sockets++;
        stats.subscribers += lag >= 0;
        stats.greatest_lag = GREATER(stats.greatest_lag, lag);
    }
    diff_memo_clear(&hub->memo);
    block_lists_age(&hub->block_lists, false);
    shed_stuck(hub, now_us);
    pthread_mutex_lock(&hub->lock);
    hub->stats = stats;
    pthread_mutex_unlock(&hub->lock);
}

static void on_wake(Hub *hub)
{
    hub->woken = false;
    take_errands(hub);
    if (atomic_exchange(&hub->tick_due, false)) look_over_peers(hub);
    if (atomic_exchange(&hub->has_news, false)) wake_subscribers(hub);
}

static void announce(void *context)
{
    ((Hub *)context)->has_news = true;
    wake(context);
}

static void tick(void *context)
{
    Hub *hub = context;
    board_tick(cluster_board(hub->home.cluster));
    hub->tick_due = true;
    announce(context);
}

static void attach(Hub *hub, Member *member, struct lws *socket)
{
    peer_set_socket(&member->client.peer, socket);
    member->previous = &hub->ring;
    member->next = hub->ring.next;
    member->previous->next = member->next->previous = member;
}

static void detach(Hub *hub, Member *member)
{
    peer_set_socket(&member->client.peer, NULL);
    member->previous->next = member->next;
    member->next->previous = member->previous;
    subscription_end(member->client.subscriber);
    requests_withdraw(&member->client);
    release(hub, member);
}

static Message *next_news(void *subscriber)
{
    return subscription_next(subscriber);
}

static bool write_to(Hub *hub, Client *client)
{
    const int64_t now_us = clock_elapsed_us();
    /* Not on the tick alone, as one turn can build a message for every socket. */
    shed_stuck(hub, now_us);
    if (!peer_write(&client->peer, next_news, client->subscriber)) return false;
    wake_if_news(client, now_us);
    return true;
}

static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *data, size_t size)
{
    Hub *hub = lws_context_user(lws_get_context(socket));
    Member **member = user;
    Buffer text;
    switch (reason) {
    case LWS_CALLBACK_EVENT_WAIT_CANCELLED: on_wake(hub); return 0;
    case LWS_CALLBACK_ESTABLISHED:
        if (!hub->adopting) return -1;
        attach(hub, *member = hub->adopting, socket);
        return 0;
    case LWS_CALLBACK_RECEIVE:
        if (peer_read(&(*member)->client.peer, (Bytes){data, size}, &text)) requests_take(&(*member)->client, text);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE: return write_to(hub, &(*member)->client) ? 0 : -1;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE: return (*member)->client.peer.close_sent ? -1 : 0;
    case LWS_CALLBACK_CLOSED:
        /* It can come without ESTABLISHED. */
        if (member && *member) detach(hub, *member);
        if (member) *member = NULL;
        return 0;
    default: return 0;
    }
}

static void *run(void *context)
{
    Hub *hub = context;
    while (!hub->stopping || hub->sockets > 0 || errands_are_out(hub->home.errands)) lws_service(hub->context, 0);
    return NULL;
}

/* It reports a false error on every upgrade, and real ones are told to the client. */
static void log_library(int level, const char *line)
{
    (void)level;
    log_message(LOG_DEBUG, "libwebsockets: %.*s", (int)strcspn(line, "\n"), line);
}

Status hub_start(Service *service, Gate *gate, Cluster *cluster, int max_sockets, Hub **started)
{
    static const struct lws_protocols protocols[] = {{.name = HUB_PROTOCOL,
                                                      .callback = on_event,
                                                      .per_session_data_size = sizeof(Member *),
                                                      .tx_packet_size = PACKET_BYTES},
                                                     {0}};
    static const lws_retry_bo_t keepalive = {.secs_since_valid_ping = 50, .secs_since_valid_hangup = 180};
    Hub *hub = memory_zeroed(1, sizeof *hub);
    hub->home = (PeerHome){service, gate, cluster, cluster_follower(cluster), errands_create(wake, hub), 0};
    hub->max_sockets = max_sockets;
    hub->ring.previous = hub->ring.next = &hub->ring;
    pthread_mutex_init(&hub->lock, NULL);

    lws_set_log_level(log_enabled(LOG_DEBUG) ? LLL_ERR | LLL_WARN : 0, log_library);
    const struct lws_context_creation_info info = {.port = CONTEXT_PORT_NO_LISTEN_SERVER,
                                                   .protocols = protocols,
                                                   .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                                                              LWS_SERVER_OPTION_VALIDATE_UTF8,
                                                   .gid = -1,
                                                   .uid = -1,
                                                   .user = hub,
                                                   .retry_and_idle_policy = &keepalive};
    hub->context = lws_create_context(&info);
    hub->vhost = hub->context ? lws_create_vhost(hub->context, &info) : NULL;
    if (!hub->vhost) {
        if (hub->context) lws_context_destroy(hub->context);
        free(hub->home.errands);
        free(hub);
        return FAIL(STATUS_INTERNAL, "libwebsockets did not start; --log-level debug shows why");
    }
    hub->thread = thread_start("sockets", run, hub);
    hub->ticker = ticker_start("socket-ticks", TICK_MS, tick, hub);
    commit_listener_set(registry_home(service_registry(service))->listener, announce, hub);
    *started = hub;
    return STATUS_OK;
}

void hub_close_all(Hub *hub)
{
    if (!hub) return;
    hub->closing = true;
    ticker_wake(hub->ticker);
}

void hub_stop(Hub *hub)
{
    if (!hub) return;
    hub->stopping = true;
    hub_close_all(hub);
    pthread_join(hub->thread, NULL);
    ticker_stop(hub->ticker);
    commit_listener_set(registry_home(service_registry(hub->home.service))->listener, NULL, NULL);
    lws_context_destroy(hub->context);
    diff_memo_clear(&hub->memo);
    block_lists_age(&hub->block_lists, true);
    free(hub->home.errands);
    free(hub);
}

HubStats hub_stats(Hub *hub)
{
    pthread_mutex_lock(&hub->lock);
    const HubStats stats = hub->stats;
    pthread_mutex_unlock(&hub->lock);
    return stats;
}
