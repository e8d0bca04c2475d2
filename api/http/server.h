/* server.h: REST, the viewer and WebSocket upgrades on one port.
 *
 * Network threads answer cache hits and refusals themselves. For all else they suspend the connection, and a thread
 * of the route's lane resumes it with the reply.
 * Threads: start and stop from one. */
#pragma once

#include "api/http/site.h"

typedef struct Server Server;

/* The service, the gate and the cluster must outlive the server. */
Status server_start(const ServerOptions *options, RouteTable table, Service *service, Gate *gate, Cluster *cluster,
                    Server **started);
/* Refuses new requests, answers those that were accepted, cancelling what takes long, and closes every connection. NULL
 * is ignored. */
void server_stop(Server *server);
