/* arrival.h: a socket as it comes from the HTTP server, and the figures that go back. Threads: any. */
#pragma once

#include "api/access/gate.h"
#include "service/state/world.h"

#define HUB_PROTOCOL "voxeld"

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
} SocketStats;
