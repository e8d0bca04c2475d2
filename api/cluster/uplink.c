#include "api/cluster/uplink.h"

#include "service/base/memory.h"
#include "service/runtime/clock.h"
#include "service/runtime/thread.h"

#include <errno.h>
#include <unistd.h>

enum {
    REPLY_BYTES_MAX = 16 << 20,
    CONNECT_MS = 2000,
    /* The primary closes a connection that has been idle for longer, perhaps just as a write goes out on it. */
    IDLE_SECONDS_MAX = 20,
    POLL_MS = 100,
    WINDING_DOWN_US = 3000000,
};

struct Uplink {
    CURLM *multi;
    pthread_t thread;
    Exchange *running; /* the thread's own */
    _Atomic int64_t cut_at_us;
    _Atomic bool stopping;
    _Atomic int count;
    pthread_mutex_t lock; /* guards the queue */
    Exchange *first, *last;
};

static Status take_bytes(Exchange *exchange, Bytes bytes)
{
    curl_easy_getinfo(exchange->curl, CURLINFO_RESPONSE_CODE, &exchange->http_status);
    if (exchange->file < 0 || exchange->http_status != 200) {
        buffer_put(&exchange->reply, bytes.data, bytes.size);
        return exchange->reply.size <= REPLY_BYTES_MAX
                   ? STATUS_OK
                   : FAIL(STATUS_UNCONFIRMED, "the reply from %s is too long to be voxeld's", exchange->address->url);
    }
    for (ssize_t done = 0, written; (size_t)done < bytes.size; done += written)
        if ((written = write(exchange->file, bytes.data + done, bytes.size - (size_t)done)) < 0)
            return FAIL(STATUS_DISK_FULL, "cannot write to the data directory: %s", strerror(errno));
    return STATUS_OK;
}

static size_t on_bytes(char *data, size_t size, size_t count, void *context)
{
    Exchange *exchange = context;
    failure_capture(&exchange->failure, take_bytes(exchange, (Bytes){(const uint8_t *)data, size * count}));
    return exchange->failure.status == STATUS_OK ? size * count : 0;
}

/* If a kept connection dies under a request, libcurl sends it again on another, which could make a write twice. */
static int before_sending(void *context, char *remote_address, char *local_address, int remote_port, int local_port)
{
    (void)remote_address, (void)local_address, (void)remote_port, (void)local_port;
    Exchange *exchange = context;
    return exchange->attempts++ == 0 || exchange->is_own ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

void exchange_begin(Exchange *exchange, const Address *address, const char *method, Bytes target, const Bytes *body,
                    int patience_seconds)
{
    CURL *curl = curl_easy_init();
    if (!curl) abort();
    *exchange = (Exchange){.curl = curl, .file = -1, .address = address};
    address_aim(address, curl, method, target);
    if (body) address_set_body(curl, *body);
    curl_easy_setopt(curl, CURLOPT_PRIVATE, exchange);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, before_sending);
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, exchange);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_MS);
    curl_easy_setopt(curl, CURLOPT_MAXAGE_CONN, (long)IDLE_SECONDS_MAX);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)patience_seconds);
}

void exchange_free(Exchange *exchange)
{
    curl_easy_cleanup(exchange->curl);
    curl_slist_free_all(exchange->headers);
    buffer_free(&exchange->reply);
    *exchange = (Exchange){0};
}

static Status judge(const Exchange *exchange, CURLcode code)
{
    if (code == CURLE_OK || exchange->failure.status != STATUS_OK) return failure_raise(&exchange->failure);
    const char *url = exchange->address->url;
    const char *cause = exchange->attempts > 1              ? "the connection broke"
                        : code == CURLE_ABORTED_BY_CALLBACK ? "this follower gave up"
                                                            : curl_easy_strerror(code);
    if (exchange->attempts > 0) return FAIL(STATUS_UNCONFIRMED, "no reply came from %s (%s)", url, cause);
    return FAIL(STATUS_NO_PRIMARY, "%s cannot be reached (%s)", url, cause);
}

static void finish(Uplink *uplink, Exchange *exchange, CURLcode code)
{
    Exchange **link = &uplink->running;
    while (*link != exchange) link = &(*link)->next;
    *link = exchange->next;
    curl_multi_remove_handle(uplink->multi, exchange->curl);
    curl_easy_getinfo(exchange->curl, CURLINFO_RESPONSE_CODE, &exchange->http_status);
    failure_capture(&exchange->failure, judge(exchange, code));
    uplink->count--;
    exchange->done(exchange);
}

static void take_queue(Uplink *uplink)
{
    pthread_mutex_lock(&uplink->lock);
    Exchange *exchange = uplink->first;
    uplink->first = NULL;
    pthread_mutex_unlock(&uplink->lock);
    for (Exchange *next; exchange; exchange = next) {
        next = exchange->next;
        exchange->next = uplink->running;
        uplink->running = exchange;
        curl_multi_add_handle(uplink->multi, exchange->curl);
    }
}

static bool is_left_to_the_other_side(const Exchange *exchange)
{
    curl_off_t sent = 0, length = 0;
    if (!exchange->abandoned || !*exchange->abandoned) return false;
    curl_easy_getinfo(exchange->curl, CURLINFO_SIZE_UPLOAD_T, &sent);
    curl_easy_getinfo(exchange->curl, CURLINFO_CONTENT_LENGTH_UPLOAD_T, &length);
    return sent > 0 && sent >= length;
}

static void *run(void *argument)
{
    Uplink *uplink = argument;
    while (!uplink->stopping || uplink->count > 0) {
        int count;
        curl_multi_poll(uplink->multi, NULL, 0, POLL_MS, NULL);
        take_queue(uplink);
        const bool is_cut = clock_elapsed_us() >= uplink->cut_at_us;
        for (Exchange *exchange = uplink->running, *next; exchange; exchange = next) {
            next = exchange->next;
            if (is_cut || exchange->is_cancelled || is_left_to_the_other_side(exchange))
                finish(uplink, exchange, CURLE_ABORTED_BY_CALLBACK);
        }
        curl_multi_perform(uplink->multi, &count);
        for (const CURLMsg *message; (message = curl_multi_info_read(uplink->multi, &count));) {
            char *exchange;
            curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &exchange);
            finish(uplink, (Exchange *)(void *)exchange, message->data.result);
        }
    }
    return NULL;
}

Uplink *uplink_start(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    Uplink *uplink = memory_alloc(sizeof *uplink);
    *uplink = (Uplink){.multi = curl_multi_init(), .cut_at_us = INT64_MAX, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!uplink->multi) abort();
    curl_multi_setopt(uplink->multi, CURLMOPT_MAXCONNECTS, (long)EXCHANGES_MAX);
    uplink->thread = thread_start("uplink", run, uplink);
    return uplink;
}

void uplink_wind_down(Uplink *uplink)
{
    uplink->cut_at_us = clock_elapsed_us() + WINDING_DOWN_US;
}

void uplink_cut(Uplink *uplink)
{
    uplink->cut_at_us = 0;
    curl_multi_wakeup(uplink->multi);
}

void uplink_stop(Uplink *uplink)
{
    uplink->stopping = true;
    uplink_cut(uplink);
    pthread_join(uplink->thread, NULL);
    curl_multi_cleanup(uplink->multi);
    curl_global_cleanup();
    free(uplink);
}

void uplink_send(Uplink *uplink, Exchange *exchange, void (*done)(Exchange *exchange))
{
    if (++uplink->count > EXCHANGES_MAX && !exchange->is_own) {
        uplink->count--;
        failure_capture(
            &exchange->failure,
            FAIL(STATUS_BUSY, "%d requests to the primary are already on their way; try again shortly", EXCHANGES_MAX));
        done(exchange);
        return;
    }
    curl_easy_setopt(exchange->curl, CURLOPT_HTTPHEADER, exchange->headers);
    exchange->done = done;
    exchange->next = NULL;
    pthread_mutex_lock(&uplink->lock);
    *(uplink->first ? &uplink->last->next : &uplink->first) = exchange;
    uplink->last = exchange;
    pthread_mutex_unlock(&uplink->lock);
    curl_multi_wakeup(uplink->multi);
}
