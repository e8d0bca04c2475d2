/* Single voxels, their data, and writing regions. */
#include "api/routes/subjects.h"

#include "api/wire/block_names.h"
#include "api/wire/edit_json.h"
#include "api/wire/json_out.h"
#include "service/read/data.h"
#include "service/read/lighting.h"
#include "service/read/nodes.h"

#include <inttypes.h>
#include <stdio.h>

enum { PAGE_STANDARD = 1000, PAGE_MAX = 10000, PAGE_BYTES_ENOUGH = 4 << 20 };

static Status read_position(const Request *request, VoxelPos *pos)
{
    static const char *const names[] = {"x", "y", "z"};
    for (int axis = 0; axis < 3; axis++)
        TRY(field_integer(required(&request->path, names[axis]), VOXEL_MIN, VOXEL_MAX, &pos->axis[axis]));
    return STATUS_OK;
}

static Status get_voxel(Request *request)
{
    VoxelPos pos;
    BlockId block;
    bool wants_light = false;
    const Chunk *light = NULL;
    TRY(read_position(request, &pos));
    TRY(field_bool(optional(&request->query, "light"), &wants_light));
    TRY(request_view(request, &request->query));
    TRY(nodes_read_voxel(&request->view, pos, &block));
    if (wants_light) TRY(lighting_read(&request->view, voxel_chunk(pos), &light));

    Buffer *out = reply_json(request, 200);
    out_open(out, NULL, '{');
    out_text(out, "block", request->view.blocks->types[block]->name);
    out_integer(out, "id", block);
    out_integer(out, "revision", request->view.revision);
    Bytes json;
    int64_t since;
    const Status status = data_read(&request->view, pos, request->view.revision, &json, &since);
    if (json.size) {
        out_raw(out, "data", "");
        buffer_put(out, json.data, json.size);
        out_integer(out, "data_revision", since);
    }
    if (light) {
        out_open(out, "light", '{');
        out_integer(out, "sky", chunk_get(light, voxel_cell_index(pos)) >> 4);
        out_integer(out, "block", chunk_get(light, voxel_cell_index(pos)) & LIGHT_MAX);
        out_close(out, '}');
        chunk_release(light);
    }
    out_close(out, '}');
    return status;
}

static Status get_data(Request *request)
{
    const Field after = optional(&request->query, "after");
    DataPage page = {.box = box_everywhere, .has_after = after.value != NULL};
    int64_t limit = PAGE_STANDARD;
    TRY(field_box(&request->query, false, &page.box));
    TRY(field_voxel(after, &page.after));
    TRY(field_integer(optional(&request->query, "limit"), 1, PAGE_MAX, &limit));
    if (page.has_after && !box_contains(page.box, page.after))
        return FIELD_FAIL(STATUS_INVALID, &after, "lies outside the box; pass the next of the page before");
    TRY(request_view(request, &request->query));

    DataList data = {0};
    const Status status = data_list_page(&request->view, &page, (size_t)limit, PAGE_BYTES_ENOUGH, &data);
    Buffer *out = reply_json(request, 200);
    out_open(out, NULL, '{');
    out_integer(out, "revision", request->view.revision);
    out_open(out, "items", '[');
    for (size_t i = 0; i < data.count; i++) {
        out_open(out, NULL, '{');
        out_integers(out, "pos", data.items[i].pos.axis, 3);
        out_raw(out, "data", data.items[i].json);
        out_integer(out, "data_revision", data.items[i].revision);
        out_close(out, '}');
    }
    out_close(out, ']');
    char next[64];
    snprintf(next, sizeof next, "%" PRId64 ",%" PRId64 ",%" PRId64, page.after.x, page.after.y, page.after.z);
    out_text(out, "next", page.has_more ? next : NULL);
    out_close(out, '}');
    data_list_free(&data);
    return status;
}

static Status read_voxel_edit(const Request *request, const BlockTable *blocks, Edit *edit)
{
    VoxelPos pos;
    TRY(read_position(request, &pos));
    TRY(field_object(&request->json, NAMES("block", "data", NOTE_FIELDS)));
    const bool keeps_block = json_object_get(request->json.value, "data") && !optional(&request->json, "block").value;
    Op *op = edit_add_op(edit, keeps_block ? OP_DATA : OP_SET);
    TRY(op_data_from_json(&request->json, op));
    op->fill.shape = shape_box((VoxelBox){pos, pos});
    if (!keeps_block)
        TRY(block_state_from_json(required(&request->json, "block"), blocks, &op->fill.block, &op->state));
    return edit_note_from_json(&request->json, edit);
}

static Status put_voxel(Request *request)
{
    const BlockTable *blocks = world_blocks(request->world);
    Edit *edit = edit_create();
    Status status = read_voxel_edit(request, blocks, edit);
    block_table_release(blocks);
    return request_submit(request, edit, status);
}

static Status read_region_edit(Request *request, Edit *edit)
{
    static const char *const formats[] = {"raw"};
    VoxelBox box;
    int format;
    TRY(field_box(&request->query, true, &box));
    TRY(field_keyword(optional(&request->query, "format"), formats, COUNT_OF(formats), &format));
    TRY(edit_note_from_json(&request->query, edit));
    TRY(limit_box("the region", box, LIMIT_VOXELS_VISITED));
    if (request->body.size != box_volume(box) * sizeof(BlockId))
        return FAIL(STATUS_INVALID,
                    "the body has %zu bytes, but the box has %" PRIu64 " voxels; send two bytes for each, %" PRIu64
                    " in all",
                    request->body.size, box_volume(box), box_volume(box) * sizeof(BlockId));

    Op *op = edit_add_op(edit, OP_PASTE);
    op->placement = (Placement){.to = box.min, .air = true};
    op->paste.cells = sparse_from_volume(
        &(Volume){{box_side(box, 0), box_side(box, 1), box_side(box, 2)}, (BlockId *)(void *)request->body.data});
    return STATUS_OK;
}

static Status put_region(Request *request)
{
    Edit *edit = edit_create();
    return request_submit(request, edit, read_region_edit(request, edit));
}

const Route voxel_routes[] = {
    {"GET", WORLD_PATH "/voxels/{x}/{y}/{z}", SCOPE_READ, LANE_READ, get_voxel, .parameters = NAMES("rev", "light")},
    {"PUT", WORLD_PATH "/voxels/{x}/{y}/{z}", SCOPE_WRITE, LANE_EDIT, put_voxel, .body = BODY_JSON},
    {"GET", WORLD_PATH "/data", SCOPE_READ, LANE_READ, get_data,
     .parameters = NAMES("min", "max", "rev", "after", "limit")},
    {"PUT", WORLD_PATH "/region", SCOPE_WRITE, LANE_EDIT, put_region, .body = BODY_FILE,
     .parameters = NAMES("min", "max", "format", "actor", "as", "tick", "label", "dry_run")},
    {0},
};
