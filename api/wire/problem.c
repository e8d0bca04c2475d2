#include "api/wire/problem.h"

#include "api/wire/json_out.h"

static const Problem problems[STATUS_COUNT] = {
    [STATUS_OK] = {200, "ok", "OK"},
    [STATUS_INVALID] = {400, "invalid", "Bad Request"},
    [STATUS_UNAUTHORIZED] = {401, "unauthorized", "Unauthorized"},
    [STATUS_FORBIDDEN] = {403, "forbidden", "Forbidden"},
    [STATUS_NOT_FOUND] = {404, "not_found", "Not Found"},
    [STATUS_WORLD_NOT_FOUND] = {404, "world_not_found", "Not Found"},
    [STATUS_REVISION_NOT_FOUND] = {404, "revision_not_found", "Not Found"},
    [STATUS_METHOD_NOT_ALLOWED] = {405, "method_not_allowed", "Method Not Allowed"},
    [STATUS_TIMEOUT] = {408, "timeout", "Request Timeout"},
    [STATUS_NAME_TAKEN] = {409, "name_taken", "Conflict"},
    [STATUS_EXPECTATION_FAILED] = {409, "expectation_failed", "Conflict"},
    [STATUS_MERGE_CONFLICT] = {409, "merge_conflict", "Conflict"},
    [STATUS_IDEMPOTENCY_CONFLICT] = {409, "idempotency_conflict", "Conflict"},
    [STATUS_PRUNED] = {410, "pruned", "Gone"},
    [STATUS_PRECONDITION_FAILED] = {412, "precondition_failed", "Precondition Failed"},
    [STATUS_TOO_LARGE] = {413, "too_large", "Content Too Large"},
    [STATUS_HEADERS_TOO_LARGE] = {431, "headers_too_large", "Request Header Fields Too Large"},
    [STATUS_RATE_LIMITED] = {429, "rate_limited", "Too Many Requests"},
    [STATUS_BUSY] = {503, "busy", "Service Unavailable"},
    [STATUS_NOT_PRIMARY] = {503, "not_primary", "Service Unavailable"},
    [STATUS_NO_PRIMARY] = {503, "no_primary", "Service Unavailable"},
    [STATUS_UNCONFIRMED] = {502, "unconfirmed", "Bad Gateway"},
    [STATUS_DISK_FULL] = {507, "disk_full", "Insufficient Storage"},
    [STATUS_DAMAGED] = {500, "damaged", "Internal Server Error"},
    [STATUS_UNSOUND] = {503, "damaged", "Service Unavailable"},
    [STATUS_DISPLACED] = {503, "busy", "Service Unavailable"},
    [STATUS_INTERNAL] = {500, "internal", "Internal Server Error"},
};

Problem problem_of(Status status)
{
    return problems[status];
}

void problem_put_fields(Buffer *out, Status status)
{
    out_integer(out, "status", problems[status].http_status);
    out_text(out, "code", problems[status].code);
    out_text(out, "detail", status_detail());
}
