#include "api/routes/subjects.h"

#include "api/wire/commit_json.h"
#include "api/wire/edit_json.h"
#include "api/wire/json_out.h"
#include "service/manage/tags.h"
#include "service/read/comparison.h"
#include "service/runtime/clock.h"

enum { PAGE_STANDARD = 100, PAGE_MAX = 1000, TIME_BYTES_MAX = 64 };

static void put_commit(Buffer *out, const Commit *commit, const View *view)
{
    out_open(out, NULL, '{');
    out_integer(out, "revision", commit->revision);
    commit_put_note(out, commit);
    outcome_put_counts(out, &commit->outcome, view->blocks, view->world);
    if (commit->outcome.blocks.changed) {
        out_box_fields(out, commit->outcome.blocks.box);
    } else {
        out_raw(out, "min", NULL);
        out_raw(out, "max", NULL);
    }
    if (commit->outcome.data.changed) {
        out_integers(out, "data_min", commit->outcome.data.box.min.axis, 3);
        out_integers(out, "data_max", commit->outcome.data.box.max.axis, 3);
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
    for (size_t i = 0; i < list->count; i++) put_commit(out, list->items[i], &request->view);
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
    commit_filter_free(&filter);
    return status;
}

static Status find_revision(Request *request)
{
    const Field time = optional(&request->query, "time"), tick = optional(&request->query, "tick");
    const char *text = NULL, *tag_name = NULL;
    int64_t moment = 0;
    Tag found;
    TRY(field_text(optional(&request->query, "tag"), LIMIT_NAME_BYTES, &tag_name));
    if (!!time.value + !!tick.value + !!tag_name != 1) return FAIL(STATUS_INVALID, "give one of time, tick and tag");
    TRY(field_integer(tick, 0, INTEGER_MAX, &moment));
    TRY(field_text(time, TIME_BYTES_MAX, &text));
    if (text && !clock_parse(text, &moment))
        return FIELD_FAIL(STATUS_INVALID, &time, "must be an RFC 3339 time such as 2030-01-31T12:00:00Z, not \"%s\"",
                          text);
    TRY(request_view(request, &request->query));
    TRY(tag_name ? tags_find(&request->view, tag_name, &found)
        : text   ? history_revision_at_time(&request->view, moment, &found.revision)
                 : history_revision_at_tick(&request->view, moment, &found.revision));

    Buffer *out = reply_json(request, 200);
    out_open(out, NULL, '{');
    out_integer(out, "revision", found.revision);
    out_close(out, '}');
    return STATUS_OK;
}

typedef struct {
    Buffer *out;
    bool with_runs;
    size_t run_count;
    OutcomeBuilder outcome;
    StaleSet stale;
    DataList data;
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

static Status report_datum(void *context, VoxelPos pos, Bytes json)
{
    ChangeReport *report = context;
    data_list_add(&report->data, pos, json, 0);
    return limit_data("the change", report->data.bytes);
}

static void open_report(Request *request, ChangeReport *report, int64_t from, int64_t to)
{
    Buffer *out = report->out = reply_json(request, 200);
    request->reply.revision = to;
    out_open(out, NULL, '{');
    out_integer(out, "from", from);
    out_integer(out, "to", to);
    out_open(out, "chunks", '[');
}

static void close_report(const Request *request, ChangeReport *report, const BlockTable *blocks)
{
    out_close(report->out, ']');
    data_to_json(report->out, &report->data, box_everywhere);
    Outcome outcome = outcome_finish(&report->outcome);
    outcome.data.changed = report->data.count;
    outcome_put_counts(report->out, &outcome, blocks, request->world);
    if (optional(&request->query, "lods").value) stale_to_json(report->out, &report->stale);
    out_close(report->out, '}');
    outcome_free(&outcome);
    stale_free(&report->stale);
    data_list_free(&report->data);
}

static Status report_own(Request *request, ChangeReport *report, const CommitFilter *filter, int64_t from, int64_t to)
{
    request->reply.immutable = request->by_world_id && to != REVISION_NEWEST;
    TRY(request_expect_revision(request, GREATER(from, to)));
    TRY(world_resolve_revision(request->world, &from));
    TRY(world_resolve_revision(request->world, &to));
    TRY(view_open(request->world, GREATER(from, to), &request->view));
    open_report(request, report, from, to);
    const Status status =
        changes_visit(&request->view, from, to, filter, &(ChangeVisitor){report_change, report_datum, report});
    close_report(request, report, request->view.blocks);
    return status;
}

static Status report_from(Request *request, ChangeReport *report, VoxelBox box, const View *other)
{
    Comparison comparison = comparison_begin(service_registry(request->service), &request->view, other);
    open_report(request, report, other->revision, request->view.revision);
    const Status status =
        comparison_visit_changes(&comparison, box, &(ChangeVisitor){report_change, report_datum, report});
    close_report(request, report, comparison_blocks(&comparison));
    comparison_end(&comparison);
    return status;
}

static Status report_changes(Request *request, CommitFilter *filter)
{
    const Field *query = &request->query;
    ChangeReport report = {.with_runs = true};
    int64_t from = REVISION_NEWEST, to = REVISION_NEWEST;
    const char *name = NULL;
    TRY(field_text(optional(query, "from_world"), LIMIT_LABEL_BYTES, &name));
    TRY(field_revision(name ? optional(query, "from") : required(query, "from"), &from));
    TRY(field_revision(optional(query, "to"), &to));
    TRY(commit_filter_from_json(query, filter));
    TRY(field_bool(optional(query, "runs"), &report.with_runs));
    TRY(field_lods(optional(query, "lods"), &report.stale.lods));
    if (!name) return report_own(request, &report, filter, from, to);
    if (filter->actor || filter->label)
        return FAIL(STATUS_INVALID, "actor and label choose among one world's commits; leave out them or from_world");

    World *world;
    View other = {0};
    TRY(request_expect_revision(request, to));
    TRY(view_open(request->world, to, &request->view));
    TRY(grant_find_world(request->grant, request->service, name, &world));
    Status status = view_open(world, from, &other);
    if (status == STATUS_OK) status = report_from(request, &report, filter->box, &other);
    view_close(&other);
    world_release(world);
    return status;
}

static Status get_changes(Request *request)
{
    CommitFilter filter = {0};
    const Status status = report_changes(request, &filter);
    commit_filter_free(&filter);
    return status;
}

const Route history_routes[] = {
    {"GET", WORLD_PATH "/edits", SCOPE_READ, LANE_READ, list_commits,
     .parameters = NAMES("after", "until", "actor", "label", "min", "max", "limit")},
    {"GET", WORLD_PATH "/revision", SCOPE_READ, LANE_READ, find_revision, .parameters = NAMES("time", "tick", "tag")},
    {"GET", WORLD_PATH "/changes", SCOPE_READ, LANE_READ, get_changes,
     .parameters = NAMES("from", "from_world", "to", "actor", "label", "min", "max", "runs", "lods")},
    {0},
};
