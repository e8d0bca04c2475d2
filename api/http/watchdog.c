#include "api/http/watchdog.h"

#include "service/base/memory.h"
#include "service/runtime/clock.h"
#include "service/runtime/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PAUSE_MS = 250, LINGERING_MAX = 256, LINGER_US = 5000000, DRAIN_BYTES = 1 << 20, POLL_BATCH = 256 };

struct Watch {
    Watch *previous, *next;
    int socket;
    _Atomic int64_t deadline_us;
    _Atomic bool awaiting_body;
};

struct Watchdog {
    Ticker *ticker;
    pthread_mutex_t lock;
    Watch ring;
    /* Others only add at the end; the ticker alone removes. */
    struct pollfd lingering[LINGERING_MAX];
    int64_t linger_until_us[LINGERING_MAX];
    size_t lingering_count;
};

static void send_timeout(int socket)
{
    static const char body[] = "{\"title\":\"Request Timeout\",\"status\":408,\"code\":\"timeout\","
                               "\"detail\":\"the body arrived too slowly; send at least 16 KiB a second\"}";
    char reply[512];
    int size =
        snprintf(reply, sizeof reply,
                 "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\nContent-Type: application/problem+json\r\n"
                 "Content-Length: %zu\r\n\r\n%s",
                 sizeof body - 1, body);
    send(socket, reply, (size_t)size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void cut_off_late(Watchdog *watchdog)
{
    const int64_t now_us = clock_elapsed_us();
    pthread_mutex_lock(&watchdog->lock);
    for (Watch *watch = watchdog->ring.next; watch != &watchdog->ring; watch = watch->next) {
        if (now_us < watch->deadline_us) continue;
        if (watch->awaiting_body) send_timeout(watch->socket);
        shutdown(watch->socket, SHUT_RDWR);
        watch->deadline_us = DEADLINE_NEVER;
    }
    pthread_mutex_unlock(&watchdog->lock);
}

/* Both calls wake epoll and change nothing else: the peer has already stopped sending, and 1 is the default mark. */
static void repeat_event(struct pollfd socket)
{
    if (socket.revents & POLLRDHUP)
        shutdown(socket.fd, SHUT_RD);
    else if (socket.revents & POLLIN)
        setsockopt(socket.fd, SOL_SOCKET, SO_RCVLOWAT, &(int){1}, sizeof(int));
}

static void repeat_events(Watchdog *watchdog)
{
    pthread_mutex_lock(&watchdog->lock);
    for (const Watch *watch = watchdog->ring.next; watch != &watchdog->ring;) {
        struct pollfd sockets[POLL_BATCH];
        size_t count = 0;
        for (; count < POLL_BATCH && watch != &watchdog->ring; watch = watch->next)
            sockets[count++] = (struct pollfd){watch->socket, POLLIN | POLLRDHUP, 0};
        poll(sockets, count, 0);
        for (size_t i = 0; i < count; i++) repeat_event(sockets[i]);
    }
    pthread_mutex_unlock(&watchdog->lock);
}

/* Returns whether any socket still lingers. */
static bool drain_once(Watchdog *watchdog)
{
    struct pollfd sockets[LINGERING_MAX];
    pthread_mutex_lock(&watchdog->lock);
    const size_t count = watchdog->lingering_count;
    for (size_t i = 0; i < count; i++) sockets[i] = watchdog->lingering[i];
    pthread_mutex_unlock(&watchdog->lock);
    if (count == 0) return false;

    poll(sockets, count, PAUSE_MS / 5);
    for (size_t i = count; i-- > 0;) {
        /* With MSG_TRUNC, TCP drops the bytes without copying them anywhere. */
        const ssize_t got = sockets[i].revents ? recv(sockets[i].fd, NULL, DRAIN_BYTES, MSG_DONTWAIT | MSG_TRUNC) : 1;
        pthread_mutex_lock(&watchdog->lock);
        if (got == 0 || (got < 0 && errno != EAGAIN) || clock_elapsed_us() > watchdog->linger_until_us[i]) {
            close(sockets[i].fd);
            const size_t last = --watchdog->lingering_count;
            watchdog->lingering[i] = watchdog->lingering[last];
            watchdog->linger_until_us[i] = watchdog->linger_until_us[last];
        }
        pthread_mutex_unlock(&watchdog->lock);
    }
    return true;
}

static void tick(void *context)
{
    Watchdog *watchdog = context;
    cut_off_late(watchdog);
    repeat_events(watchdog);
    for (const int64_t until_us = clock_elapsed_us() + PAUSE_MS * 1000; drain_once(watchdog);) {
        if (clock_elapsed_us() < until_us) continue;
        ticker_wake(watchdog->ticker);
        break;
    }
}

Watchdog *watchdog_start(void)
{
    Watchdog *watchdog = memory_zeroed(1, sizeof *watchdog);
    pthread_mutex_init(&watchdog->lock, NULL);
    watchdog->ring.previous = watchdog->ring.next = &watchdog->ring;
    watchdog->ticker = ticker_start("watchdog", PAUSE_MS, tick, watchdog);
    return watchdog;
}

void watchdog_stop(Watchdog *watchdog)
{
    if (!watchdog) return;
    ticker_stop(watchdog->ticker);
    for (size_t i = 0; i < watchdog->lingering_count; i++) close(watchdog->lingering[i].fd);
    free(watchdog);
}

Watch *watchdog_add(Watchdog *watchdog, int socket, int64_t deadline_us)
{
    Watch *watch = memory_alloc(sizeof *watch);
    pthread_mutex_lock(&watchdog->lock);
    *watch = (Watch){&watchdog->ring, watchdog->ring.next, socket, deadline_us, false};
    watch->previous->next = watch->next->previous = watch;
    pthread_mutex_unlock(&watchdog->lock);
    return watch;
}

void watchdog_remove(Watchdog *watchdog, Watch *watch)
{
    pthread_mutex_lock(&watchdog->lock);
    watch->previous->next = watch->next;
    watch->next->previous = watch->previous;
    pthread_mutex_unlock(&watchdog->lock);
    free(watch);
}

void watch_set(Watch *watch, int64_t deadline_us, bool awaiting_body)
{
    atomic_store_explicit(&watch->awaiting_body, awaiting_body, memory_order_relaxed);
    atomic_store_explicit(&watch->deadline_us, deadline_us, memory_order_relaxed);
}

void watchdog_linger(Watchdog *watchdog, int socket)
{
    pthread_mutex_lock(&watchdog->lock);
    const int copy = watchdog->lingering_count < LINGERING_MAX ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy >= 0) {
        watchdog->linger_until_us[watchdog->lingering_count] = clock_elapsed_us() + LINGER_US;
        watchdog->lingering[watchdog->lingering_count++] = (struct pollfd){copy, POLLIN, 0};
    }
    pthread_mutex_unlock(&watchdog->lock);
    ticker_wake(watchdog->ticker);
}
