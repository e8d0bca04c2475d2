/* hub.h: every WebSocket, shared out among some threads. docs/live.md describes the messages. Threads: any. */
#pragma once

#include "api/cluster/cluster.h"
#include "api/ws/arrival.h"

typedef struct Hub Hub;

Status hub_start(Service *service, Gate *gate, Cluster *cluster, int max_sockets, int threads, Hub **started);
/* Begins to close every socket, and any that still comes. NULL is ignored. */
void hub_close_all(Hub *hub);
/* Answers the edits that were accepted, and closes every socket. No upgrade may still arrive. NULL is ignored. */
void hub_stop(Hub *hub);

/* Takes a copy of the socket; the caller closes its own without writing to it. STATUS_BUSY at the limit. */
Status hub_adopt(Hub *hub, const Arrival *arrival);
/* A tenth of a second old, or up to two seconds with thousands of sockets. */
SocketStats hub_stats(Hub *hub);
