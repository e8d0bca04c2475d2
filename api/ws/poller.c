/* Debian's libwebsockets does not tell what it wants of a socket. But it wants to write only after it has read
 * something, such as a ping or a close, or when a write was cut short. So each read is followed by a turn to write,
 * which costs no system call if there is nothing to say. */
#include "api/ws/poller.h"

#include "service/base/memory.h"
#include "service/runtime/clock.h"

#include <libwebsockets.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    EVENTS_A_TURN = 256,
    WRITES_A_TURN = 256,
    NAP_MS = 1,
    /* It reads 4 KB at a time. A socket that gives half of that in messages is read again at once. */
    FULL_READ_BYTES = 2048,
    READS_IN_A_ROW = 16,
    /* The rest of a write, and then a pong, each take a call of their own before ours. */
    CALLS_FOR_A_TURN = 3,
};

TAILQ_HEAD(Ports, Port);

struct Poller {
    struct lws_context *context;
    int epoll, alarm;
    _Atomic bool is_woken;
    struct Ports ready, blocked;
    Port *served; /* NULL once it has closed, and may be freed */
    Buffer frames;
};

Poller *poller_create(struct lws_context *context)
{
    Poller *poller =
        memory_copy(&(Poller){context, epoll_create1(EPOLL_CLOEXEC), .alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)},
                    sizeof *poller);
    TAILQ_INIT(&poller->ready);
    TAILQ_INIT(&poller->blocked);
    /* By edge, so it need never be read. */
    if (epoll_ctl(poller->epoll, EPOLL_CTL_ADD, poller->alarm, &(struct epoll_event){.events = EPOLLIN | EPOLLET}) == 0)
        return poller;
    poller_destroy(poller);
    return NULL;
}

void poller_destroy(Poller *poller)
{
    close(poller->epoll);
    close(poller->alarm);
    buffer_free(&poller->frames);
    free(poller);
}

void poller_wake(Poller *poller)
{
    if (!atomic_exchange(&poller->is_woken, true)) eventfd_write(poller->alarm, 1);
}

static void update_events(Port *port)
{
    const uint32_t events = (port->is_paused ? 0u : EPOLLIN) | (port->blocked_since_us ? EPOLLOUT : 0u);
    if (events == port->events) return;
    port->events = events;
    epoll_ctl(port->poller->epoll, EPOLL_CTL_MOD, port->descriptor, &(struct epoll_event){events, {.ptr = port}});
}

bool port_open(Port *port, Poller *poller, struct lws *socket)
{
    const int descriptor = lws_get_socket_fd(socket);
    if (epoll_ctl(poller->epoll, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){EPOLLIN, {.ptr = port}}) != 0)
        return false;
    *port = (Port){poller, socket, descriptor, .events = EPOLLIN};
    return true;
}

static void leave_line(Port *port)
{
    if (port->is_ready) TAILQ_REMOVE(&port->poller->ready, port, place);
    if (port->blocked_since_us) TAILQ_REMOVE(&port->poller->blocked, port, place);
    port->is_ready = false;
    port->blocked_since_us = 0;
}

/* Closing alone would leave it with epoll while libmicrohttpd still has its copy of the descriptor. */
void port_close(Port *port)
{
    leave_line(port);
    epoll_ctl(port->poller->epoll, EPOLL_CTL_DEL, port->descriptor, NULL);
    if (port->poller->served == port) port->poller->served = NULL;
    *port = (Port){0};
}

void port_shut_down(Port *port)
{
    shutdown(port->descriptor, SHUT_RDWR);
}

void port_ask_for_turn(Port *port)
{
    if (!port->socket || port->is_ready || port->blocked_since_us) return;
    port->is_ready = true;
    TAILQ_INSERT_TAIL(&port->poller->ready, port, place);
}

void port_note_input(Port *port, size_t bytes)
{
    port->read_bytes += bytes;
}

/* The library keeps what it had read beyond the last message, and epoll knows nothing of that. */
void port_pause(Port *port, bool is_paused)
{
    if (!port->socket || is_paused == port->is_paused) return;
    port->is_paused = is_paused;
    port->has_kept_input = true;
    lws_rx_flow_control(port->socket,
                        LWS_RXFLOW_REASON_USER_BOOL | LWS_RXFLOW_REASON_FLAG_PROCESS_NOW |
                            (is_paused ? LWS_RXFLOW_REASON_APPLIES_DISABLE : LWS_RXFLOW_REASON_APPLIES_ENABLE));
    /* A blocked one gets its turn too, and is then blocked again. */
    if (port->blocked_since_us && !is_paused) leave_line(port);
    port_ask_for_turn(port);
}

/* False if it has closed. */
static bool serve(Port *port, int events)
{
    Poller *poller = port->poller;
    poller->served = port;
    lws_service_fd(poller->context,
                   &(struct lws_pollfd){port->descriptor, port->is_paused ? POLLOUT : POLLIN | POLLOUT, (short)events});
    return poller->served;
}

static bool read_input(Port *port)
{
    for (int reads = 0; reads < READS_IN_A_ROW && !port->is_paused; reads++) {
        port->read_bytes = 0;
        port->has_kept_input = false;
        if (!serve(port, POLLIN)) return false;
        if (port->read_bytes < FULL_READ_BYTES) break;
    }
    return true;
}

/* What has come is still read, unless the port is paused: libwebsockets 4.3 would then keep it open. */
static void take_hang_up(Port *port)
{
    const bool is_paused = port->is_paused;
    const int events =
        POLLHUP | POLLERR | (is_paused ? 0 : POLLIN) | (lws_partial_buffered(port->socket) ? POLLOUT : 0);
    if (serve(port, events) && is_paused) lws_set_timeout(port->socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

static void take_event(Port *port, uint32_t events)
{
    if (events & (EPOLLHUP | EPOLLERR)) {
        take_hang_up(port);
        return;
    }
    if (events & EPOLLIN && !read_input(port)) return;
    if (events & EPOLLOUT) {
        leave_line(port);
        port->unchecked_bytes = 0;
    }
    port_ask_for_turn(port);
    if (port->blocked_since_us) update_events(port);
}

void poller_read(Poller *poller, bool naps)
{
    struct epoll_event events[EVENTS_A_TURN];
    /* Only the first to wake it rings the alarm, so the caller must look for work once more after this is cleared. */
    const bool is_busy = (!naps && atomic_exchange(&poller->is_woken, false)) || !TAILQ_EMPTY(&poller->ready);
    if (naps) poller->is_woken = true;
    const int count = epoll_wait(poller->epoll, events, EVENTS_A_TURN, is_busy ? 0 : naps ? NAP_MS : -1);
    for (int i = 0; i < count; i++)
        if (events[i].data.ptr) take_event(events[i].data.ptr, events[i].events);
}

bool port_has_room(const Port *port)
{
    return poll(&(struct pollfd){port->descriptor, POLLOUT, 0}, 1, 0) != 0;
}

/* The kernel says that there is room only when there is enough for several writes, so it is not asked before each. */
static bool may_write(Port *port)
{
    if (port->unchecked_bytes < PORT_WRITE_BYTES) return true;
    if (!port_has_room(port)) return false;
    port->unchecked_bytes = 0;
    return true;
}

static void give_turn(Port *port)
{
    if (port->has_kept_input && !read_input(port)) return;
    leave_line(port);
    bool is_blocked = !may_write(port);
    port->has_had_turn = false;
    for (int calls = 0; calls < CALLS_FOR_A_TURN && !is_blocked && !port->has_had_turn; calls++) {
        if (!serve(port, POLLOUT)) return;
        is_blocked = lws_partial_buffered(port->socket);
    }
    if (is_blocked) {
        leave_line(port);
        port->blocked_since_us = clock_elapsed_us();
        TAILQ_INSERT_TAIL(&port->poller->blocked, port, place);
    } else if (!port->has_had_turn) {
        lws_callback_on_writable(port->socket);
    }
    update_events(port);
}

void poller_write(Poller *poller)
{
    for (int turns = 0; turns < WRITES_A_TURN && !TAILQ_EMPTY(&poller->ready); turns++)
        give_turn(TAILQ_FIRST(&poller->ready));
}

void poller_run_library(Poller *poller)
{
    lws_service(poller->context, -1);
}

Port *poller_first_blocked(const Poller *poller)
{
    return TAILQ_FIRST(&poller->blocked);
}

Port *port_next_blocked(const Port *port)
{
    return TAILQ_NEXT(port, place);
}

Buffer *port_begin_write(Port *port)
{
    Buffer *frames = &port->poller->frames;
    port->has_had_turn = true;
    frames->size = 0;
    return frames;
}

/* A raw write needs no room before it for a header. */
bool port_end_write(Port *port)
{
    const Buffer *frames = &port->poller->frames;
    if (!frames->size) return true;
    port->unchecked_bytes += frames->size;
    if (lws_write(port->socket, frames->data, frames->size, LWS_WRITE_RAW) < 0) return false;
    if (lws_partial_buffered(port->socket)) port_ask_for_turn(port);
    return true;
}
