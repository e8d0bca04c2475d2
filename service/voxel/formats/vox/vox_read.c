/* Composes a .vox scene. The graph is walked twice: to measure it, which costs nothing for each voxel and so refuses a
 * runaway scene quickly, and then to paint it. */
#include "service/base/checkpoint.h"
#include "service/voxel/formats/common/type_note.h"
#include "service/voxel/formats/vox/vox.h"
#include "service/voxel/formats/vox/vox_file.h"

#include <inttypes.h>
#include <stdio.h>

enum { DEPTH_MAX = 512, STEPS_MAX = 1 << 20, FIRST_WINS_VERSION = 200 };

/* The file's (x, y, z) becomes (x, z, -y): a turn, not a mirror. */
static const VoxTransform to_y_up = {{0, 2, 1}, {1, 1, -1}, {0, 0, 0}};

typedef struct Scene Scene;
struct Scene {
    VoxFile file;
    Status (*visit)(Scene *scene, const VoxModel *model, const VoxTransform *transform);
    uint32_t steps, hidden_instances;
    uint64_t voxels;
    VoxelBox box;
    Canvas *canvas;
    BlockId index_of[VOX_COLORS]; /* in the import's palette */
};

static VoxTransform compose(const VoxTransform *outer, const VoxTransform *inner)
{
    VoxTransform both;
    for (int axis = 0; axis < 3; axis++) {
        int middle = (uint8_t)outer->source[axis];
        both.source[axis] = inner->source[middle];
        both.sign[axis] = (int8_t)(outer->sign[axis] * inner->sign[middle]);
        both.shift[axis] = outer->sign[axis] * inner->shift[middle] + outer->shift[axis];
    }
    return both;
}

/* A model turns about floor(size / 2), and a voxel goes where its centre lands: one lower along a reversed axis. */
static VoxelPos place(const VoxModel *model, const VoxTransform *transform, VoxelPos voxel)
{
    VoxelPos placed;
    for (int axis = 0; axis < 3; axis++) {
        int source = (uint8_t)transform->source[axis];
        int64_t offset = voxel.axis[source] - model->size[source] / 2;
        placed.axis[axis] = transform->shift[axis] + (transform->sign[axis] > 0 ? offset : -offset - 1);
    }
    return placed;
}

static Status measure(Scene *scene, const VoxModel *model, const VoxTransform *transform)
{
    const int64_t size[3] = {model->size[0], model->size[1], model->size[2]};
    const VoxelBox box = scene->canvas->options.keeps_box ? box_of_size(size) : model->occupied;
    if (box_is_empty(box)) return STATUS_OK;
    scene->voxels += model->count;
    scene->box = box_union(scene->box, box_between(place(model, transform, box.min), place(model, transform, box.max)));
    return STATUS_OK;
}

static Status paint(Scene *scene, const VoxModel *model, const VoxTransform *transform)
{
    if (box_is_empty(model->occupied)) return STATUS_OK;
    const bool overwrites = scene->file.version < FIRST_WINS_VERSION;
    for (uint32_t i = 0; i < model->count; i++) {
        const uint8_t *voxel = model->voxels + 4 * (size_t)i;
        if (!vox_model_holds(model, voxel)) continue;
        VoxelPos at = place(model, transform, (VoxelPos){{voxel[0], voxel[1], voxel[2]}});
        for (int axis = 0; axis < 3; axis++) at.axis[axis] -= scene->box.min.axis[axis];
        if (overwrites || !canvas_has_block(scene->canvas, at))
            TRY(canvas_paint(scene->canvas, at, scene->index_of[voxel[3]]));
    }
    return checkpoint();
}

static Status visit_model(Scene *scene, uint32_t index, const VoxTransform *transform, bool hidden)
{
    if (index >= scene->file.model_count)
        return FAIL(STATUS_INVALID, "the .vox file is damaged: its scene graph uses model %u, which is missing", index);
    scene->hidden_instances += hidden;
    return hidden ? STATUS_OK : scene->visit(scene, &scene->file.models[index], transform);
}

static Status walk_node(Scene *scene, int32_t id, const VoxTransform *outer, bool hidden, int depth)
{
    VoxNode *node = vox_file_node(&scene->file, id);
    if (!node)
        return FAIL(STATUS_INVALID, "the .vox file is damaged: its scene graph uses node %d, which is missing", id);
    if (node->entered)
        return FAIL(STATUS_INVALID, "the .vox file's scene graph has a cycle: node %d contains itself", id);
    if (depth > DEPTH_MAX)
        return FAIL(STATUS_TOO_LARGE, "the .vox file's scene graph is over %d nodes deep; flatten it", DEPTH_MAX);
    if (++scene->steps > STEPS_MAX)
        return FAIL(STATUS_TOO_LARGE,
                    "the .vox file's scene graph multiplies past the limit of %d nodes and instances; flatten it",
                    STEPS_MAX);

    hidden = hidden || node->hidden || vox_file_hides_layer(&scene->file, node->layer);
    if (node->kind == VOX_SHAPE) return visit_model(scene, node->model, outer, hidden);
    VoxTransform transform = compose(outer, &node->transform);
    node->entered = true;
    for (Reader children = reader_over(node->children); reader_left(&children) > 0;)
        TRY(walk_node(scene, (int32_t)reader_u32(&children), &transform, hidden, depth + 1));
    node->entered = false;
    return STATUS_OK;
}

/* Without a graph, the models are the frames of an animation. */
static Status walk(Scene *scene)
{
    scene->steps = scene->hidden_instances = 0;
    if (scene->file.node_count == 0) return visit_model(scene, 0, &to_y_up, false);
    return walk_node(scene, scene->file.nodes[0].id, &to_y_up, false, 0);
}

/* A note counts only while the colour is still the one it was written for. */
static BlockType material_type(const VoxMaterial *material)
{
    BlockType type;
    if (type_note_read(material->note, &type) && type.color == material->color) return type;
    type = block_type_named("");
    type.color = material->color;
    type.opacity = material->opacity_percent / 100.0;
    if (type.opacity < 1)
        snprintf(type.name, sizeof type.name, "vox_%06x_glass%d", type.color, material->opacity_percent);
    else
        snprintf(type.name, sizeof type.name, "vox_%06x", type.color);
    return type;
}

static void report_left_out(const Scene *scene, Import *import)
{
    const VoxFile *file = &scene->file;
    if (scene->hidden_instances > 0)
        import_leave_out(import, "%u hidden %s left out.", scene->hidden_instances,
                         plural(scene->hidden_instances, "object was", "objects were"));
    if (file->animated || (file->node_count == 0 && file->model_count > 1))
        import_leave_out(import, "The animation's frames after the first were left out.");
    if (file->colorless_voxels > 0)
        import_leave_out(import, "%" PRIu64 " %s left out, as colours count from 1.", file->colorless_voxels,
                         plural(file->colorless_voxels, "voxel of colour 0 was", "voxels of colour 0 were"));
    if (file->stray_voxels > 0)
        import_leave_out(
            import, "%" PRIu64 " %s left out.", file->stray_voxels,
            plural(file->stray_voxels, "voxel outside its model's size was", "voxels outside their model's size were"));
}

static Status read_scene(Scene *scene)
{
    const ImportLimits limits = scene->canvas->limits;
    Import *import = scene->canvas->import;
    scene->visit = measure;
    TRY(walk(scene));
    if (scene->voxels > limits.voxels)
        return FAIL(STATUS_TOO_LARGE,
                    "the .vox file's instances multiply to %" PRIu64 " voxels, over the limit of %" PRIu64
                    " in one import; split the scene",
                    scene->voxels, limits.voxels);

    int64_t size[3] = {0};
    for (int axis = 0; axis < 3 && !box_is_empty(scene->box); axis++) size[axis] = box_side(scene->box, axis);
    TRY(canvas_begin(scene->canvas, size, CANVAS_WHOLE));
    for (int color = 1; color < VOX_COLORS; color++) {
        const BlockType type = material_type(&scene->file.materials[color]);
        scene->index_of[color] = import_add_type(import, &type);
    }
    scene->visit = paint;
    TRY(walk(scene));
    report_left_out(scene, import);
    return STATUS_OK;
}

Status vox_read(Bytes file, Canvas *canvas)
{
    canvas->import->format = "vox";
    Scene scene = {.box = box_nowhere, .canvas = canvas};
    Status status = vox_file_parse(file, &scene.file);
    if (status == STATUS_OK) status = read_scene(&scene);
    vox_file_free(&scene.file);
    return status;
}
