#include "api/ws/peer.h"

#include "service/runtime/clock.h"
#include "service/runtime/log.h"
#include "service/runtime/thread.h"
#include "service/world/feed.h"

#include <fcntl.h>
#include <libwebsockets.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    CLOSING_US = 3000000,
    /* The kernel would buffer megabytes for each stalled client. */
    SEND_BUFFER_BYTES = 256 << 10,
    /* Without it, libwebsockets writes 4 KB at a time and copies the rest. */
    PACKET_BYTES = 128 << 10,
};

static void wake(void *context)
{
    Hub *hub = context;
    if (!atomic_exchange(&hub->woken, true)) lws_cancel_service(hub->context);
}

void hub_begin_errand(Peer *peer, Errand *errand, void (*come_back)(Errand *errand))
{
    errand->peer = peer;
    errand->come_back = come_back;
    peer->holds++;
    peer->hub->errands++;
}

/* The hub may stop as soon as it has the last errand back, so it is woken before the lock is let go. */
void hub_return_errand(Errand *errand)
{
    Hub *hub = errand->peer->hub;
    errand->next = NULL;
    pthread_mutex_lock(&hub->lock);
    *(hub->first_back ? &hub->last_back->next : &hub->first_back) = errand;
    hub->last_back = errand;
    wake(hub);
    pthread_mutex_unlock(&hub->lock);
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
    Hub *hub = errand->peer->hub;
    hub->adopting = errand->peer;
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

    Peer *peer = memory_alloc(sizeof *peer);
    shared_retain(arrival->grant);
    *peer = (Peer){.hub = hub,
                   .world = world_retain(arrival->world),
                   .grant = arrival->grant,
                   .token = hub->follower ? memory_copy_text(arrival->token) : NULL,
                   .address_hash = arrival->address_hash};
    Adoption *adoption = memory_alloc(sizeof *adoption);
    *adoption = (Adoption){.socket = socket};
    buffer_printf(
        &adoption->handshake,
        "GET / HTTP/1.1\r\nHost: voxeld\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: %s\r\n%s\r\n",
        arrival->key, arrival->names_protocol ? "Sec-WebSocket-Protocol: " HUB_PROTOCOL "\r\n" : "");
    hub_begin_errand(peer, &adoption->errand, adopt);
    hub_return_errand(&adoption->errand);
    return STATUS_OK;
}

static void take_errands(Hub *hub)
{
    pthread_mutex_lock(&hub->lock);
    Errand *errand = hub->first_back;
    hub->first_back = NULL;
    pthread_mutex_unlock(&hub->lock);
    for (Errand *next; errand; errand = next) {
        Peer *peer = errand->peer;
        next = errand->next;
        errand->come_back(errand);
        peer_release(peer);
        hub->errands--;
    }
}

static void wake_subscribers(Hub *hub)
{
    const int64_t now_us = clock_elapsed_us();
    for (Peer *peer = hub->peers.next; peer != &hub->peers; peer = peer->next)
        if (!peer->waiting_since_us && subscription_has_news(peer, now_us)) peer_wake(peer);
}

/* Ten times a second: expiry, deletion, stopping, clients that will not take their close, and the figures. */
static void look_over_peers(Hub *hub)
{
    const int64_t now_us = clock_elapsed_us();
    HubStats stats = {0};
    for (Peer *peer = hub->peers.next; peer != &hub->peers; peer = peer->next) {
        if (hub->stopping) peer_close(peer, LWS_CLOSE_STATUS_GOINGAWAY, STATUS_OK);
        if (peer->edits_waiting) peer->closing_since_us = now_us;
        if (!peer_check(peer) && now_us - peer->closing_since_us > CLOSING_US)
            shutdown(lws_get_socket_fd(peer->socket), SHUT_RDWR);
        stats.sockets++;
        if (!peer->subscription.active) continue;
        const int64_t lag = world_revision(peer->world) - peer->progress.seen;
        stats.subscribers++;
        stats.greatest_lag = GREATER(stats.greatest_lag, lag);
    }
    diff_memo_clear(&hub->memo);
    stalls_shed(hub);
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
    ((Hub *)context)->tick_due = true;
    announce(context);
}

static void attach(Peer *peer, struct lws *socket)
{
    peer->socket = socket;
    peer->holds++;
    peer->previous = &peer->hub->peers;
    peer->next = peer->hub->peers.next;
    peer->previous->next = peer->next->previous = peer;
}

static void detach(Peer *peer)
{
    peer->socket = NULL;
    peer->previous->next = peer->next;
    peer->next->previous = peer->previous;
    subscription_end(peer);
    peer_release(peer);
}

static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *data, size_t size)
{
    Hub *hub = lws_context_user(lws_get_context(socket));
    Peer **peer = user;
    switch (reason) {
    case LWS_CALLBACK_EVENT_WAIT_CANCELLED: on_wake(hub); return 0;
    case LWS_CALLBACK_ESTABLISHED:
        if (!hub->adopting) return -1;
        attach(*peer = hub->adopting, socket);
        return 0;
    case LWS_CALLBACK_RECEIVE: peer_read(*peer, (Bytes){data, size}); return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        /* Not on the tick alone, as one turn can build a message for every socket. */
        stalls_shed(hub);
        return peer_write(*peer) ? 0 : -1;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE: return (*peer)->close_sent ? -1 : 0;
    case LWS_CALLBACK_CLOSED:
        /* It can come without ESTABLISHED. */
        if (peer && *peer) detach(*peer);
        if (peer) *peer = NULL;
        return 0;
    default: return 0;
    }
}

static void *run(void *context)
{
    Hub *hub = context;
    while (!hub->stopping || hub->sockets > 0 || hub->errands > 0) lws_service(hub->context, 0);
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
                                                      .per_session_data_size = sizeof(Peer *),
                                                      .tx_packet_size = PACKET_BYTES},
                                                     {0}};
    static const lws_retry_bo_t keepalive = {.secs_since_valid_ping = 50, .secs_since_valid_hangup = 180};
    Hub *hub = memory_zeroed(1, sizeof *hub);
    hub->service = service;
    hub->gate = gate;
    hub->cluster = cluster;
    hub->follower = cluster_follower(cluster);
    hub->max_sockets = max_sockets;
    hub->peers.previous = hub->peers.next = &hub->peers;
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
        free(hub);
        return FAIL(STATUS_INTERNAL, "libwebsockets did not start; --log-level debug shows why");
    }
    hub->thread = thread_start("sockets", run, hub);
    hub->ticker = ticker_start("socket-ticks", TICK_MS, tick, hub);
    feed_listen(service, announce, hub);
    *started = hub;
    return STATUS_OK;
}

void hub_stop(Hub *hub)
{
    if (!hub) return;
    hub->stopping = true;
    ticker_wake(hub->ticker);
    pthread_join(hub->thread, NULL);
    ticker_stop(hub->ticker);
    feed_listen(hub->service, NULL, NULL);
    lws_context_destroy(hub->context);
    diff_memo_clear(&hub->memo);
    free(hub);
}

HubStats hub_stats(Hub *hub)
{
    pthread_mutex_lock(&hub->lock);
    const HubStats stats = hub->stats;
    pthread_mutex_unlock(&hub->lock);
    return stats;
}
