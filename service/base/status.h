/* status.h: how every fallible function fails.
 *
 * A failure is a Status plus a sentence for the person who caused it. The sentence lives with the thread, as errno
 * does, so that it need not be passed through each layer; a Failure carries both to another thread.
 * Threads: any. */
#pragma once

typedef enum {
    STATUS_OK,
    STATUS_INVALID,
    STATUS_UNAUTHORIZED,
    STATUS_FORBIDDEN,
    STATUS_NOT_FOUND,
    STATUS_WORLD_NOT_FOUND,
    STATUS_REVISION_NOT_FOUND,
    STATUS_METHOD_NOT_ALLOWED,
    STATUS_TIMEOUT,
    STATUS_NAME_TAKEN,
    STATUS_EXPECTATION_FAILED,
    STATUS_MERGE_CONFLICT,
    STATUS_IDEMPOTENCY_CONFLICT,
    STATUS_PRUNED,
    STATUS_PRECONDITION_FAILED,
    STATUS_TOO_LARGE,
    STATUS_HEADERS_TOO_LARGE,
    STATUS_RATE_LIMITED,
    STATUS_BUSY,
    STATUS_NOT_PRIMARY,
    STATUS_NO_PRIMARY,
    STATUS_UNCONFIRMED,
    STATUS_DISK_FULL,
    STATUS_DAMAGED,
    STATUS_UNSOUND,   /* damage, as a reason not to be sent requests */
    STATUS_DISPLACED, /* see checkpoint.h; no client hears of it */
    STATUS_INTERNAL,
    STATUS_COUNT
} Status;

enum { STATUS_DETAIL_BYTES = 640 };

typedef struct {
    Status status;
    char detail[STATUS_DETAIL_BYTES];
} Failure;

/* Records the sentence for this thread. It should name the field, the limit and the fix. The arguments may include
 * status_detail(), to add context to an earlier failure. */
void status_explain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `return FAIL(STATUS_INVALID, "radius must be positive, not %g", radius);` */
#define FAIL(status, ...) (status_explain(__VA_ARGS__), (status))

/* Returns from the caller on failure. For functions that hold nothing to release. */
#define TRY(call)                             \
    do {                                      \
        Status tried = (call);                \
        if (tried != STATUS_OK) return tried; \
    } while (0)

/* The sentence of this thread's last failure, as valid UTF-8; it lasts until the next one. */
const char *status_detail(void);

void failure_capture(Failure *failure, Status status);
/* Makes a captured failure this thread's own, and returns its status. */
Status failure_raise(const Failure *failure);
