/* Imports, and regions as raw ids or as files. */
#include "api/routes/files.h"

#include "api/routes/subjects.h"
#include "api/wire/edit_json.h"
#include "api/wire/json_out.h"
#include "api/wire/nbt_json.h"
#include "service/read/export.h"
#include "service/read/queries.h"
#include "service/write/import.h"

enum { FORMAT_RAW = FILE_FORMAT_COUNT };

static const char *const region_formats[] = {
    [FILE_NPY] = "npy", [FILE_VOX] = "vox", [FILE_SCHEM] = "schem", [FILE_GLB] = "glb", [FORMAT_RAW] = "raw"};

/* `context` is the text that report_to_json() wrote. */
static void add_import_fields(Buffer *out, const Receipt *receipt, const void *context)
{
    if (receipt->added_block_count == 0) out_raw(out, "added_blocks", "[]");
    buffer_printf(out, ",%s", (const char *)context);
}

/* Fields with no braces around them, as text for the caller to free. */
static char *report_to_json(const ImportReport *report)
{
    Buffer out = {0};
    out_text(&out, "format", report->format);
    out_integers(&out, "size", report->size, 3);
    out_integer(&out, "occupied", (int64_t)report->occupied);
    out_open(&out, "left_out", '[');
    for (uint32_t i = 0; i < report->left_out_count; i++) out_text(&out, NULL, report->left_out[i]);
    out_close(&out, ']');
    buffer_put_u8(&out, '\0');
    return (char *)out.data;
}

static Status read_import(Request *request, Edit *edit)
{
    Placement placement = {0};
    bool trims = true;
    TRY(field_voxel(required(&request->query, "at"), &placement.to));
    TRY(placement_from_json(&request->query, &placement));
    TRY(field_bool(optional(&request->query, "trim"), &trims));
    TRY(edit_note_from_json(&request->query, edit));
    edit->needs_change = true;

    ImportReport report;
    const ImportOptions options = {.keeps_box = !trims, .tidy_json = datum_tidy};
    const Status status =
        import_into_edit(request->world, buffer_bytes(&request->body), placement, options, edit, &report);
    /* Every format has zero bytes near its start, and `curl -d` drops them. */
    if (status == STATUS_INVALID && request->body.size && !memchr(request->body.data, 0, request->body.size))
        return FAIL(status, "%s. If curl sent it, use --data-binary, as -d damages a file", status_detail());
    TRY(status);
    for (uint32_t i = 0; i < report.left_out_count; i++) notes_add(&edit->notes, "%s", report.left_out[i]);
    request->add_to_receipt = add_import_fields;
    request->receipt_context = report_to_json(&report);
    import_report_free(&report);
    return STATUS_OK;
}

static Status post_import(Request *request)
{
    Edit *edit = edit_create();
    return request_submit(request, edit, read_import(request, edit));
}

/* Takes the file, also if `status`, the result of making it, is a failure. */
static Status reply_file(Request *request, const char *name, FileFormat format, Export *export, Status status)
{
    if (status != STATUS_OK) {
        buffer_free(&export->file);
        return status;
    }
    *reply_bytes(request, format == FILE_GLB ? "model/gltf-binary" : OCTET_STREAM) = export->file;
    reply_header(request, "Content-Disposition", "attachment; filename=\"%s.%s\"", name, region_formats[format]);
    if (export->note[0]) reply_header(request, "Voxel-Note", "%s", export->note);
    if (format != FILE_NPY) reply_must_revalidate(request);
    return STATUS_OK;
}

Status reply_mesh_file(Request *request, NodePos node, const Mesh *mesh)
{
    Export export = {0};
    return reply_file(request, "mesh", FILE_GLB, &export, export_mesh(&request->view, node, mesh, &export));
}

static Status reply_raw_region(Request *request, VoxelBox box)
{
    Volume volume;
    Status status = query_region(&request->view, box, &volume);
    const size_t size = volume_cell_count(&volume) * sizeof *volume.cells;
    *reply_bytes(request, OCTET_STREAM) = (Buffer){(uint8_t *)volume.cells, size, size};
    return status;
}

static Status read_region_format(const Request *request, int *format)
{
    *format = FORMAT_RAW;
    return field_keyword(optional(&request->query, "format"), region_formats, COUNT_OF(region_formats), format);
}

/* Packing and meshing cost far more a voxel than reading does. */
static Status route_region(Request *request)
{
    int format;
    TRY(read_region_format(request, &format));
    TRY(route_by_box_size(request));
    if (format != FORMAT_RAW && format != FILE_NPY && request->lane < LANE_BULK) request->lane++;
    return STATUS_OK;
}

static Status get_region(Request *request)
{
    VoxelBox box;
    int format;
    int64_t lod = 0;
    TRY(field_box(&request->query, true, &box));
    TRY(read_region_format(request, &format));
    TRY(field_integer(optional(&request->query, "lod"), 0, LOD_MAX, &lod));
    if (lod > 0 && format != FILE_GLB)
        return FAIL(STATUS_INVALID, "lod is for format=glb only; leave it out for %s", region_formats[format]);
    TRY(request_view(request, &request->query));
    if (format == FORMAT_RAW) return reply_raw_region(request, box);

    Export export = {0};
    Status status = export_box(&request->view, box, (FileFormat)format, (int)lod, datum_to_nbt, &export);
    return reply_file(request, "region", (FileFormat)format, &export, status);
}

const Route file_routes[] = {
    {"POST", WORLD_PATH "/imports", SCOPE_ADMIN, LANE_BULK, post_import, .body = BODY_FILE,
     .parameters = NAMES("at", "rotate", "mirror", "air", "trim", "actor", "as", "tick", "label", "meta", "dry_run")},
    {"GET", WORLD_PATH "/region", SCOPE_READ, LANE_READ, get_region,
     .parameters = NAMES("min", "max", "format", "lod", "rev"), .handle_quickly = route_region},
    {0},
};
