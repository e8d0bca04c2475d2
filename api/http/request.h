/* request.h: what a route's handler works with. A handler parses, calls the service, and fills in the reply; the
 * server has already checked the token, found the world and refused unknown parameters.
 * Threads: one at a time, on the route's lane. */
#pragma once

#include "api/cluster/follower.h"
#include "api/http/site.h"
#include "api/wire/field.h"
#include "api/wire/json_in.h"
#include "service/read/blobs.h"
#include "service/runtime/metrics.h"

enum { REPLY_HEADERS_MAX = 7, REQUEST_ID_BYTES = 65 };

typedef struct {
    unsigned status; /* 0 until there is a reply */
    const char *content_type;
    /* The body is the first of these that is set, or else `body`. */
    const Blob *blob;
    Bytes constant;
    int file; /* a descriptor that the reply owns, if `file_size` is not 0 */
    uint64_t file_size;
    Buffer body;

    bool has_etag; /* else it is worked out from the body */
    uint64_t etag;
    uint64_t etag_local_bits; /* those that differ between daemons, and that a write's preconditions ignore */
    int64_t revision;         /* -1 unless it holds voxel data */
    bool immutable;
    struct {
        const char *name;
        char *value;
    } headers[REPLY_HEADERS_MAX];
    int header_count;
} Reply;

typedef struct Request {
    Service *service;
    const Grant *grant;
    World *world; /* of a route under /v1/worlds/{world} */
    Field path, query;
    Field json;  /* the body of a route that takes JSON; it is gone once the handler returns */
    Buffer body; /* of a route that takes bytes; likewise */
    View view;   /* see request_view() */
    Reply reply;
    Lane lane; /* see Route */

    /* The rest is the server's. */
    const Site *site;
    void (*on_finished)(struct Request *request);
    EditGuard *edit_guard; /* takes the request; NULL unless it has preconditions */
    JsonDocument path_nodes;
    json_t *joined_headers;  /* see headers_read() */
    uint64_t header_lengths; /* a bit for the length of each name, as most that are asked for are absent */
    struct MHD_Connection *connection;
    const Route *route;
    const char *method, *url;
    char id[REQUEST_ID_BYTES];
    bool by_world_id;
    size_t charged_bytes;
    Task task;
    _Atomic int unfinished; /* the handler, and an edit that it submitted */
    _Atomic bool abandoned; /* its client has left */
    bool takes_interim, has_paused;
    bool accepted;        /* by a lane */
    bool left_the_server; /* its socket went to the hub, or is lingering */
    /* On a follower. A request is passed on, or waits for its world, or for a revision and is then handled anew. */
    bool forwards, awaits_world, has_waited;
    int64_t awaited_revision;
    Wait wait;
    void (*add_to_receipt)(Buffer *out, const Receipt *receipt, const void *context);
    void *receipt_context;
    int64_t arrived_us, queued_us, started_us, finished_us, stages_us[STAGE_COUNT];
} Request;

#define WORLDS_PATH "/v1/worlds"
#define WORLD_PATH WORLDS_PATH "/{world}"

enum { BODY_JSON_MAX = 16 << 20 };

typedef enum { BODY_NONE, BODY_JSON, BODY_TEXTURE, BODY_FILE } BodyKind;

typedef Status Handler(Request *request);

struct Route {
    const char *method, *pattern;
    Scope scope;
    /* Where `handle` runs. A large body moves LANE_READ and LANE_EDIT to a slower lane of reads. With a small one,
     * LANE_EDIT means the network thread: such a handler only parses, and ends in request_submit(). */
    Lane lane;
    Handler *handle;
    BodyKind body;
    const char *packed_type;       /* a body of this Content-Type is not JSON, and is left as bytes */
    const char *const *parameters; /* the known names in the query; NULL for none */
    bool ignores_query;            /* for pages: links gather parameters that are nobody's mistake */
    bool is_local;                 /* a follower answers it itself, though it needs more than the scope read */
    bool takes_turn;               /* `handle` runs in the world's turn, between its edits */
    bool takes_turn_with_key;      /* likewise, if the request has an Idempotency-Key */
    /* Runs first, on the network thread, so it must not block. If it sets no reply, `handle` runs, on the lane that
     * is left in `request->lane`. */
    Handler *handle_quickly;
};

/* Every GET, and the POSTs that are queries. */
bool route_only_reads(const Route *route);

int request_socket(const Request *request);
/* The handler, or the edit that it submitted, is done with the request. */
void request_finish_part(Request *request);

const char *request_find_header(const Request *request, const char *name);

/* NULL if it was not sent. */
static inline const char *request_header(const Request *request, const char *name)
{
    return request->header_lengths >> strlen(name) % 64 & 1 ? request_find_header(request, name) : NULL;
}

/* Whether its Content-Type is the route's `packed_type`. */
bool request_is_packed(const Request *request);

/* Opens `request->view` at the revision in the field "rev" of `source`, and has the reply say which that is. The
 * server closes the view. */
Status request_view(Request *request, const Field *source);
/* The same without a view, for a network thread. */
Status request_revision(Request *request, const Field *source, int64_t *revision);
/* Call it with any other revision that a read names, and return its failure: a follower then waits for that revision,
 * and calls the handler again. */
Status request_expect_revision(Request *request, int64_t revision);
/* From the path's {cx}, {cy} and {cz}, and the query's lod. */
Status request_node(const Request *request, NodePos *node);

/* Gives the edit the request's Idempotency-Key, if it has one. */
Status request_read_key(const Request *request, Edit *edit);
/* Takes the edit, also if `status`, the result of reading it, is a failure. The reply is its receipt, once that is
 * durable. To add fields, first set `add_to_receipt` and `receipt_context`, which the server passes to free(). */
Status request_submit(Request *request, Edit *edit, Status status);

/* Each sets the status and the type, and returns the body to write to. */
Buffer *reply_json(Request *request, unsigned status);
Buffer *reply_bytes(Request *request, const char *content_type);
/* Takes the reference. */
void reply_blob(Request *request, const Blob *blob);
/* The name must be a constant. What is not printable ASCII in the value becomes '?'. */
void reply_header(Request *request, const char *name, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* For what holds colours or textures, which can change while the revision stays. Call it after request_view(). */
void reply_must_revalidate(Request *request);
/* Replaces the reply with this thread's last failure. `receipt` may be NULL. */
void reply_problem(Request *request, Status status, const Receipt *receipt);
/* For the server: ends JSON with a newline, and gives a GET's reply its ETag. */
void reply_finish(Request *request);
void reply_free(Reply *reply);

#define OCTET_STREAM "application/octet-stream"
