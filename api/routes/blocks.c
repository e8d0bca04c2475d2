#include "api/routes/subjects.h"

#include "api/http/creation.h"
#include "api/http/preconditions.h"
#include "api/wire/block_json.h"
#include "api/wire/block_names.h"
#include "api/wire/json_out.h"
#include "service/manage/appearance.h"
#include "service/voxel/families/library.h"

static Status list_blocks(Request *request)
{
    TRY(world_resolve_revision(request->world, &(int64_t){REVISION_NEWEST}));
    const BlockTable *blocks = world_blocks(request->world);
    Buffer *out = reply_json(request, 200);
    out_open(out, NULL, '{');
    block_list_to_json(out, blocks);
    out_close(out, '}');
    block_table_release(blocks);
    return STATUS_OK;
}

static Status reply_block(Request *request, BlockId id)
{
    const BlockTable *blocks = world_blocks(request->world);
    block_to_json(reply_json(request, 200), id, blocks->types[id]);
    block_table_release(blocks);
    return STATUS_OK;
}

static Status list_library(Request *request)
{
    Buffer *out = reply_json(request, 200);
    out_open(out, NULL, '{');
    out_open(out, "blocks", '[');
    for (size_t i = 0; i < library_count(); i++) {
        const BlockType type = library_type(i);
        out_open(out, NULL, '{');
        block_put_fields(out, &type);
        out_close(out, '}');
    }
    buffer_put_text(out, "]}");
    return STATUS_OK;
}

static void answer_new_block(void *context, BlockId id, const BlockType *type, Writes *writes)
{
    const Creation *creation = context;
    Buffer location = {0}, json = {0};
    buffer_printf(&location, "%s/blocks/%u", world_info(creation->request->world)->id, id);
    buffer_put_u8(&location, 0);
    block_to_json(&json, id, type);
    creation_answer(creation, (const char *)location.data, buffer_bytes(&json), writes);
    buffer_free(&location);
    buffer_free(&json);
}

static Status add_block_once(Request *request, const BlockType *type)
{
    Creation creation;
    TRY(creation_begin(request, &creation));
    if (creation.replayed) return STATUS_OK;
    TRY(preconditions_check(request));
    return appearance_add_block(request->world, type, answer_new_block, &creation);
}

static Status add_block(Request *request)
{
    BlockType type;
    char *meta = NULL;
    Status status = block_from_json(&request->json, &type, &meta);
    if (status == STATUS_OK) status = add_block_once(request, &type);
    free(meta);
    return status;
}

static Status find_block(const Request *request, BlockId *id)
{
    const BlockTable *blocks = world_blocks(request->world);
    Status status = block_id_from_json(required(&request->path, "id"), blocks, id);
    block_table_release(blocks);
    return status == STATUS_OK ? STATUS_OK : STATUS_NOT_FOUND;
}

static Status get_block(Request *request)
{
    BlockId id;
    TRY(find_block(request, &id));
    return reply_block(request, id);
}

typedef struct {
    Request *request;
    char *meta;
} Changing;

static Status apply_change(void *context, BlockType *type)
{
    Changing *changing = context;
    TRY(block_change_from_json(&changing->request->json, type, &changing->meta));
    return preconditions_check(changing->request);
}

static Status change_block(Request *request)
{
    BlockId id;
    TRY(find_block(request, &id));
    Changing changing = {request, NULL};
    const Status status =
        appearance_change_block(service_registry(request->service), request->world, id, apply_change, &changing);
    free(changing.meta);
    TRY(status);
    return reply_block(request, id);
}

static const char *texture_name(const Request *request)
{
    return json_string_value(required(&request->path, "name").value);
}

static Status get_texture(Request *request)
{
    return world_texture(request->world, texture_name(request), reply_bytes(request, "image/png"));
}

static Status put_texture(Request *request)
{
    TRY(preconditions_check(request));
    TRY(appearance_put_texture(service_registry(request->service), request->world, texture_name(request),
                               buffer_bytes(&request->body)));
    Buffer *out = reply_json(request, 200);
    out_open(out, NULL, '{');
    out_text(out, "name", texture_name(request));
    out_integer(out, "bytes", (int64_t)request->body.size);
    out_close(out, '}');
    return STATUS_OK;
}

const Route block_routes[] = {
    {"GET", "/v1/library", SCOPE_READ, LANE_READ, list_library, .body = BODY_NONE},
    {"GET", WORLD_PATH "/blocks", SCOPE_READ, LANE_READ, list_blocks, .body = BODY_NONE},
    {"POST", WORLD_PATH "/blocks", SCOPE_ADMIN, LANE_ADMIN, add_block, .body = BODY_JSON, .takes_turn = true},
    {"GET", WORLD_PATH "/blocks/{id}", SCOPE_READ, LANE_READ, get_block, .body = BODY_NONE},
    {"PATCH", WORLD_PATH "/blocks/{id}", SCOPE_ADMIN, LANE_ADMIN, change_block, .body = BODY_JSON, .takes_turn = true},
    {"GET", WORLD_PATH "/textures/{name}", SCOPE_READ, LANE_READ, get_texture, .body = BODY_NONE},
    {"PUT", WORLD_PATH "/textures/{name}", SCOPE_ADMIN, LANE_ADMIN, put_texture, .body = BODY_TEXTURE,
     .takes_turn = true},
    {0},
};
