/* server_state.h: the inside of a Server. Private to this folder. */
#pragma once

#include "api/http/routes.h"
#include "api/http/server.h"
#include "api/http/watchdog.h"
#include "api/ws/hub.h"

enum { STATUS_CLASSES = 6, DURATION_BUCKETS = 12, TOKEN_BYTES = 16384 };

typedef struct {
    _Atomic uint64_t by_class[STATUS_CLASSES]; /* the status code's first digit */
    _Atomic uint64_t by_duration[DURATION_BUCKETS + 1];
    _Atomic uint64_t total_us;
} RouteCounts;

extern const int64_t duration_bounds_us[DURATION_BUCKETS];

struct Server {
    ServerOptions options;
    Service *service;
    Gate *gate;
    Cluster *cluster;
    Follower *follower; /* NULL unless it follows */
    Hub *hub;
    Watchdog *watchdog;
    struct MHD_Daemon *daemon;

    _Atomic bool stopping;
    _Atomic int connections;
    _Atomic int suspended;  /* requests that a lane is working on, or that wait for the primary */
    _Atomic int unanswered; /* those, and the ones whose replies are on their way */
    _Atomic size_t memory_bytes;
    _Atomic uint64_t next_request_id;
    RouteCounts counts[ROUTES_MAX + 1]; /* the last is for requests that match no route */
};

/* admission.c: all that is decided from the request's head alone. It sets the reply if there is nothing more to do. */
void admission_check(Request *request);
/* The rest of that, once a request that `awaits_world` has waited. */
void admission_resume(Request *request);
/* NULL if it has none, or the daemon needs none. */
const char *admission_token(const Request *request, char room[TOKEN_BYTES]);
size_t admission_body_limit(const Request *request);
Status admission_refuse_body(const Request *request);
uint64_t admission_address_hash(const Request *request);

/* response.c. Sealing ends the work on a reply: it gets its ETag, and becomes a 304 if the caller has it already. */
void response_seal(Request *request);
uint64_t response_size(const Reply *reply);
bool response_queue(Request *request);
/* Writes the reply to the socket, past libmicrohttpd, which can only send one after the whole body has come. */
void response_send_raw(Request *request, int socket);
void response_count(Request *request);

/* forwarding.c: in place of the handler. It ends in server_finish_part(). */
void forwarding_begin(Request *request);

/* server.c: the handler, or the edit that it submitted, is done with the request. */
void server_finish_part(Request *request);
int server_socket(const Request *request);
