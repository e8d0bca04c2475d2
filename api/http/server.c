/* libmicrohttpd calls handle_call() several times for each request: with its head, with each piece of its body, once
 * the body is complete, and again after a suspended connection is resumed. */
#include "api/http/server.h"

#include "api/http/admission.h"
#include "api/http/forwarding.h"
#include "api/http/headers.h"
#include "api/http/preconditions.h"
#include "api/http/response.h"
#include "api/http/watchdog.h"
#include "service/base/text.h"
#include "service/runtime/clock.h"
#include "service/runtime/log.h"

#include <microhttpd.h>
#include <stdio.h>
#include <unistd.h>

enum {
    SMALL_BODY_BYTES = 8192,     /* parsed on a network thread, and never refused for lack of memory */
    MEDIUM_BODY_BYTES = 1 << 18, /* parsed on the lane of long reads */
    SLOWEST_BYTES_A_SECOND = 16384,
    IDLE_SECONDS = 75, /* longer than the keep-alive of common proxies and clients, so that they close first */
    SPARE_CONNECTIONS = 256,
    /* For the headers both ways: with no room for a reply's, libmicrohttpd closes in silence. It clears all of this
     * after each request. */
    CONNECTION_BYTES = HEADERS_BYTES_MAX + (4 << 10),
    STOP_SENDING_US = 3500000, /* from the beginning of a stop */
};

struct Server {
    Site site;
    Watchdog *watchdog;
    struct MHD_Daemon *daemon;
    _Atomic int unanswered; /* requests that were accepted, until their replies are sent */
    _Atomic uint64_t next_request_id;
};

static Server *server_of(const Request *request)
{
    return CONTAINER_OF(request->site, Server, site);
}

static Watch *watch_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static int64_t deadline_after(const Server *server, int64_t start_us, uint64_t bytes)
{
    return start_us + (server->site.options.timeout_seconds + (int64_t)(bytes / SLOWEST_BYTES_A_SECOND)) * 1000000;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **watch,
                          enum MHD_ConnectionNotificationCode event)
{
    Server *server = context;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        const int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        *watch = watchdog_add(server->watchdog, socket, deadline_after(server, clock_elapsed_us(), 0));
        server->site.traffic->connections++;
    } else {
        watchdog_remove(server->watchdog, *watch);
        server->site.traffic->connections--;
    }
}

static void set_charge(Request *request, size_t bytes)
{
    if (bytes != request->charged_bytes) request->site->traffic->memory_bytes += bytes - request->charged_bytes;
    request->charged_bytes = bytes;
}

static Status check_memory(const Server *server)
{
    if (server->site.traffic->memory_bytes <= server->site.options.memory_bytes) return STATUS_OK;
    return FAIL(STATUS_BUSY, "too many large requests and replies are on their way; try again shortly");
}

static void name_request(Request *request)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
    const char *given = request_header(request, "X-Request-Id");
    if (given && *given && strlen(given) < sizeof request->id && !given[strspn(given, allowed)])
        text_copy(request->id, sizeof request->id, given);
    else
        text_put_hex(request->id, server_of(request)->next_request_id++);
}

static void on_finished(Request *request);

static Request *create_request(Server *server, struct MHD_Connection *connection, const char *method, const char *url)
{
    Request *request = memory_alloc(sizeof *request);
    *request = (Request){.service = server->site.service,
                         .reply.revision = -1,
                         .site = &server->site,
                         .on_finished = on_finished,
                         .connection = connection,
                         .method = method,
                         .url = url,
                         .arrived_us = clock_elapsed_us()};
    return request;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode how)
{
    (void)how;
    Server *server = context;
    Request *request = *state;
    if (!request) return;
    watch_set(watch_of(connection),
              request->left_the_server ? DEADLINE_NEVER : clock_elapsed_us() + IDLE_SECONDS * INT64_C(1000000),
              PHASE_WAITING);
    if (request->accepted) server->unanswered--;
    set_charge(request, 0);
    reply_free(&request->reply);
    buffer_free(&request->body);
    json_document_free(&request->path_nodes);
    json_decref(request->query.value);
    json_decref(request->joined_headers);
    world_release(request->world);
    shared_release(request->grant);
    free(request->receipt_context);
    free(request);
    *state = NULL;
}

static enum MHD_Result send_reply(Request *request)
{
    if (!request->finished_us) response_seal(request);
    response_count(request);
    if (request->left_the_server) return MHD_NO;
    watch_set(watch_of(request->connection),
              deadline_after(server_of(request), request->finished_us, response_size(&request->reply)), PHASE_REPLY);
    return response_queue(request) ? MHD_YES : MHD_NO;
}

/* Answers without waiting for the rest of the body, and closes. */
static enum MHD_Result refuse_early(Request *request)
{
    const int socket = request_socket(request);
    response_seal(request);
    response_send_raw(request, socket);
    shutdown(socket, SHUT_WR);
    watchdog_linger(server_of(request)->watchdog, socket);
    request->left_the_server = true;
    return send_reply(request);
}

/* Counted before the flag is read, as server_stop() sets the flag before it reads the count. */
static bool suspend(Request *request)
{
    Server *server = server_of(request);
    server->site.traffic->suspended++;
    if (server->site.traffic->stopping) {
        server->site.traffic->suspended--;
        reply_problem(request, FAIL(STATUS_BUSY, "the server is stopping; try again shortly"), NULL);
        return false;
    }
    watch_set(watch_of(request->connection), DEADLINE_NEVER, PHASE_WAITING);
    MHD_suspend_connection(request->connection);
    return true;
}

static void resume(Request *request)
{
    Server *server = server_of(request);
    MHD_resume_connection(request->connection);
    server->site.traffic->suspended--;
}

static void resume_head(Wait *wait)
{
    resume(CONTAINER_OF(wait, Request, wait));
}

static enum MHD_Result take_head(Request *request)
{
    const Server *server = server_of(request);
    Status status = request->awaits_world ? STATUS_OK : headers_read(request);
    if (!request->awaits_world) name_request(request);
    if (server->site.traffic->connections > server->site.options.max_connections)
        status = FAIL(STATUS_BUSY, "the server has its limit of %d connections; try again shortly",
                      server->site.options.max_connections);
    if (status != STATUS_OK) {
        reply_problem(request, status, NULL);
        return refuse_early(request);
    }
    if (request->awaits_world)
        admission_resume(request);
    else
        admission_check(request);
    if (request->awaits_world && suspend(request)) {
        follower_await_primary(server->site.follower, &request->wait, resume_head);
        return MHD_YES;
    }
    request->awaits_world = false;

    const char *length = request_header(request, "Content-Length");
    const bool long_body =
        length ? strtoull(length, NULL, 10) > SMALL_BODY_BYTES : request_header(request, "Transfer-Encoding") != NULL;
    /* Any other refusal waits for the next call: a reply from this one would close the connection. */
    if (request->reply.status && long_body) return refuse_early(request);
    watch_set(watch_of(request->connection), deadline_after(server, request->arrived_us, 0), PHASE_BODY);
    return MHD_YES;
}

/* Doubling would copy a large body once more. What is promised is believed only in step with what has come. */
static void reserve_body(Request *request, size_t arrived)
{
    const char *length = request_header(request, "Content-Length");
    const size_t expected = length ? LESSER((size_t)strtoull(length, NULL, 10), 16 * arrived) : 0;
    buffer_reserve(&request->body, GREATER(expected, arrived) - request->body.size);
}

static enum MHD_Result take_body(Request *request, const char *data, size_t size)
{
    if (request->reply.status) return MHD_YES;
    const size_t total = request->body.size + size;
    Status status = total > admission_body_limit(request) ? admission_refuse_body(request) : STATUS_OK;
    if (status == STATUS_OK && total > SMALL_BODY_BYTES) status = check_memory(server_of(request));
    if (status != STATUS_OK) {
        reply_problem(request, status, NULL);
        return refuse_early(request);
    }
    if (total > request->body.capacity) reserve_body(request, total);
    buffer_put(&request->body, data, size);
    if (total > SMALL_BODY_BYTES) set_charge(request, total);
    watch_set(watch_of(request->connection), deadline_after(server_of(request), request->arrived_us, total),
              PHASE_BODY);
    return MHD_YES;
}

static void on_finished(Request *request)
{
    watch_work(watch_of(request->connection), NULL);
    response_seal(request);
    set_charge(request, request->reply.body.size > MEDIUM_BODY_BYTES ? request->reply.body.size : 0);
    resume(request);
}

static Status call_handler(Request *request, JsonDocument *document)
{
    TRY(checkpoint());
    if (request->lane == LANE_BULK && request->body.size <= SMALL_BODY_BYTES) TRY(check_memory(server_of(request)));
    if (request->route->body == BODY_JSON && !request_is_packed(request))
        TRY(json_parse(buffer_bytes(&request->body), "the body", document));
    request->json = field_root(document->root, false);
    const Status status = request->route->handle(request);
    if (route_only_reads(request->route)) TRY(task_interruption());
    TRY(status);
    /* A read can be refused after all, where a receipt cannot. */
    const bool large_read = request->route->scope == SCOPE_READ && request->reply.body.size > MEDIUM_BODY_BYTES;
    if (large_read) set_charge(request, 0);
    return large_read ? check_memory(server_of(request)) : STATUS_OK;
}

static void run_handler(Task *task);

static void handle_again(Wait *wait)
{
    Request *request = CONTAINER_OF(wait, Request, wait);
    pool_submit(service_pool(request->service, request->lane), &request->task, run_handler);
}

static void await_revision(Request *request)
{
    request->has_waited = true;
    reply_free(&request->reply);
    follower_await_revision(request->site->follower, &request->wait, request->world, request->awaited_revision,
                            handle_again);
}

static bool takes_turn(const Request *request)
{
    const Route *route = request->route;
    return route->takes_turn || (route->takes_turn_with_key && request_header(request, "Idempotency-Key"));
}

/* Once a handler has submitted an edit, the reply is the edit's to write, and may be written at any moment. */
static void run_handler(Task *task)
{
    Request *request = CONTAINER_OF(task, Request, task);
    JsonDocument document = {0};
    metrics_take_thread_stages(request->stages_us);
    request->started_us = clock_elapsed_us();
    task_begin_work(route_only_reads(request->route) ? &request->abandoned : NULL);
    Status status = call_handler(request, &document);
    view_close(&request->view);
    if (takes_turn(request)) sequencer_end_turn(service_sequencer(request->service), request->world);
    if (status == STATUS_DISPLACED) {
        json_document_free(&document);
        reply_free(&request->reply);
        pool_submit(task_slower_pool(), task, run_handler);
        return;
    }
    if (status != STATUS_OK && request->awaited_revision && !request->has_waited) {
        json_document_free(&document);
        await_revision(request);
        return;
    }
    if (status != STATUS_OK) reply_problem(request, status, NULL);
    metrics_take_thread_stages(request->stages_us);
    json_document_free(&document);
    buffer_free(&request->body);
    request_finish_part(request);
}

static void dispatch(Request *request)
{
    const size_t size = request->body.size;
    if ((request->lane == LANE_EDIT || request->lane == LANE_READ) && size > SMALL_BODY_BYTES)
        request->lane = size > MEDIUM_BODY_BYTES ? LANE_BULK : LANE_LONG_READ;
    request->task.owner = request->world ? world_key(request->world) : 0;
    request->unfinished = 1;
    request->edit_guard = preconditions_edit_guard(request);
    request->queued_us = clock_elapsed_us();
    if (request->forwards) {
        forwarding_begin(request);
        return;
    }
    if (request->awaited_revision) {
        await_revision(request);
        return;
    }
    if (request->lane == LANE_EDIT) {
        run_handler(&request->task);
        return;
    }
    Pool *pool = service_pool(request->service, request->lane);
    if (takes_turn(request)) {
        sequencer_await_turn(service_sequencer(request->service), request->world, pool, &request->task, run_handler);
        return;
    }
    Status status = pool_offer(pool, &request->task, run_handler);
    if (status == STATUS_OK) return;
    reply_problem(request, status, NULL);
    request_finish_part(request);
}

static enum MHD_Result take_whole(Request *request)
{
    if (request_header(request, "Transfer-Encoding") && headers_check_size(request) != STATUS_OK) {
        reply_problem(request, STATUS_HEADERS_TOO_LARGE, NULL);
        return refuse_early(request);
    }
    if (!request->reply.status && !request->forwards && request->route->handle_quickly) {
        Status status = request->route->handle_quickly(request);
        if (status != STATUS_OK && !request->awaited_revision) reply_problem(request, status, NULL);
    }
    if (request->reply.status) return send_reply(request);
    /* A connection that is suspended in this call is still taken to be reading. Once resumed it would then find the end
     * of a client that has half-closed, and drop the reply. After one call with no reply, it only waits. */
    request->has_paused = true;
    return MHD_YES;
}

static enum MHD_Result accept_work(Request *request)
{
    if (!suspend(request)) return send_reply(request);
    request->accepted = true;
    watch_work(watch_of(request->connection), request->takes_interim ? &request->abandoned : NULL);
    server_of(request)->unanswered++;
    dispatch(request);
    return MHD_YES;
}

static enum MHD_Result handle_call(void *context, struct MHD_Connection *connection, const char *url,
                                   const char *method, const char *version, const char *data, size_t *size,
                                   void **state)
{
    Request *request = *state;
    if (!request) {
        request = *state = create_request(context, connection, method, url);
        request->takes_interim = strcmp(version, MHD_HTTP_VERSION_1_0) != 0;
        return take_head(request);
    }
    if (request->awaits_world) return take_head(request);
    if (*size == 0)
        return request->accepted     ? send_reply(request)
               : request->has_paused ? accept_work(request)
                                     : take_whole(request);
    const size_t taken = *size;
    *size = 0;
    return take_body(request, data, taken);
}

/* Paths are unescaped once they are split, so that a name can hold a %2F. See route_unescape(). */
static size_t leave_escaped(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context;
    (void)connection;
    return strlen(text);
}

/* It reports every client that vanishes, and every WebSocket upgrade, as an error. */
__attribute__((format(printf, 2, 0))) static void log_library(void *context, const char *format, va_list arguments)
{
    (void)context;
    if (!log_enabled(LOG_DEBUG)) return;
    char line[512];
    vsnprintf(line, sizeof line, format, arguments);
    log_message(LOG_DEBUG, "libmicrohttpd: %.*s", (int)strcspn(line, "\n"), line);
}

Status server_start(const ServerOptions *options, RouteTable table, Service *service, Gate *gate, Cluster *cluster,
                    Server **started)
{
    Server *server = *started = memory_zeroed(1, sizeof *server);
    server->site = (Site){*options, table,
                          service,  gate,
                          cluster,  cluster_follower(cluster),
                          NULL,     memory_zeroed(1, sizeof(Traffic) + (table.count + 1) * sizeof(RouteCounts))};
    uint64_t first_id;
    entropy_fill(&first_id, sizeof first_id);
    server->next_request_id = first_id;
    server->watchdog = watchdog_start(options->timeout_seconds);
    Status status =
        hub_start(service, gate, cluster, options->max_sockets, options->network_threads, &server->site.hub);

    /* MHD_USE_TURBO keeps it from shutting down a socket that was handed on; the spare connections get a 503. */
    if (status == STATUS_OK)
        server->daemon = MHD_start_daemon(
            MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_TURBO | MHD_USE_ERROR_LOG, 0, NULL, NULL,
            handle_call, server, MHD_OPTION_EXTERNAL_LOGGER, log_library, NULL, MHD_OPTION_LISTEN_SOCKET,
            options->listener, MHD_OPTION_THREAD_POOL_SIZE,
            options->network_threads > 1 ? (unsigned)options->network_threads : 0u, MHD_OPTION_CONNECTION_LIMIT,
            (unsigned)(options->max_connections + SPARE_CONNECTIONS), MHD_OPTION_CONNECTION_MEMORY_LIMIT,
            (size_t)CONNECTION_BYTES, MHD_OPTION_NOTIFY_CONNECTION, on_connection, server, MHD_OPTION_NOTIFY_COMPLETED,
            on_completed, server, MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL, MHD_OPTION_END);
    if (server->daemon) return STATUS_OK;
    server_stop(server);
    *started = NULL;
    return status != STATUS_OK ? status
                               : FAIL(STATUS_INTERNAL, "libmicrohttpd did not start; --log-level debug shows why");
}

void server_stop(Server *server)
{
    if (!server) return;
    server->site.traffic->stopping = true;
    const int64_t until_us = clock_elapsed_us() + STOP_SENDING_US;
    service_wind_down(server->site.service);
    hub_close_all(server->site.hub);
    /* libmicrohttpd aborts if it is stopped with a suspended connection. */
    while (server->site.traffic->suspended) usleep(1000);
    while (server->unanswered && clock_elapsed_us() < until_us) usleep(1000);
    if (server->daemon) MHD_stop_daemon(server->daemon);
    hub_stop(server->site.hub);
    watchdog_stop(server->watchdog);
    free(server->site.traffic);
    free(server);
}
