#include "service/voxel/formats/gltf/glb_geometry.h"

#include <string.h>

static const uint8_t occlusion_light[4] = {255, 178, 122, 80};

/* Seen from outside, a texture's columns run along this axis and its rows down the other: the right way up on the
 * sides, and never mirrored. */
static const struct {
    int axis, sign;
} texture_axes[FACE_COUNT][2] = {
    [FACE_POS_X] = {{2, -1}, {1, -1}}, [FACE_NEG_X] = {{2, 1}, {1, -1}}, [FACE_POS_Y] = {{0, 1}, {2, 1}},
    [FACE_NEG_Y] = {{0, 1}, {2, -1}},  [FACE_POS_Z] = {{0, 1}, {1, -1}}, [FACE_NEG_Z] = {{0, -1}, {1, -1}},
};

/* The split runs between the lighter pair of corners, so that one dark corner does not streak across the quad. */
static void split(Quad quad, uint32_t indices[6])
{
    static const uint32_t splits[2][6] = {{0, 1, 3, 0, 3, 2}, {0, 1, 2, 1, 3, 2}};
    Face face = quad_face(quad);
    bool other = quad_occlusion(quad, 0) + quad_occlusion(quad, 3) > quad_occlusion(quad, 1) + quad_occlusion(quad, 2);
    bool u_cross_v_is_positive = (face_u_axis(face) + 1) % 3 == face_v_axis(face);
    bool reversed = u_cross_v_is_positive != (face % 2 == 0);
    for (int i = 0; i < 6; i++) indices[i] = splits[other][reversed ? 5 - i : i];
}

uint32_t quad_piece_count(Quad quad, const BlockType *type)
{
    const Face face = quad_face(quad);
    if (type->shape == BLOCK_SHAPE_PLANT) return face == FACE_POS_Y ? 2 : 0;
    return type->hull ? type->hull->starts[face + 1] - type->hull->starts[face] : 1;
}

void quad_geometry(Quad quad, const BlockType *type, uint32_t piece, int lod, VoxelPos node_corner, double voxel_size,
                   QuadGeometry *geometry)
{
    /* A plant's plane is a side of the voxel, with one edge moved across. */
    const bool is_plant = type->shape == BLOCK_SHAPE_PLANT;
    if (is_plant) quad = quad_make((uint32_t)quad % CHUNK_CELLS, 1, 1, FACE_POS_X, quad_block(quad), 0);
    Face face = quad_face(quad);
    int normal_axis = (int)face / 2;
    bool positive = face % 2 == 0;
    Point low = {{0}}, high = {{1, 1, 1}}; /* of the cells covered, in cells from the node's corner */
    if (!type->hull)
        block_type_box(type, 0, &low, &high);
    else if (!is_plant)
        cuboid_extent(type->hull->rectangles[type->hull->starts[face] + piece], &low, &high);
    for (int axis = 0; axis < 3; axis++) {
        low.axis[axis] += quad_position(quad, axis);
        high.axis[axis] += quad_position(quad, axis) + quad_size(quad, axis) - 1;
    }

    for (int corner = 0; corner < 4; corner++) {
        Point at = low;
        if (positive) at.axis[normal_axis] = high.axis[normal_axis];
        if (corner & 1) at.axis[face_u_axis(face)] = high.axis[face_u_axis(face)];
        if (corner & 2) at.axis[face_v_axis(face)] = high.axis[face_v_axis(face)];
        if (is_plant && (uint32_t)(corner & 1) == piece) at.x = low.x;
        for (int axis = 0; axis < 3; axis++) {
            double voxels = (double)node_corner.axis[axis] + at.axis[axis] * (1 << lod);
            geometry->positions[corner][axis] = (float)(voxels * voxel_size);
            geometry->normals[corner][axis] = axis != normal_axis ? 0.0F : positive ? 1.0F : -1.0F;
        }
        if (is_plant) memcpy(geometry->normals[corner], (float[]){0, 1, 0}, sizeof geometry->normals[corner]);
        for (int i = 0; i < 2; i++) {
            double along = at.axis[texture_axes[face][i].axis];
            geometry->uvs[corner][i] = (float)(texture_axes[face][i].sign > 0 ? along : CHUNK_SIDE - along);
        }
        memset(geometry->colors[corner], occlusion_light[quad_occlusion(quad, corner)], 3);
        geometry->colors[corner][3] = UINT8_MAX;
    }
    split(quad, geometry->indices);
}
