/* remote.h: how a command calls a running daemon, through libcurl. Threads: one at a time for each Remote. */
#pragma once

#include "api/command/command.h"
#include "api/command/output.h"
#include "api/command/terminal.h"

#define ADDRESS_FLAGS                                                                            \
    {"url", "URL", NULL, "The daemon, with any path prefix (default: http://127.0.0.1:8080)"},   \
    {                                                                                            \
        "ca-file", "FILE", NULL, "For https: trust these certificates, in place of the system's" \
    }
#define REMOTE_FLAGS                                                                     \
    ADDRESS_FLAGS,                                                                       \
    {                                                                                    \
        "token", "TOKEN", NULL, "From voxeld token; as VOXELD_TOKEN, it stays out of ps" \
    }
#define WORLD_FLAG                                          \
    {                                                       \
        "world", "NAME", "main", "The world, by name or id" \
    }

typedef struct Remote Remote;

/* One request. Everything in it stays the caller's. */
typedef struct {
    const char *method;
    Bytes target; /* the path and query, from "/" */
    Bytes body;
    const char *content_type, *idempotency_key; /* each may be NULL */
    Output *download;                           /* takes a successful reply; NULL if that is JSON */
    Progress *progress;                         /* of the download if there is one, or else of the body; may be NULL */
    /* 0 for none. A call with a limit also outlasts the first Ctrl-C, so that its answer is not lost. */
    long timeout_seconds;
} Call;

/* Runs a command's `work` with the daemon that its flags name. If that ends by a signal, so does the process. */
Status remote_run(const char *name, const Arguments *arguments, Status (*work)(Remote *, const Arguments *));

/* A connection of its own to the same daemon, for another thread and then for remote_free(). */
Remote *remote_copy(const Remote *remote);
void remote_free(Remote *copy);

/* A refusal has the daemon's own `detail`, and is STATUS_BUSY if it is worth trying again. */
Status remote_call(Remote *remote, const Call *call);
/* For a call that may be repeated: asks a busy daemon again, for about a minute. */
Status remote_call_patiently(Remote *remote, const Call *call);
/* Of the last reply, until the next call; NULL if it had none. */
const json_t *remote_json(const Remote *remote);
const char *remote_header(const Remote *remote, const char *name);
