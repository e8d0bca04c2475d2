/* hub.h: every WebSocket, on one thread of libwebsockets. docs/live.md describes the messages. Threads: any. */
#pragma once

#include "api/access/gate.h"
#include "api/cluster/cluster.h"

#define HUB_PROTOCOL "voxeld"

typedef struct Hub Hub;

/* A checked upgrade request. All of it is borrowed for the call. */
typedef struct {
    int socket;
    const char *key;
    bool names_protocol;
    World *world;
    const Grant *grant;
    uint64_t address_hash;
    const char *token; /* or NULL */
} Arrival;

typedef struct {
    uint64_t sockets, subscribers;
    int64_t greatest_lag; /* in revisions */
} HubStats;

Status hub_start(Service *service, Gate *gate, Cluster *cluster, int max_sockets, Hub **started);
/* Begins to close every socket, and any that still comes. NULL is ignored. */
void hub_close_all(Hub *hub);
/* Answers the edits that were accepted, and closes every socket. No upgrade may still arrive. NULL is ignored. */
void hub_stop(Hub *hub);

/* Takes a copy of the socket; the caller closes its own without writing to it. STATUS_BUSY at the limit. */
Status hub_adopt(Hub *hub, const Arrival *arrival);
/* At most a tenth of a second old. */
HubStats hub_stats(Hub *hub);
