#include "api/cli/commands.h"

#include "api/command/interrupt.h"
#include "api/command/remote.h"
#include "api/command/target.h"
#include "api/wire/json_out.h"
#include "service/base/text.h"

#include <time.h>

enum { PATIENCE_SECONDS = 60, POLL_NS = 100000000, BUSY_POLLS_MAX = 600, WORD_BYTES = 64 };

/* What the daemon last said of the job. */
typedef struct {
    char id[WORD_BYTES], state[WORD_BYTES], error[STATUS_DETAIL_BYTES];
    json_int_t done, total;
} JobNews;

static Status exchange(Remote *remote, const Call *call, JobNews *job)
{
    const char *id, *state, *error = "";
    TRY(remote_call(remote, call));
    if (json_unpack((json_t *)remote_json(remote), "{ss ss sI sI s?s}", "id", &id, "state", &state, "done", &job->done,
                    "total", &job->total, "error", &error) != 0)
        return FAIL(STATUS_INVALID, "the reply is not a job; check --url");
    text_copy(job->id, sizeof job->id, id);
    text_copy(job->state, sizeof job->state, state);
    text_copy(job->error, sizeof job->error, error);
    return STATUS_OK;
}

static Status start(Remote *remote, const Arguments *arguments, JobNews *job)
{
    const char *world = flag_text(arguments, "--world");
    VoxelPos min, max;
    TRY(field_voxel(required(&arguments->flags, "--min"), &min));
    TRY(field_voxel(required(&arguments->flags, "--max"), &max));
    if (!text_is_printable(world)) return FAIL(STATUS_INVALID, "--world must be printable UTF-8 text");

    Buffer body = {0};
    out_open(&body, NULL, '{');
    out_text(&body, "type", "pregenerate");
    out_text(&body, "world", world);
    out_box_fields(&body, box_between(min, max));
    out_close(&body, '}');
    const Call call = {.method = "POST",
                       .target = TARGET("/v1/jobs"),
                       .body = buffer_bytes(&body),
                       .content_type = "application/json",
                       .timeout_seconds = PATIENCE_SECONDS};
    const Status status = exchange(remote, &call, job);
    buffer_free(&body);
    return status;
}

/* Polls until the job ends, and after Ctrl-C cancels it. A busy daemon is asked again. */
static Status follow(Remote *remote, JobNews *job)
{
    Buffer target = {0};
    buffer_put_text(&target, "/v1/jobs");
    target_add_segment(&target, job->id);
    Call call = {.target = buffer_bytes(&target), .timeout_seconds = PATIENCE_SECONDS};
    Progress progress = {.label = "Generating", .unit = "chunks"};
    Status status = STATUS_OK;
    for (int busy_polls = 0; status == STATUS_OK && strcmp(job->state, "running") == 0;) {
        progress_show(&progress, (uint64_t)job->done, (uint64_t)job->total);
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
        call.method = interrupt_count() ? "DELETE" : "GET";
        status = exchange(remote, &call, job);
        busy_polls = status == STATUS_BUSY ? busy_polls + 1 : 0;
        if (status == STATUS_BUSY && busy_polls < BUSY_POLLS_MAX) status = STATUS_OK;
    }
    progress_end(&progress);
    buffer_free(&target);
    return status == STATUS_OK ? STATUS_OK : FAIL(status, "lost track of job %s: %s", job->id, status_detail());
}

static Status run_job(Remote *remote, const Arguments *arguments)
{
    JobNews job;
    TRY(start(remote, arguments, &job));
    TRY(follow(remote, &job));
    if (strcmp(job.state, "failed") == 0)
        return FAIL(STATUS_INTERNAL, "the job failed after %lld of %lld chunks: %s", job.done, job.total, job.error);
    if (strcmp(job.state, "done") != 0)
        return FAIL(STATUS_INTERNAL, "the job was %s after %lld of %lld chunks, which stay; run it again to go on",
                    job.state, job.done, job.total);
    printf("All %lld chunks of the box are stored.\n", job.total);
    return STATUS_OK;
}

static Status pregenerate(const Arguments *arguments)
{
    return remote_run(pregenerate_command.name, arguments, run_job);
}

const Command pregenerate_command = {
    .name = "pregenerate",
    .summary = "Have a running daemon generate and store the land in a box.",
    .flags = (const Flag[]){{"min", "X,Y,Z", NULL, "One corner of the box, in voxels (required)"},
                            {"max", "X,Y,Z", NULL, "The opposite corner, inclusive (required)"},
                            WORLD_FLAG,
                            REMOTE_FLAGS,
                            {0}},
    .notes = "The job yields to live requests, and passes over what is stored already. Ctrl-C cancels it.\n\n"
             "Examples:\n"
             "  voxeld pregenerate --min -1024,-128,-1024 --max 1023,255,1023\n"
             "  voxeld pregenerate --world mine --min 0,0,0 --max 511,511,511 --url https://example.org/voxels\n",
    .run = pregenerate,
};
