/* Classic greedy merging: take the first run left in a row, and extend it over the rows that repeat it. */
#include "service/voxel/mesh/mesher_state.h"
#include "service/voxel/rows/rows.h"

Quad *KERNEL(mesh_skirt)(const Mesher *mesher, Face face, Quad *quads)
{
    const Side *side = &mesher->sides[face];
    const uint32_t first_cell = face & 1 ? 0 : (CHUNK_SIDE - 1) * cell_strides[face / 2];
    const uint32_t u_stride = cell_strides[face_u_axis(face)], v_stride = cell_strides[face_v_axis(face)];
    uint32_t hidden[CHUNK_SIDE], breaks[CHUNK_SIDE];
    for (int v = 0; v < CHUNK_SIDE; v++) {
        hidden[v] = side->opaque[v] & side->beyond_opaque[v];
        breaks[v] = ~(hidden[v] & side->same_v[v]);
    }

    /* The columns that quads from earlier rows cover, and the row at which each is free again. */
    uint32_t covered = 0, freed[CHUNK_SIDE + 1] = {0};
    for (uint32_t v = 0; v < CHUNK_SIDE; v++) {
        covered &= ~freed[v];
        const uint32_t left = hidden[v] & ~covered;
        const uint32_t joined = left & left << 1 & side->same_u[v];
        covered |= left;
        for (uint32_t starts = left & ~joined, ends = left & ~(joined >> 1); starts;
             starts &= starts - 1, ends &= ends - 1) {
            const uint32_t u = (uint32_t)__builtin_ctz(starts), width = (uint32_t)__builtin_ctz(ends) - u + 1;
            const uint32_t run = UINT32_MAX >> (32 - width) << u, cell = first_cell + u * u_stride + v * v_stride;
            const uint32_t height = 1 + (uint32_t)__builtin_ctz((words_sharing(breaks, run) >> 1 | 1u << 31) >> v);
            freed[v + height] |= run;
            *quads++ = quad_make(cell, width, height, face, mesher_block(mesher, cell), 0);
        }
    }
    return quads;
}
