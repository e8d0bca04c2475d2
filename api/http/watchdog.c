#include "api/http/watchdog.h"

#include "service/base/memory.h"
#include "service/runtime/clock.h"
#include "service/runtime/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PAUSE_MS = 250, LINGERING_MAX = 256, LINGER_US = 5000000, DRAIN_BYTES = 1 << 20, POLL_BATCH = 256 };
enum { TICKS_BETWEEN_INTERIMS = 4 };

struct Watch {
    Watch *previous, *next;
    int socket;
    _Atomic int64_t deadline_us;
    _Atomic WatchPhase phase;

    /* The ticker's own: the bytes that the client has taken, and when it last took any of the reply. */
    uint64_t taken_bytes;
    int64_t moved_us;

    pthread_mutex_t work_lock; /* guards these two, and is held to send an interim reply */
    _Atomic bool *abandoned;
    int quiet_ticks;
};

struct Watchdog {
    Ticker *ticker;
    int64_t stall_us;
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

static bool has_stalled(const Watchdog *watchdog, Watch *watch, int64_t now_us)
{
    struct tcp_info info = {0};
    const bool is_replying = watch->phase == PHASE_REPLY &&
                             getsockopt(watch->socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) == 0;
    if (!is_replying || info.tcpi_bytes_acked != watch->taken_bytes) watch->moved_us = now_us;
    watch->taken_bytes = info.tcpi_bytes_acked;
    return watch->moved_us && now_us - watch->moved_us > watchdog->stall_us;
}

static void cut_off_late(Watchdog *watchdog)
{
    const int64_t now_us = clock_elapsed_us();
    pthread_mutex_lock(&watchdog->lock);
    for (Watch *watch = watchdog->ring.next; watch != &watchdog->ring; watch = watch->next) {
        if (now_us < watch->deadline_us && !has_stalled(watchdog, watch, now_us)) continue;
        if (watch->phase == PHASE_BODY) send_timeout(watch->socket);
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

/* Work that ends within a tick is never asked about. */
static void look_for_client(Watch *watch, short events)
{
    static const char interim[] = "HTTP/1.1 100 Continue\r\n\r\n";
    int unsent = 0;
    pthread_mutex_lock(&watch->work_lock);
    if (watch->abandoned && events & (POLLERR | POLLHUP)) *watch->abandoned = true;
    /* Behind an earlier reply there might be room for only a part of it. */
    if (watch->abandoned && !*watch->abandoned && watch->quiet_ticks++ % TICKS_BETWEEN_INTERIMS == 1 &&
        ioctl(watch->socket, SIOCOUTQ, &unsent) == 0 && unsent == 0)
        send(watch->socket, interim, sizeof interim - 1, MSG_DONTWAIT | MSG_NOSIGNAL);
    pthread_mutex_unlock(&watch->work_lock);
}

static void repeat_events(Watchdog *watchdog)
{
    pthread_mutex_lock(&watchdog->lock);
    for (Watch *watch = watchdog->ring.next; watch != &watchdog->ring;) {
        Watch *polled = watch;
        struct pollfd sockets[POLL_BATCH];
        size_t count = 0;
        for (; count < POLL_BATCH && watch != &watchdog->ring; watch = watch->next)
            sockets[count++] = (struct pollfd){watch->socket, POLLIN | POLLRDHUP, 0};
        poll(sockets, count, 0);
        for (size_t i = 0; i < count; i++, polled = polled->next) {
            if (sockets[i].revents & POLLRDHUP) look_for_client(polled, sockets[i].revents);
            repeat_event(sockets[i]);
        }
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

Watchdog *watchdog_start(int stall_seconds)
{
    Watchdog *watchdog = memory_zeroed(1, sizeof *watchdog);
    pthread_mutex_init(&watchdog->lock, NULL);
    watchdog->stall_us = stall_seconds * INT64_C(1000000);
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
    *watch = (Watch){&watchdog->ring, watchdog->ring.next, socket,
                     deadline_us,     PHASE_WAITING,       .work_lock = PTHREAD_MUTEX_INITIALIZER};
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

void watch_set(Watch *watch, int64_t deadline_us, WatchPhase phase)
{
    atomic_store_explicit(&watch->phase, phase, memory_order_relaxed);
    atomic_store_explicit(&watch->deadline_us, deadline_us, memory_order_relaxed);
}

void watch_work(Watch *watch, _Atomic bool *abandoned)
{
    pthread_mutex_lock(&watch->work_lock);
    watch->abandoned = abandoned;
    watch->quiet_ticks = 0;
    pthread_mutex_unlock(&watch->work_lock);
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
