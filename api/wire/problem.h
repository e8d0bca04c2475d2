/* problem.h: how a Status appears outside: RFC 9457 fields, alike on HTTP and on the socket. Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"

typedef struct {
    unsigned http_status;
    const char *code, *title;
} Problem;

Problem problem_of(Status status);
/* Into an open object: "status", "code", and this thread's status_detail() as "detail". */
void problem_put_fields(Buffer *out, Status status);
