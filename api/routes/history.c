#include "api/routes/subjects.h"

#include "api/wire/commit_json.h"
#include "api/wire/edit_json.h"
#include "api/wire/json_out.h"
#include "service/runtime/clock.h"

enum { PAGE_STANDARD = 100, PAGE_MAX = 1000, TIME_BYTES_MAX = 64 };

static void put_commit(Buffer *out, const Commit *commit, const BlockTable *blocks)
{
    out_open(out, NULL, '{');
    out_integer(out, "revision", commit->revision);
    commit_put_note(out, commit);
    outcome_put_counts(out, &commit->outcome, blocks);
    if (commit->outcome.changed) {
        out_box_fields(out, commit->outcome.box);
    } else {
        out_raw(out, "min", NULL);
        out_raw(out, "max", NULL);
    }
    out_close(out, '}');
}

static Status reply_commits(Request *request, CommitFilter *filter, CommitList *list)
{
    int64_t limit = PAGE_STANDARD;
    TRY(commit_filter_from_json(&request->query, filter));
    TRY(field_integer(optional(&request->query, "limit"), 1, PAGE_MAX, &limit));
    TRY(request_expect_revision(request, filter->after));
    TRY(request_view(request, &request->query));
    TRY(history_resolve(&request->view, filter));
    TRY(history_list(&request->view, filter, (size_t)limit, list));

    Buffer *out = reply_json(request, 200);
    out_open(out, NULL, '{');
    out_integer(out, "revision", request->view.revision);
    out_open(out, "commits", '[');
    for (size_t i = 0; i < list->count; i++) put_commit(out, list->items[i], request->view.blocks);
    out_close(out, ']');
    if (list->reached < filter->until)
        out_integer(out, "next", list->reached);
    else
        out_raw(out, "next", NULL);
    out_close(out, '}');
    return STATUS_OK;
}

static Status list_commits(Request *request)
{
    CommitFilter filter = {0};
    CommitList list = {0};
    Status status = reply_commits(request, &filter, &list);
    commit_list_free(&list);
    free(filter.actor);
    return status;
}

static Status find_revision(Request *request)
{
    const Field time = optional(&request->query, "time"), tick = optional(&request->query, "tick");
    const char *text = NULL;
    int64_t moment = 0, revision;
    if (!time.value == !tick.value) return FAIL(STATUS_INVALID, "give either time or tick, and not both");
    TRY(field_integer(tick, 0, INTEGER_MAX, &moment));
    TRY(field_text(time, TIME_BYTES_MAX, &text));
    if (text && !clock_parse(text, &moment))
        return FIELD_FAIL(STATUS_INVALID, &time, "must be an RFC 3339 time such as 2030-01-31T12:00:00Z, not \"%s\"",
                          text);
    TRY(request_view(request, &request->query));
    TRY(text ? history_revision_at_time(&request->view, moment, &revision)
             : history_revision_at_tick(&request->view, moment, &revision));

    Buffer *out = reply_json(request, 200);
    out_open(out, NULL, '{');
    out_integer(out, "revision", revision);
    out_close(out, '}');
    return STATUS_OK;
}

typedef struct {
    Buffer *out;
    bool with_runs;
    size_t run_count;
    OutcomeBuilder outcome;
    StaleSet stale;
} ChangeReport;

static Status report_change(void *context, const ChunkChange *change, const Chunk *before)
{
    ChangeReport *report = context;
    report->run_count += change->diff.count;
    if (report->with_runs && report->run_count > LIMIT_CHANGE_RUNS)
        return FAIL(STATUS_TOO_LARGE, "the change has more than %d runs; take a smaller box, or pass runs=false",
                    LIMIT_CHANGE_RUNS);
    chunk_change_to_json(report->out, change->pos, change->diff, report->with_runs);
    outcome_add(&report->outcome, change->pos, before, change->diff, change->reach.box);
    stale_add(&report->stale, &change->reach);
    return STATUS_OK;
}

static Status get_changes(Request *request)
{
    const Field *query = &request->query;
    ChangeReport report = {.with_runs = true};
    int64_t from = 0, to = REVISION_NEWEST;
    VoxelBox box = box_everywhere;
    TRY(field_revision(required(query, "from"), &from));
    TRY(field_revision(optional(query, "to"), &to));
    TRY(field_box(query, false, &box));
    TRY(field_bool(optional(query, "runs"), &report.with_runs));
    TRY(field_lods(optional(query, "lods"), &report.stale.lods));
    request->reply.immutable = request->by_world_id && to != REVISION_NEWEST;
    TRY(request_expect_revision(request, GREATER(from, to)));
    TRY(world_resolve_revision(request->world, &from));
    TRY(world_resolve_revision(request->world, &to));
    TRY(view_open(request->world, GREATER(from, to), &request->view));
    request->reply.revision = to;

    Buffer *out = report.out = reply_json(request, 200);
    out_open(out, NULL, '{');
    out_integer(out, "from", from);
    out_integer(out, "to", to);
    out_open(out, "chunks", '[');
    Status status = history_changes(&request->view, from, to, box, report_change, &report);
    out_close(out, ']');
    Outcome outcome = outcome_finish(&report.outcome);
    outcome_put_counts(out, &outcome, request->view.blocks);
    if (optional(query, "lods").value) stale_to_json(out, &report.stale);
    out_close(out, '}');
    outcome_free(&outcome);
    stale_free(&report.stale);
    return status;
}

const Route history_routes[] = {
    {"GET", WORLD_PATH "/edits", SCOPE_READ, LANE_READ, list_commits,
     .parameters = NAMES("after", "until", "actor", "min", "max", "limit")},
    {"GET", WORLD_PATH "/revision", SCOPE_READ, LANE_READ, find_revision, .parameters = NAMES("time", "tick")},
    {"GET", WORLD_PATH "/changes", SCOPE_READ, LANE_READ, get_changes,
     .parameters = NAMES("from", "to", "min", "max", "runs", "lods")},
    {0},
};
