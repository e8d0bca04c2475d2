/* poller.h: waits for sockets with epoll, and hands libwebsockets only those that have something to do. Its own loop
 * calls poll() on all of them at each turn, and takes a turn before each write.
 * Private to this folder. Threads: one for each poller, but poller_wake() from any. */
#pragma once

#include "service/base/bytes.h"

#include <sys/queue.h>

struct lws;
struct lws_context;

typedef struct Poller Poller;

/* One socket. `{0}` is closed. Others may read the fields; only poller.c changes them. */
typedef struct Port {
    Poller *poller;
    struct lws *socket; /* NULL before the handshake and after the close */
    int descriptor;
    uint32_t events;          /* that epoll watches for */
    bool is_ready;            /* in line for a turn to write */
    int64_t blocked_since_us; /* 0 unless it waits for room to write */
    TAILQ_ENTRY(Port) place;  /* among the ready or the blocked */
    bool is_paused, has_kept_input, has_had_turn;
    size_t read_bytes, unchecked_bytes;
} Port;

/* A write may have about this much. What the kernel does not take, libwebsockets copies for each client. */
enum { PORT_WRITE_BYTES = 64 << 10 };

/* The context is borrowed. NULL if there are no descriptors left. */
Poller *poller_create(struct lws_context *context);
void poller_destroy(Poller *poller);

void poller_wake(Poller *poller);
/* Waits until there is something to do, and reads the sockets that have input. With `naps`, it waits a millisecond at
 * most, and is not woken meanwhile, so that what other threads bring piles up. */
void poller_read(Poller *poller, bool naps);
/* Gives some of the ready ports their turn: libwebsockets then says WRITEABLE. */
void poller_write(Poller *poller);
/* For its timeouts. It looks at every socket, so call it about once a second. */
void poller_run_library(Poller *poller);
/* NULL at the end. */
Port *poller_first_blocked(const Poller *poller);
Port *port_next_blocked(const Port *port);

/* False if epoll has no room for it. */
bool port_open(Port *port, Poller *poller, struct lws *socket);
void port_close(Port *port);
/* Ends the connection without a word. It closes on a later turn. */
void port_shut_down(Port *port);

/* On each RECEIVE. */
void port_note_input(Port *port, size_t bytes);
/* No further message is read while it is paused. */
void port_pause(Port *port, bool is_paused);

void port_ask_for_turn(Port *port);
bool port_has_room(const Port *port);
/* On WRITEABLE: an empty buffer for whole frames, which the second then writes. False if the connection is lost. */
Buffer *port_begin_write(Port *port);
bool port_end_write(Port *port);
