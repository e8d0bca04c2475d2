/* server.h: REST, the viewer and WebSocket upgrades on one port.
 *
 * Network threads answer cache hits and refusals themselves. For all else they suspend the connection, and a thread
 * of the route's lane resumes it with the reply.
 * Threads: start and stop from one. */
#pragma once

#include "api/access/gate.h"
#include "api/cluster/cluster.h"

typedef struct Server Server;

typedef struct {
    int listener; /* a listening socket, which the server takes over */
    int network_threads;
    int max_connections; /* of HTTP; and as many WebSockets again */
    int timeout_seconds; /* for a request's headers; bodies and replies get this and a second for each 16 KiB */
    size_t memory_bytes; /* for bodies and replies on their way */
    bool logs_requests;
} ServerOptions;

/* The service, the gate and the cluster must outlive the server. */
Status server_start(const ServerOptions *options, Service *service, Gate *gate, Cluster *cluster, Server **started);
/* Refuses new requests, answers those that were accepted, and closes every connection. NULL is ignored. */
void server_stop(Server *server);
