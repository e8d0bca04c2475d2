/* watchdog.h: deadlines for connections, missed events, and a lingering close.
 *
 * libmicrohttpd's own timeout counts only idle time, so a client that drips a byte now and then would stay for ever.
 * Its edge-triggered epoll stops at a short read, so it misses a hang-up that came with the last bytes; and
 * after a full batch of 128 events it waits for one more before it handles any.
 * And closing a socket with unread input resets it, which takes an early refusal with it before the client reads it.
 * Threads: any. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Watchdog Watchdog;
typedef struct Watch Watch;

#define DEADLINE_NEVER INT64_MAX

Watchdog *watchdog_start(void);
/* After every watch is removed. NULL is ignored. */
void watchdog_stop(Watchdog *watchdog);

/* Remove the watch before its socket is closed. */
Watch *watchdog_add(Watchdog *watchdog, int socket, int64_t deadline_us);
void watchdog_remove(Watchdog *watchdog, Watch *watch);
/* At the deadline, by clock_elapsed_us(), the socket is shut down; with a 408 first if it is `awaiting_body`. */
void watch_set(Watch *watch, int64_t deadline_us, bool awaiting_body);

/* Keeps a copy of the socket open for a few seconds, throwing away what arrives. */
void watchdog_linger(Watchdog *watchdog, int socket);
