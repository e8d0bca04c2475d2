#include "api/ws/hub.h"

#include "api/ws/shard.h"
#include "service/runtime/log.h"
#include "service/runtime/thread.h"

#include <fcntl.h>
#include <libwebsockets.h>

enum { TICK_MS = 100 };

struct Hub {
    PeerHome home;
    int max_sockets;
    Ticker *ticker;
    _Atomic bool closing;
    int shard_count;
    Shard *shards[];
};

Status hub_adopt(Hub *hub, const Arrival *arrival)
{
    const int socket = ++hub->home.sockets <= hub->max_sockets ? fcntl(arrival->socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (socket < 0) {
        hub->home.sockets--;
        return FAIL(STATUS_BUSY, "the server has its limit of %d WebSockets; try again shortly", hub->max_sockets);
    }
    Shard *emptiest = hub->shards[0];
    for (int i = 1; i < hub->shard_count; i++)
        if (shard_sockets(hub->shards[i]) < shard_sockets(emptiest)) emptiest = hub->shards[i];
    shard_adopt(emptiest, arrival, socket);
    return STATUS_OK;
}

static void tick(void *context)
{
    Hub *hub = context;
    board_tick(cluster_board(hub->home.cluster));
    for (int i = 0; i < hub->shard_count; i++) shard_tick(hub->shards[i], hub->closing);
}

/* It reports a false error on every upgrade, and real ones are told to the client. */
static void log_library(int level, const char *line)
{
    (void)level;
    log_message(LOG_DEBUG, "libwebsockets: %.*s", (int)strcspn(line, "\n"), line);
}

Status hub_start(Service *service, Gate *gate, Cluster *cluster, int max_sockets, int threads, Hub **started)
{
    Hub *hub = memory_zeroed(1, sizeof *hub + (size_t)threads * sizeof(Shard *));
    hub->home = (PeerHome){service, gate, cluster, .follower = cluster_follower(cluster)};
    hub->max_sockets = max_sockets;
    lws_set_log_level(log_enabled(LOG_DEBUG) ? LLL_ERR | LLL_WARN : 0, log_library);
    Status status = STATUS_OK;
    while (hub->shard_count < threads &&
           (status = shard_start(&hub->home, threads, &hub->shards[hub->shard_count])) == STATUS_OK)
        hub->shard_count++;
    hub->ticker = ticker_start("socket-ticks", TICK_MS, tick, hub);
    if (status == STATUS_OK)
        *started = hub;
    else
        hub_stop(hub);
    return status;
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
    hub_close_all(hub);
    for (int i = 0; i < hub->shard_count; i++) shard_stop(hub->shards[i]);
    ticker_stop(hub->ticker);
    for (int i = 0; i < hub->shard_count; i++) shard_destroy(hub->shards[i]);
    free(hub);
}

SocketStats hub_stats(Hub *hub)
{
    SocketStats all = {0};
    for (int i = 0; i < hub->shard_count; i++) {
        const SocketStats stats = shard_stats(hub->shards[i]);
        all.sockets += stats.sockets;
        all.subscribers += stats.subscribers;
        all.greatest_lag = GREATER(all.greatest_lag, stats.greatest_lag);
    }
    return all;
}
