/* quad.h: one rectangle of block faces in 8 bytes, as the viewer's shader reads it. See docs/formats.md.
 *
 *   bit   0    5    10   15     20     25     28    32      48    56
 *         | z  | y  | x  | u-1  | v-1  | face | 0   | block | ao  | 0   |
 *
 * (x,y,z) is the least of the cells whose faces it covers; u and v are its extent along the face's two axes.
 * Threads: plain values. */
#pragma once

#include "service/voxel/grid/chunk.h"

typedef uint64_t Quad;

/* A mesh holds its quads in this order. A skirt closes one side of the node towards a neighbour of another level. */
typedef enum {
    RANGE_OPAQUE,
    RANGE_SEE_THROUGH,
    RANGE_FIRST_SKIRT,
    RANGE_COUNT = RANGE_FIRST_SKIRT + FACE_COUNT
} MeshRange;

typedef struct {
    const Quad *quads;
    uint32_t counts[RANGE_COUNT];
} Mesh;

static inline int face_u_axis(Face face)
{
    return face >= FACE_POS_Z ? 0 : 2;
}

static inline int face_v_axis(Face face)
{
    return face / 2 == 1 ? 0 : 1;
}

static inline Quad quad_make(uint32_t cell, uint32_t u_size, uint32_t v_size, Face face, BlockId block, uint32_t ao)
{
    return (cell | (u_size - 1) << 15 | (v_size - 1) << 20 | (uint32_t)face << 25) | (Quad)(block | ao << 16) << 32;
}

static inline Face quad_face(Quad quad)
{
    return (Face)(quad >> 25 & 7);
}

static inline BlockId quad_block(Quad quad)
{
    return (BlockId)(quad >> 32);
}

static inline int quad_position(Quad quad, int axis)
{
    return (int)(quad >> (10 - 5 * axis) & 31);
}

/* In cells; 1 along the face's normal. */
static inline int quad_size(Quad quad, int axis)
{
    if (axis == face_u_axis(quad_face(quad))) return (int)(quad >> 15 & 31) + 1;
    return axis == face_v_axis(quad_face(quad)) ? (int)(quad >> 20 & 31) + 1 : 1;
}

/* From 0 (open) to 3 (darkest). Corners are numbered u + 2v, with u and v 0 at the quad's least corner. */
static inline int quad_occlusion(Quad quad, int corner)
{
    return (int)(quad >> (48 + 2 * corner) & 3);
}

/* The opaque and see-through quads, which come before the skirts. */
static inline uint32_t mesh_surface_count(const Mesh *mesh)
{
    return mesh->counts[RANGE_OPAQUE] + mesh->counts[RANGE_SEE_THROUGH];
}

static inline uint32_t mesh_quad_count(const Mesh *mesh)
{
    uint32_t count = 0;
    for (int range = 0; range < RANGE_COUNT; range++) count += mesh->counts[range];
    return count;
}
