#include "api/cli/command.h"

#include "api/cli/listener.h"
#include "api/cli/secret.h"
#include "api/http/server.h"
#include "service/base/simd.h"
#include "service/runtime/log.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

enum { THREADS_MAX = 1024, MEGABYTES_MAX = 1 << 26, CONNECTIONS_MAX = 500000, OTHER_DESCRIPTORS = 640 };

typedef struct {
    ServiceOptions service;
    ServerOptions server;
    GateOptions gate;
    char *secret, *previous_secret;
} Settings;

static Status read_megabytes(const Arguments *arguments, const char *name, int64_t least, uint64_t *bytes)
{
    int64_t megabytes = (int64_t)(*bytes >> 20);
    TRY(field_integer(flag(arguments, name), least, MEGABYTES_MAX, &megabytes));
    *bytes = (uint64_t)megabytes << 20;
    return STATUS_OK;
}

static Status read_count(const Arguments *arguments, const char *name, int most, int *count)
{
    int64_t value = *count;
    TRY(field_integer(flag(arguments, name), 1, most, &value));
    *count = (int)value;
    return STATUS_OK;
}

static Status configure_process(const Arguments *arguments)
{
    static const char *const log_formats[] = {"text", "json"};
    int level = LOG_INFO, as_json = 0, simd = (int)simd_current();
    TRY(field_keyword(flag(arguments, "--log-level"), log_level_names, LOG_LEVEL_COUNT, &level));
    TRY(field_keyword(flag(arguments, "--log-format"), log_formats, COUNT_OF(log_formats), &as_json));
    log_configure((LogLevel)level, as_json);
    TRY(field_keyword(flag(arguments, "--simd"), simd_names, SIMD_COUNT, &simd));
    return simd_select((SimdLevel)simd);
}

static Status read_settings(const Arguments *arguments, Settings *settings)
{
    ServiceOptions *service = &settings->service;
    *service = service_options();
    service->data_path = flag_text(arguments, "--data");
    TRY(read_count(arguments, "--threads", THREADS_MAX, &service->threads));
    TRY(read_megabytes(arguments, "--cache-mb", 0, &service->cache_bytes));
    TRY(read_megabytes(arguments, "--database-mb", 1, &service->database_bytes));
    TRY(read_megabytes(arguments, "--generated-mb", 1, &service->generated_bytes));
    TRY(field_integer(flag(arguments, "--seed"), -INTEGER_MAX, INTEGER_MAX, &service->first_seed));

    ServerOptions *server = &settings->server;
    server->network_threads = (service->threads + 1) / 2;
    TRY(read_count(arguments, "--max-connections", CONNECTIONS_MAX, &server->max_connections));
    TRY(read_count(arguments, "--request-timeout", 86400, &server->timeout_seconds));
    TRY(read_megabytes(arguments, "--request-memory-mb", 1, &server->memory_bytes));
    TRY(field_bool(flag(arguments, "--log-requests"), &server->logs_requests));

    GateOptions *gate = &settings->gate;
    gate->allowed_origins = flag_text(arguments, "--allow-origins");
    gate->allowed_hosts = flag_text(arguments, "--allow-hosts");
    TRY(field_bool(flag(arguments, "--public-read"), &gate->public_read));
    TRY(field_integer(flag(arguments, "--rate-limit"), 0, 1000000000, &gate->requests_per_second));
    TRY(secret_from_variable("VOXELD_PREVIOUS_SECRET", &settings->previous_secret));
    return secret_given(arguments, &settings->secret);
}

/* libwebsockets sizes its tables by this limit, and takes a huge one for a small one, so it is set both ways. */
static void fit_descriptors(ServerOptions *server)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    const rlim_t wanted = (rlim_t)server->max_connections * 2 + OTHER_DESCRIPTORS;
    limit.rlim_cur = LESSER(wanted, limit.rlim_max);
    setrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur == wanted) return;
    server->max_connections = GREATER(((int)limit.rlim_cur - OTHER_DESCRIPTORS) / 2, 16);
    log_message(LOG_WARNING, "the limit on open files allows only %d connections", server->max_connections);
}

/* By default glibc gives nearly every thread an arena, each of which stays as large as it ever was, and after one large
 * body it stops handing such blocks back to the system. */
static void tune_allocator(int threads)
{
    mallopt(M_ARENA_MAX, threads + 2);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

/* Beyond loopback the daemon never runs open. */
static Status settle_secret(Settings *settings, const Listener *listener)
{
    const char *data_path = settings->service.data_path;
    if (!settings->secret && !listener->is_loopback) {
        TRY(secret_kept(data_path, true, &settings->secret));
        log_message(LOG_INFO,
                    "this address is not loopback, so requests need a token; its secret is kept in %s/secret. "
                    "To get a token, run: voxeld token --data %s",
                    data_path, data_path);
    }
    settings->gate.secret = settings->secret;
    settings->gate.previous_secret = settings->previous_secret;
    return STATUS_OK;
}

static Status serve_until_signal(Settings *settings, Service *service, const char *address, const sigset_t *signals)
{
    Listener listener;
    TRY(listener_open(address, &listener));
    TRY(settle_secret(settings, &listener));
    settings->server.listener = listener.socket;
    Gate *gate = gate_create(&settings->gate);
    Server *server;
    Status status = server_start(&settings->server, service, gate, &server);
    if (status == STATUS_OK) {
        const LogField fields[] = {{"data", settings->service.data_path, 0},
                                   {"threads", NULL, settings->service.threads},
                                   {"simd", simd_names[simd_current()], 0},
                                   {"access", settings->secret ? "tokens" : "open", 0}};
        log_event(LOG_INFO, "started", fields, COUNT_OF(fields));
        printf("voxeld is serving %s\n", listener.url);
        fflush(stdout);
        int received;
        sigwait(signals, &received);
        log_message(LOG_INFO, "stopping");
        server_stop(server);
    }
    gate_destroy(gate);
    return status;
}

static Status serve(const Arguments *arguments)
{
    /* Blocked before any thread starts, so that only sigwait() sees them. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    Settings settings = {0};
    Service *service = NULL;
    Status status = configure_process(arguments);
    if (status == STATUS_OK) status = read_settings(arguments, &settings);
    if (status == STATUS_OK) {
        fit_descriptors(&settings.server);
        tune_allocator(settings.service.threads);
        status = service_open(&settings.service, &service);
    }
    if (status == STATUS_OK)
        status = serve_until_signal(&settings, service, flag_text(arguments, "--listen"), &signals);
    Failure failure;
    failure_capture(&failure, status);
    service_close(service);
    free(settings.secret);
    free(settings.previous_secret);
    return failure_raise(&failure);
}

const Command serve_command = {
    .name = "serve",
    .summary = "Serve the worlds in a data directory.",
    .flags = (const Flag[]){DATA_FLAG,
                            {"listen", "HOST:PORT", "127.0.0.1:8080", "The address to serve; port 0 takes a free one"},
                            {"seed", "N", "1", "The seed of the world \"main\" in a new directory"},
                            {"threads", "N", NULL, "Worker threads (default: the cores that it may use)"},
                            {"simd", "SET", NULL, "scalar, avx2, avx512 or neon (default: the best there is)"},
                            {"cache-mb", "N", NULL, "Memory for chunks and meshes (default: 256)"},
                            {"database-mb", "N", NULL, "The cap on worlds and their history (default: 262144)"},
                            {"generated-mb", "N", NULL, "The cap on stored generated chunks (default: 4096)"},
                            SECRET_FILE_FLAG,
                            {"public-read", NULL, NULL, "Let anyone read every world without a token"},
                            {"allow-origins", "A,B", NULL, "Web origins that may call the API (CORS); * is any"},
                            {"allow-hosts", "A,B", NULL, "Host names that a daemon with no secret also answers to"},
                            {"rate-limit", "N", "1000", "Requests a second for each token below admin; 0 is none"},
                            {"max-connections", "N", "10000", "HTTP connections, and as many WebSockets"},
                            {"request-timeout", "SECONDS", "30", "The time that a client has to send a request"},
                            {"request-memory-mb", "N", "512", "Memory for large bodies and replies on their way"},
                            {"log-level", "LEVEL", "info", "debug, info, warning or error"},
                            {"log-format", "FORMAT", "text", "text or json"},
                            {"log-requests", NULL, NULL, "Log every request"},
                            {0}},
    .notes = "With VOXELD_SECRET set (32 bytes or more), requests need a token; see voxeld token. Tokens signed with\n"
             "VOXELD_PREVIOUS_SECRET are accepted too. On an address other than loopback, a secret is made if none is "
             "set.\n\n"
             "Examples:\n"
             "  voxeld serve\n"
             "  voxeld serve --data /var/lib/voxeld --listen 0.0.0.0:8080 --public-read\n",
    .run = serve,
};
