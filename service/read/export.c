#include "service/read/export.h"

#include "service/read/data.h"
#include "service/read/nodes.h"
#include "service/read/queries.h"
#include "service/voxel/formats/gltf/glb_volume.h"
#include "service/voxel/formats/npy/npy.h"
#include "service/voxel/formats/vox/vox.h"

#include <stdio.h>

/* A texture that was never uploaded is no failure, but one that cannot be read is. */
typedef struct {
    World *world;
    Glb *glb;
    Failure texture_failure;
} GlbJob;

static bool load_texture(void *context, const char *name, Buffer *png)
{
    GlbJob *job = context;
    Status status = world_texture(job->world, name, png);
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

static Status export_glb(const View *view, VoxelBox box, int lod, Export *export)
{
    const VoxelBox cells = box_in_cells(box, lod);
    bool grown = false;
    for (int axis = 0; axis < 3; axis++) grown |= box_side(cells, axis) << lod != box_side(box, axis);
    if (grown) snprintf(export->note, sizeof export->note, "The box was grown to whole cells of %d voxels.", 1 << lod);

    Volume volume = {0};
    Status status = limit_box(lod > 0 ? "at that lod, the region" : "the region", cells, LIMIT_REGION_VOXELS);
    if (status == STATUS_OK) status = nodes_read_volume(view, cells, lod, &volume);
    if (status == STATUS_TOO_LARGE && lod < LOD_MAX) status_explain("%s, or raise lod", status_detail());
    if (status == STATUS_OK) {
        GlbJob job;
        begin_glb(&job, view, box.min);
        status = end_glb(&job, glb_add_volume(job.glb, &(GlbVolume){&volume, cells, lod, view->blocks}), export);
    }
    volume_free(&volume);
    return status;
}

static Status export_with_data(const View *view, VoxelBox box, const Volume *volume, DatumToNbt *to_nbt, Export *export)
{
    SchemData data = {.to_nbt = to_nbt};
    Status status = data_list(view, box, &data.list);
    for (size_t i = 0; i < data.list.count; i++)
        for (int axis = 0; axis < 3; axis++) data.list.items[i].pos.axis[axis] -= box.min.axis[axis];
    if (status == STATUS_OK) status = export_schem(volume, view->blocks, &data, export);
    data_list_free(&data.list);
    return status;
}

Status export_box(const View *view, VoxelBox box, FileFormat format, int lod, DatumToNbt *to_nbt, Export *export)
{
    if (format == FILE_GLB) return export_glb(view, box, lod, export);
    Volume volume = {0};
    Status status = query_region(view, box, &volume);
    if (status == STATUS_OK && format == FILE_NPY) export_npy(&volume, export);
    if (status == STATUS_OK && format == FILE_VOX) export_vox(&volume, view->blocks, export);
    if (status == STATUS_OK && format == FILE_SCHEM) status = export_with_data(view, box, &volume, to_nbt, export);
    volume_free(&volume);
    return status;
}

Status export_mesh(const View *view, NodePos node, const Mesh *mesh, Export *export)
{
    GlbJob job;
    begin_glb(&job, view, node_box(node).min);
    return end_glb(&job, glb_add_mesh(job.glb, node, mesh), export);
}
