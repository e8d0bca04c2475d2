/* watchdog.h: deadlines for connections, clients that have left, missed events, and a lingering close.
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

typedef enum { PHASE_WAITING, PHASE_BODY, PHASE_REPLY } WatchPhase;

/* A reply of which the client takes nothing for so long is cut off. */
Watchdog *watchdog_start(int stall_seconds);
/* After every watch is removed. NULL is ignored. */
void watchdog_stop(Watchdog *watchdog);

/* Remove the watch before its socket is closed. */
Watch *watchdog_add(Watchdog *watchdog, int socket, int64_t deadline_us);
void watchdog_remove(Watchdog *watchdog, Watch *watch);
/* At the deadline, by clock_elapsed_us(), the socket is shut down; with a 408 first if a body is on its way. */
void watch_set(Watch *watch, int64_t deadline_us, WatchPhase phase);
/* While a reply is being worked out, and then with NULL before any of it is sent. A client that has left and one that
 * has only stopped sending look alike, so it is sent an interim reply: if that brings a reset, `abandoned` is set. */
void watch_work(Watch *watch, _Atomic bool *abandoned);

/* Keeps a copy of the socket open for a few seconds, throwing away what arrives. */
void watchdog_linger(Watchdog *watchdog, int socket);
