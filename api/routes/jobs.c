#include "api/routes/subjects.h"

#include "api/http/preconditions.h"
#include "api/wire/json_out.h"
#include "service/manage/jobs.h"

static Status reply_job(Request *request, unsigned status, const JobReport *job)
{
    Buffer *out = reply_json(request, status);
    out_open(out, NULL, '{');
    out_text(out, "id", job->id);
    out_text(out, "type", "pregenerate");
    out_text(out, "world", job->world_id);
    out_text(out, "state", job_state_names[job->state]);
    out_integer(out, "done", (int64_t)job->done);
    out_integer(out, "total", (int64_t)job->total);
    if (job->state == JOB_FAILED) out_text(out, "error", job->failure.detail);
    out_close(out, '}');
    return STATUS_OK;
}

static Status start_job(Request *request)
{
    static const char *const types[] = {"pregenerate"};
    const Field *body = &request->json;
    const char *world = "";
    int type;
    VoxelBox box;
    JobReport job;
    TRY(field_object(body, NAMES("type", "world", "min", "max")));
    TRY(field_keyword(required(body, "type"), types, COUNT_OF(types), &type));
    TRY(field_text(required(body, "world"), LIMIT_WORLD_NAME_BYTES, &world));
    TRY(field_box(body, true, &box));
    TRY(grant_find_world(request->grant, request->service, world, &request->world));
    TRY(preconditions_check(request));
    TRY(jobs_pregenerate(service_jobs(request->service), request->world, box, &job));
    reply_header(request, "Location", "/v1/jobs/%s", job.id);
    return reply_job(request, 202, &job);
}

static Status find_job(const Request *request, JobReport *job)
{
    TRY(jobs_report(service_jobs(request->service), json_string_value(required(&request->path, "id").value), job));
    return grant_require_name(request->grant, job->world_name) == STATUS_OK
               ? STATUS_OK
               : grant_require_name(request->grant, job->world_id);
}

static Status get_job(Request *request)
{
    JobReport job;
    TRY(find_job(request, &job));
    return reply_job(request, 200, &job);
}

static Status cancel_job(Request *request)
{
    JobReport job, cancelled;
    TRY(find_job(request, &job));
    TRY(preconditions_check(request));
    TRY(jobs_cancel(service_jobs(request->service), job.id, &cancelled));
    return reply_job(request, 200, &cancelled);
}

const Route job_routes[] = {
    {"POST", "/v1/jobs", SCOPE_ADMIN, LANE_READ, start_job, .body = BODY_JSON},
    {"GET", "/v1/jobs/{id}", SCOPE_ADMIN, LANE_READ, get_job, .body = BODY_NONE},
    {"DELETE", "/v1/jobs/{id}", SCOPE_ADMIN, LANE_READ, cancel_job, .body = BODY_NONE},
    {0},
};
