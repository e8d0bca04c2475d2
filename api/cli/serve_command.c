#include "api/cli/commands.h"

#include "api/cli/cluster_flags.h"
#include "api/cli/listener.h"
#include "api/cli/secret.h"
#include "api/cluster/uplink.h"
#include "api/http/server.h"
#include "api/routes/table.h"
#include "service/base/simd.h"
#include "service/runtime/log.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { THREADS_MAX = 1024, CONNECTIONS_MAX = 500000, OTHER_DESCRIPTORS = 640, DESCRIPTORS_A_THREAD = 8 };

/* The daemon sends this to itself when its service must be closed and opened again. */
#define REOPEN_SIGNAL SIGRTMIN

typedef struct {
    ServiceOptions service;
    ServerOptions server;
    GateOptions gate;
    ClusterOptions cluster;
    char *secret, *previous_secret;
    bool has_seed;
} Settings;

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
    service->reopen = settings->cluster.reopen;
    service->data_path = flag_text(arguments, "--data");
    TRY(flag_count(arguments, "--threads", THREADS_MAX, &service->threads));
    TRY(flag_megabytes(arguments, "--cache-mb", 0, &service->cache_bytes));
    TRY(flag_megabytes(arguments, "--database-mb", 1, &service->database_bytes));
    TRY(flag_megabytes(arguments, "--generated-mb", 1, &service->generated_bytes));
    TRY(field_integer(flag(arguments, "--seed"), -INTEGER_MAX, INTEGER_MAX, &service->first_seed));

    settings->has_seed = flag_text(arguments, "--seed");
    TRY(cluster_flags_read(arguments, &settings->cluster, service));

    ServerOptions *server = &settings->server;
    server->network_threads = (service->threads + 1) / 2;
    TRY(flag_count(arguments, "--max-connections", CONNECTIONS_MAX, &server->max_connections));
    server->max_sockets = server->max_connections;
    TRY(flag_count(arguments, "--max-sockets", CONNECTIONS_MAX, &server->max_sockets));
    TRY(flag_count(arguments, "--request-timeout", 86400, &server->timeout_seconds));
    TRY(flag_megabytes(arguments, "--request-memory-mb", 1, &server->memory_bytes));
    TRY(field_bool(flag(arguments, "--log-requests"), &server->logs_requests));

    GateOptions *gate = &settings->gate;
    gate->allowed_origins = flag_text(arguments, "--allow-origins");
    gate->allowed_hosts = flag_text(arguments, "--allow-hosts");
    TRY(field_bool(flag(arguments, "--public-read"), &gate->public_read));
    TRY(field_integer(flag(arguments, "--rate-limit"), 0, 1000000000, &gate->requests_per_second));
    TRY(flag_label(arguments, "--token-audience", &gate->tokens.audience));
    TRY(flag_duration(arguments, "--token-max-lifetime", &gate->tokens.lifetime_max_seconds));
    TRY(secret_from_variable("VOXELD_PREVIOUS_SECRET", &settings->previous_secret));
    TRY(secret_given(arguments, &settings->secret));
    gate->tokens.secret = settings->secret;
    gate->tokens.previous_secret = settings->previous_secret;
    settings->cluster.tokens = &gate->tokens;
    return STATUS_OK;
}

/* libwebsockets sizes its tables by this limit, and takes a huge one for a small one, so it is set both ways. */
static void fit_descriptors(ServerOptions *server, int others)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    const int64_t both = (int64_t)server->max_connections + server->max_sockets;
    const rlim_t wanted = (rlim_t)(both + others);
    limit.rlim_cur = LESSER(wanted, limit.rlim_max);
    setrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur == wanted) return;
    const int64_t room = (int64_t)limit.rlim_cur - others;
    server->max_connections = GREATER((int)(room * server->max_connections / both), 16);
    server->max_sockets = GREATER((int)(room * server->max_sockets / both), 16);
    log_message(LOG_INFO, "the limit on open files allows only %d connections and %d WebSockets",
                server->max_connections, server->max_sockets);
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
    TokenRules *tokens = &settings->gate.tokens;
    tokens->secret = settings->secret;
    if (!tokens->secret && (tokens->audience || tokens->lifetime_max_seconds))
        log_message(LOG_WARNING, "--token-audience and --token-max-lifetime do nothing, as there is no secret");
    return STATUS_OK;
}

/* What lasts while services come and go. Connections that arrive between two wait at the listener. */
typedef struct {
    Settings settings;
    const char *address;
    sigset_t signals;
    Listener listener;
    Gate *gate;
    bool has_served, is_over;
} Daemon;

static void ask_to_reopen(void)
{
    kill(getpid(), REOPEN_SIGNAL);
}

static void check_seed(const Settings *settings, Service *service)
{
    World *world;
    if (!settings->has_seed || registry_find(service_registry(service), "main", &world) != STATUS_OK) return;
    if (world_info(world)->settings.generator.seed != settings->service.first_seed)
        log_message(LOG_WARNING, "--seed is for a new data directory, and the world \"main\" here keeps its own");
    world_release(world);
}

static Status open_doors(Daemon *daemon, Service *service, bool *reopens)
{
    check_seed(&daemon->settings, service);
    TRY(cluster_confirm_role(&daemon->settings.cluster, service, reopens));
    TRY(listener_open(daemon->address, &daemon->listener));
    TRY(settle_secret(&daemon->settings, &daemon->listener));
    daemon->gate = gate_create(&daemon->settings.gate);
    return STATUS_OK;
}

static void announce(Daemon *daemon, Cluster *cluster)
{
    const Settings *settings = &daemon->settings;
    const LogField fields[] = {{"data", settings->service.data_path, 0},
                               {"threads", NULL, settings->service.threads},
                               {"simd", simd_names[simd_current()], 0},
                               {"access", settings->secret ? "tokens" : "open", 0},
                               {"role", part_names[cluster_report(cluster).part], 0}};
    log_event(LOG_INFO, "started", fields, COUNT_OF(fields));
    if (!daemon->has_served) printf("voxeld is serving %s\n", daemon->listener.url);
    fflush(stdout);
    daemon->has_served = true;
}

static Status serve_until_signal(Daemon *daemon, Service *service, Cluster *cluster)
{
    Server *server = NULL;
    bool reopens;
    TRY(cluster_settle(cluster, !daemon->has_served, &reopens));
    if (!reopens) {
        daemon->settings.server.listener = daemon->listener.socket;
        TRY(server_start(&daemon->settings.server, route_table(), service, daemon->gate, cluster, &server));
        announce(daemon, cluster);
    }
    int received;
    sigwait(&daemon->signals, &received);
    daemon->is_over = received != REOPEN_SIGNAL;
    if (daemon->is_over) log_message(LOG_INFO, "stopping");
    cluster_wind_down(cluster);
    server_stop(server);
    /* The server's listener cannot be kept, not even as a copy: libmicrohttpd shuts it down. */
    return server && !daemon->is_over ? listener_reopen(&daemon->listener) : STATUS_OK;
}

static Status run_service(Daemon *daemon)
{
    Service *service;
    Cluster *cluster = NULL;
    TRY(service_open(&daemon->settings.service, &service));
    const ClusterOptions *options = &daemon->settings.cluster;
    bool reopens = false;
    Status status = daemon->gate ? STATUS_OK : open_doors(daemon, service, &reopens);
    if (status == STATUS_OK && !reopens) cluster = cluster_start(options, service);
    if (cluster) status = serve_until_signal(daemon, service, cluster);
    Failure failure;
    failure_capture(&failure, status);
    cluster_stop(cluster);
    service_close(service);
    return failure_raise(&failure);
}

static Status serve(const Arguments *arguments)
{
    Daemon daemon = {.settings.cluster.reopen = ask_to_reopen, .address = flag_text(arguments, "--listen")};
    Settings *settings = &daemon.settings;
    /* Blocked before any thread starts, so that only sigwait() sees them. */
    sigemptyset(&daemon.signals);
    sigaddset(&daemon.signals, SIGINT);
    sigaddset(&daemon.signals, SIGTERM);
    sigaddset(&daemon.signals, REOPEN_SIGNAL);
    pthread_sigmask(SIG_BLOCK, &daemon.signals, NULL);
    signal(SIGPIPE, SIG_IGN);

    Status status = configure_process(arguments);
    if (status == STATUS_OK) status = read_settings(arguments, settings);
    if (status == STATUS_OK) {
        fit_descriptors(&settings->server, OTHER_DESCRIPTORS + settings->server.network_threads * DESCRIPTORS_A_THREAD +
                                               (settings->service.may_follow ? EXCHANGES_MAX : 0));
        status = cluster_prepare(&settings->cluster);
    }
    while (status == STATUS_OK && !daemon.is_over) status = run_service(&daemon);
    cluster_release(&settings->cluster);
    gate_destroy(daemon.gate);
    free(settings->secret);
    free(settings->previous_secret);
    return status;
}

const Command serve_command = {
    .name = "serve",
    .summary = "Serve the worlds in a data directory.",
    .flags = (const Flag[]){DATA_FLAG,
                            {"listen", "HOST:PORT", "127.0.0.1:8080", "The address to serve; port 0 takes a free one"},
                            {"seed", "N", NULL, "The seed of the world \"main\" in a new directory (default: 1)"},
                            {"threads", "N", NULL, "Worker threads (default: the cores that it may use)"},
                            {"simd", "SET", NULL, "scalar, avx2, avx512 or neon (default: the best there is)"},
                            {"cache-mb", "N", NULL, "Memory for chunks and meshes (default: 256)"},
                            {"database-mb", "N", NULL, "The cap on worlds and their history (default: 262144)"},
                            {"generated-mb", "N", NULL, "The cap on stored generated chunks (default: 4096)"},
                            SECRET_FILE_FLAG,
                            {"token-audience", "NAME", NULL, "Take only tokens whose aud names this"},
                            {"token-max-lifetime", "TIME", NULL, "Refuse tokens that last longer; in s, m, h or d"},
                            {"public-read", NULL, NULL, "Let anyone read every world without a token"},
                            {"allow-origins", "A,B", NULL, "Web origins that may call the API (CORS); * is any"},
                            {"allow-hosts", "A,B", NULL, "Host names that a daemon with no secret also answers to"},
                            {"rate-limit", "N", "1000", "Requests a second for each token below admin; 0 is none"},
                            {"max-connections", "N", "10000", "HTTP connections"},
                            {"max-sockets", "N", NULL, "WebSockets; by default as many as --max-connections"},
                            {"request-timeout", "SECONDS", "30", "The time that a client has to send a request"},
                            {"request-memory-mb", "N", "512", "Memory for large bodies and replies on their way"},
                            CLUSTER_FLAGS,
                            {"log-level", "LEVEL", "info", "debug, info, warning or error"},
                            {"log-format", "FORMAT", "text", "text or json"},
                            {"log-requests", NULL, NULL, "Log every request"},
                            {0}},
    .notes = "With VOXELD_SECRET set (32 bytes or more), requests need a token; see voxeld token. Tokens signed with\n"
             "VOXELD_PREVIOUS_SECRET are accepted too. On an address other than loopback, a secret is made if none is "
             "set.\n"
             "The broker's secrets are VOXELD_NATS_TOKEN, or VOXELD_NATS_USER and VOXELD_NATS_PASSWORD.\n\n"
             "Examples:\n"
             "  voxeld serve\n"
             "  voxeld serve --data /var/lib/voxeld --listen 0.0.0.0:8080 --public-read\n"
             "  voxeld serve --data copy --listen 8081 --nats nats://127.0.0.1:4222 --follow http://127.0.0.1:8080\n",
    .run = serve,
};
