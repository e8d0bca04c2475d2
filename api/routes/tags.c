#include "api/routes/subjects.h"

#include "api/http/preconditions.h"
#include "api/wire/json_out.h"
#include "service/manage/tags.h"

static const char *tag_name(const Request *request)
{
    return json_string_value(required(&request->path, "name").value);
}

static void put_tag(Buffer *out, const Tag *tag)
{
    out_open(out, NULL, '{');
    out_text(out, "name", tag->name);
    out_integer(out, "rev", tag->revision);
    out_close(out, '}');
}

static Status list_tags(Request *request)
{
    Tag *tags = NULL;
    size_t count = 0;
    TRY(view_open(request->world, REVISION_NEWEST, &request->view));
    const Status status = tags_list(&request->view, &tags, &count);
    Buffer *out = reply_json(request, 200);
    out_open(out, NULL, '{');
    out_open(out, "tags", '[');
    for (size_t i = 0; i < count && status == STATUS_OK; i++) put_tag(out, &tags[i]);
    buffer_put_text(out, "]}");
    free(tags);
    return status;
}

static Status get_tag(Request *request)
{
    Tag tag;
    TRY(view_open(request->world, REVISION_NEWEST, &request->view));
    TRY(tags_find(&request->view, tag_name(request), &tag));
    put_tag(reply_json(request, 200), &tag);
    return STATUS_OK;
}

static Status set_tag(Request *request)
{
    Tag tag;
    int64_t revision = REVISION_NEWEST;
    TRY(field_object(&request->json, NAMES("rev")));
    TRY(field_revision(optional(&request->json, "rev"), &revision));
    TRY(preconditions_check(request));
    TRY(view_open(request->world, revision, &request->view));
    TRY(tags_put(&request->view, tag_name(request), &tag));
    put_tag(reply_json(request, 200), &tag);
    return STATUS_OK;
}

static Status delete_tag(Request *request)
{
    TRY(preconditions_check(request));
    TRY(view_open(request->world, REVISION_NEWEST, &request->view));
    TRY(tags_delete(&request->view, tag_name(request)));
    request->reply.status = 204;
    return STATUS_OK;
}

const Route tag_routes[] = {
    {"GET", WORLD_PATH "/tags", SCOPE_READ, LANE_READ, list_tags, .body = BODY_NONE},
    {"GET", WORLD_PATH "/tags/{name}", SCOPE_READ, LANE_READ, get_tag, .body = BODY_NONE},
    {"PUT", WORLD_PATH "/tags/{name}", SCOPE_ADMIN, LANE_ADMIN, set_tag, .body = BODY_JSON, .takes_turn = true},
    {"DELETE", WORLD_PATH "/tags/{name}", SCOPE_ADMIN, LANE_ADMIN, delete_tag, .takes_turn = true},
    {0},
};
