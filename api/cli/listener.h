/* listener.h: the socket that the daemon listens on. Threads: the main one. */
#pragma once

#include "service/base/status.h"

#include <stdbool.h>

typedef struct {
    int socket;
    bool is_loopback;
    char url[128]; /* where a browser on this machine finds it, with the port that it really got */
} Listener;

/* `address` is HOST:PORT, [IPV6]:PORT, :PORT for every interface, or PORT for loopback. Port 0 takes any free one. */
Status listener_open(const char *address, Listener *listener);
