#include "api/routes/subjects.h"

#include "api/wire/edit_json.h"

static Status post_edit(Request *request)
{
    TRY(field_object(&request->json, NAMES(EDIT_FIELDS)));
    const BlockTable *blocks = world_blocks(request->world);
    Edit *edit = edit_create();
    Status status = edit_from_json(&request->json, blocks, edit);
    block_table_release(blocks);
    return request_submit(request, edit, status);
}

static Status post_revert(Request *request)
{
    TRY(field_object(&request->json, NAMES("select", "conflicts", NOTE_FIELDS)));
    Edit *edit = edit_create();
    return request_submit(request, edit, revert_from_json(&request->json, edit));
}

static Status post_merge(Request *request)
{
    TRY(field_object(&request->json, NAMES("source", "conflicts", "min", "max", NOTE_FIELDS)));
    Edit *edit = edit_create();
    return request_submit(request, edit, merge_from_json(&request->json, edit));
}

const Route edit_routes[] = {
    {"POST", WORLD_PATH EDITS_PATH, SCOPE_WRITE, LANE_EDIT, post_edit, .body = BODY_JSON},
    {"POST", WORLD_PATH "/reverts", SCOPE_WRITE, LANE_EDIT, post_revert, .body = BODY_JSON},
    {"POST", WORLD_PATH "/merges", SCOPE_WRITE, LANE_EDIT, post_merge, .body = BODY_JSON},
    {0},
};
