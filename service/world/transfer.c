#include "service/world/transfer.h"

#include "service/voxel/formats/glb_volume.h"
#include "service/voxel/formats/import.h"
#include "service/world/appearance.h"
#include "service/world/queries.h"

#include <inttypes.h>
#include <stdio.h>

/* Takes the import's volume. */
static Paste paste_of(Import *import)
{
    Paste paste = {
        .volume = import->volume,
        .palette = memory_alloc(import->palette_count * sizeof *paste.palette),
        .palette_count = import->palette_count,
        .types = memory_alloc(import->palette_count * sizeof *paste.types),
    };
    import->volume = (Volume){0};
    for (uint32_t i = 0; i < import->palette_count; i++) {
        const ImportBlock *block = &import->palette[i];
        if (block->type) paste.types[i] = *block->type;
        paste.palette[i] = (PaletteEntry){block->type ? &paste.types[i] : NULL, block->id};
    }
    return paste;
}

/* Takes the import's sentences. */
static ImportReport report_of(Import *import, VoxelBox target, VoxelBox bounds)
{
    ImportReport report = {import->format, {0}, import->occupied, import->left_out, import->left_out_count};
    import->left_out = NULL;
    import->left_out_count = 0;
    for (int axis = 0; axis < 3; axis++) report.size[axis] = box_side(target, axis);
    if (!box_is_empty(target) && !box_encloses(bounds, target))
        *ARRAY_PUSH(report.left_out, report.left_out_count) =
            memory_copy_text("What lies outside the world's bounds was left out.");
    return report;
}

Status transfer_import(const World *world, Bytes file, Placement placement, Edit *edit, ImportReport *report)
{
    static const ImportLimits limits = {LIMIT_FILE_BYTES, LIMIT_VOXELS_VISITED, LIMIT_CHUNKS};
    Import import;
    TRY(import_read(file, limits, &import));
    const VoxelBox target = placement_box(&placement, import.volume.size);
    Status status = STATUS_OK;
    if (!box_is_empty(target) && !box_encloses(box_everywhere, target)) {
        status = FAIL(STATUS_INVALID, "at puts part of the file past the greatest coordinate, %" PRId64 "; lower it",
                      VOXEL_MAX);
    } else {
        *report = report_of(&import, target, world_bounds(world));
        if (!box_is_empty(target)) {
            Op *op = edit_add_op(edit, OP_PASTE);
            op->placement = placement;
            op->paste = paste_of(&import);
        }
    }
    import_free(&import);
    return status;
}

void import_report_free(ImportReport *report)
{
    for (uint32_t i = 0; i < report->left_out_count; i++) free(report->left_out[i]);
    free(report->left_out);
    *report = (ImportReport){0};
}

/* A texture that was never uploaded is no failure, but one that cannot be read is. */
typedef struct {
    World *world;
    Glb *glb;
    Failure texture_failure;
} GlbJob;

static bool load_texture(void *context, const char *name, Buffer *png)
{
    GlbJob *job = context;
    Status status = appearance_get_texture(job->world, name, png);
    if (status != STATUS_OK && status != STATUS_NOT_FOUND) failure_capture(&job->texture_failure, status);
    return status == STATUS_OK;
}

static void begin_glb(GlbJob *job, const View *view, VoxelPos origin)
{
    const WorldInfo *info = world_info(view->world);
    *job = (GlbJob){.world = view->world};
    job->glb = glb_create(&(GlbOptions){
        .name = info->name,
        .blocks = view->blocks,
        .origin = origin,
        .voxel_size = info->settings.voxel_size,
        .position = info->settings.position,
        .load_texture = load_texture,
        .context = job,
        .bytes_max = LIMIT_FILE_BYTES,
    });
}

/* `status` is that of adding the meshes. */
static Status end_glb(GlbJob *job, Status status, Export *export)
{
    if (status == STATUS_OK && job->texture_failure.status != STATUS_OK) status = failure_raise(&job->texture_failure);
    if (status == STATUS_OK) status = glb_write(job->glb, &export->file);
    glb_free(job->glb);
    return status;
}

/* `cells` counts in cells of that level, which lie in its nodes as voxels do in chunks. */
static Status read_cells(const View *view, VoxelBox cells, int lod, Volume *volume)
{
    TRY(limit_box(lod > 0 ? "at that lod, the region" : "the region", cells, LIMIT_REGION_VOXELS));
    *volume = volume_for_box(cells);
    const ChunkBox nodes = box_nodes(cells, 0);
    FOR_EACH_CHUNK (pos, nodes) {
        const Chunk *chunk;
        TRY(view_node(view, (NodePos){lod, pos}, &chunk));
        if (!chunk_is_all(chunk, BLOCK_AIR)) volume_take_chunk(volume, cells, pos, chunk);
        chunk_release(chunk);
    }
    return STATUS_OK;
}

static Status export_glb(const View *view, VoxelBox box, int lod, Export *export)
{
    VoxelBox cells;
    bool grown = false;
    for (int axis = 0; axis < 3; axis++) {
        cells.min.axis[axis] = box.min.axis[axis] >> lod;
        cells.max.axis[axis] = box.max.axis[axis] >> lod;
        grown |= box_side(cells, axis) << lod != box_side(box, axis);
    }
    if (grown) snprintf(export->note, sizeof export->note, "The box was grown to whole cells of %d voxels.", 1 << lod);

    Volume volume = {0};
    Status status = read_cells(view, cells, lod, &volume);
    if (status == STATUS_TOO_LARGE && lod < LOD_MAX) status_explain("%s, or raise lod", status_detail());
    if (status == STATUS_OK) {
        GlbJob job;
        begin_glb(&job, view, box.min);
        status = end_glb(&job, glb_add_volume(job.glb, &(GlbVolume){&volume, cells, lod, view->blocks}), export);
    }
    volume_free(&volume);
    return status;
}

Status transfer_export_box(const View *view, VoxelBox box, FileFormat format, int lod, Export *export)
{
    if (format == FILE_GLB) return export_glb(view, box, lod, export);
    Volume volume = {0};
    Status status = query_region(view, box, &volume);
    if (status == STATUS_OK && format == FILE_NPY) export_npy(&volume, export);
    if (status == STATUS_OK && format == FILE_VOX) export_vox(&volume, view->blocks, export);
    if (status == STATUS_OK && format == FILE_SCHEM) status = export_schem(&volume, view->blocks, export);
    volume_free(&volume);
    return status;
}

Status transfer_export_mesh(const View *view, NodePos node, const Mesh *mesh, Export *export)
{
    GlbJob job;
    begin_glb(&job, view, node_box(node).min);
    return end_glb(&job, glb_add_mesh(job.glb, node, mesh), export);
}
