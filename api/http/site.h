/* site.h: what every request of one server can reach. Threads: any; only the traffic changes, by atomics. */
#pragma once

#include "api/access/gate.h"
#include "api/cluster/cluster.h"
#include "api/ws/hub.h"

typedef struct Route Route;

typedef struct {
    int listener; /* a listening socket, which the server takes over */
    int network_threads;
    int max_connections; /* of HTTP */
    int max_sockets;
    int timeout_seconds; /* for a request's headers; bodies and replies get this and a second for each 16 KiB */
    size_t memory_bytes; /* for bodies and replies on their way */
    bool logs_requests;
} ServerOptions;

/* In the order in which they are tried. */
typedef struct {
    const Route *routes;
    size_t count;
} RouteTable;

enum { STATUS_CLASSES = 6, DURATION_BUCKETS = 12 };

static const int64_t duration_bounds_us[DURATION_BUCKETS] = {100,   250,   500,    1000,   2500,    5000,
                                                             10000, 25000, 100000, 250000, 1000000, 5000000};

typedef struct {
    _Atomic uint64_t by_class[STATUS_CLASSES]; /* the status code's first digit */
    _Atomic uint64_t by_duration[DURATION_BUCKETS + 1];
    _Atomic uint64_t total_us;
} RouteCounts;

/* server.c keeps these, and response.c the counts. */
typedef struct {
    _Atomic bool stopping;
    _Atomic int connections;
    _Atomic int suspended; /* requests that a lane is working on, or that wait for the primary */
    _Atomic size_t memory_bytes;
    RouteCounts counts[]; /* for each route, and one more for requests that match none */
} Traffic;

typedef struct {
    ServerOptions options;
    RouteTable table;
    Service *service;
    Gate *gate;
    Cluster *cluster;
    Follower *follower; /* NULL unless it follows */
    Hub *hub;
    Traffic *traffic;
} Site;
