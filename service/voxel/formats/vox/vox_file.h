/* vox_file.h: the chunks of a MagicaVoxel file, parsed but not yet composed into a scene. For this folder only.
 * Coordinates are the file's own, with z up. Threads: one at a time for each VoxFile. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"
#include "service/voxel/grid/coords.h"

enum { VOX_COLORS = 256, VOX_MODEL_SIDE = 256 };

/* The key, in a material's dictionary, of a type note. */
#define VOX_NOTE_KEY "_voxeld"

/* Axis i of the result is sign[i] times axis source[i] of the input, plus shift[i]. */
typedef struct {
    int8_t source[3], sign[3];
    int64_t shift[3];
} VoxTransform;

typedef struct {
    int32_t size[3];
    uint32_t count;
    const uint8_t *voxels; /* x, y, z and colour index, a byte each */
    VoxelBox occupied;     /* of the voxels that vox_model_holds() */
} VoxModel;

typedef enum { VOX_TRANSFORM, VOX_GROUP, VOX_SHAPE } VoxNodeKind;

/* An animated node is given as it stands at its first keyframe. */
typedef struct {
    int32_t id;
    VoxNodeKind kind;
    bool hidden;
    bool entered; /* for whoever walks the graph */
    int32_t layer;
    uint32_t model;         /* of a shape */
    Bytes children;         /* node ids, an i32 each */
    VoxTransform transform; /* of a transform node */
} VoxNode;

typedef struct {
    uint32_t color; /* 0xRRGGBB */
    int opacity_percent;
    Bytes note;
} VoxMaterial;

typedef struct {
    uint32_t version;
    VoxModel *models;
    VoxNode *nodes; /* in order of id, so the root is first */
    int32_t *hidden_layers;
    uint32_t model_count, node_count, hidden_layer_count;
    VoxMaterial materials[VOX_COLORS]; /* by colour index */
    bool animated;
    uint64_t stray_voxels; /* outside their model's size */
    uint64_t colorless_voxels;
} VoxFile;

/* The result points into `bytes`. Call vox_file_free() whether or not it fails. */
Status vox_file_parse(Bytes bytes, VoxFile *file);
void vox_file_free(VoxFile *file);

/* NULL if there is none. */
VoxNode *vox_file_node(const VoxFile *file, int32_t id);
bool vox_file_hides_layer(const VoxFile *file, int32_t layer);

static inline bool vox_model_holds(const VoxModel *model, const uint8_t *voxel)
{
    return voxel[0] < model->size[0] && voxel[1] < model->size[1] && voxel[2] < model->size[2] && voxel[3] != 0;
}
