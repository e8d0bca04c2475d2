/* listener.h: the socket that the daemon listens on. Threads: the main one. */
#pragma once

#include "service/base/status.h"

#include <stdbool.h>

typedef struct {
    int socket;
    bool is_loopback;
    char address[128]; /* as it was bound */
    char url[128];     /* where a browser on this machine finds it, with the port that it really got */
} Listener;

/* `address` is HOST:PORT, [IPV6]:PORT, :PORT for every interface, or PORT for loopback. Port 0 takes any free one. */
Status listener_open(const char *address, Listener *listener);
/* A new socket on the same address and port, once the last is closed. */
Status listener_reopen(Listener *listener);
