#include "api/routes/subjects.h"

#include "api/routes/prometheus.h"
#include "service/copies/backup.h"
#include "service/runtime/clock.h"

static Status get_health(Request *request)
{
    TRY(service_check_alive(request->service));
    buffer_put_text(reply_json(request, 200), "{\"status\":\"ok\"}");
    return STATUS_OK;
}

static Status get_readiness(Request *request)
{
    const ClusterReport report = cluster_report(request->site->cluster);
    TRY(failure_raise(&report.unready));
    TRY(service_check_sound(request->service));
    return get_health(request);
}

static Status get_metrics(Request *request)
{
    TRY(grant_require_token(request->grant));
    prometheus_write(request->site, reply_bytes(request, "text/plain; version=0.0.4; charset=utf-8"));
    return STATUS_OK;
}

static Status get_backup(Request *request)
{
    TRY(grant_require_all_worlds(request->grant, "a backup"));
    if (request->site->follower) TRY(follower_check_copy(request->site->follower));
    char now[TIME_TEXT_BYTES];
    clock_format(clock_now_ms(), now);
    reply_bytes(request, OCTET_STREAM);
    reply_header(request, "Content-Disposition", "attachment; filename=\"backup-%.10s.voxeld\"", now);
    return backup_create(service_backups(request->service), &request->reply.file, &request->reply.file_size);
}

/* Readiness passes through the read lane, so it waits while that is stuck, and is refused during a stop. */
const Route operation_routes[] = {
    {"GET", "/healthz", SCOPE_NONE, .handle_quickly = get_health},
    {"GET", "/readyz", SCOPE_NONE, LANE_READ, get_readiness, .body = BODY_NONE},
    {"GET", "/metrics", SCOPE_READ, LANE_READ, get_metrics, .body = BODY_NONE},
    {"GET", "/v1/backup", SCOPE_ADMIN, LANE_BULK, get_backup, .is_local = true},
    {0},
};
