/* glb_geometry.h: a quad as the vertices and triangles of glTF. For this folder only. Threads: any. */
#pragma once

#include "service/voxel/blocks/block_type.h"
#include "service/voxel/mesh/quad.h"

/* Corners are numbered as in quad.h. */
typedef struct {
    float positions[4][3];
    float normals[4][3];
    uint8_t colors[4][4]; /* occlusion, as linear light */
    float uvs[4][2];
    uint32_t indices[6]; /* two counter-clockwise triangles */
} QuadGeometry;

/* How many rectangles a quad stands for: its shape's faces that way, or on top of a plant its two planes. */
uint32_t quad_piece_count(Quad quad, const BlockType *type);
/* `node_corner` is in voxels from the file's origin. */
void quad_geometry(Quad quad, const BlockType *type, uint32_t piece, int lod, VoxelPos node_corner, double voxel_size,
                   QuadGeometry *geometry);
