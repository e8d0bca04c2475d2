#include "tests/unit/naive_mesher.h"

enum { PADDED = CHUNK_SIDE + 2 };

typedef struct {
    bool drawn, full, opaque;
} Rules;

static Rules rules_of(const BlockType *type)
{
    bool drawn = type->matter != MATTER_GAS;
    bool full = drawn && type->size[0] == 1 && type->size[1] == 1 && type->size[2] == 1;
    return (Rules){drawn, full, full && type->opacity == 1};
}

/* The cells are first copied into one padded array, as any reasonable simple mesher would have them. */
static void gather(const MeshInput *input, BlockId *cells)
{
    for (int x = -1; x <= CHUNK_SIDE; x++)
        for (int y = -1; y <= CHUNK_SIDE; y++) {
            const Chunk *chunk = input->chunks[neighbourhood_index(x >> CHUNK_SHIFT, y >> CHUNK_SHIFT, 0)];
            cells[0] = neighbourhood_block(input, x, y, -1);
            chunk_read(chunk, cell_index(x & 31, y & 31, 0), CHUNK_SIDE, cells + 1);
            cells[PADDED - 1] = neighbourhood_block(input, x, y, CHUNK_SIDE);
            cells += PADDED;
        }
}

uint32_t naive_mesh(const MeshInput *input, Quad *quads)
{
    static const int strides[3] = {PADDED * PADDED, PADDED, 1};
    static _Thread_local BlockId cells[PADDED * PADDED * PADDED];
    static _Thread_local Rules rules[BLOCK_TYPES_MAX];
    gather(input, cells);
    for (uint32_t id = 0; id < input->blocks->count; id++) rules[id] = rules_of(input->blocks->types[id]);

    uint32_t count = 0;
    for (uint32_t cell = 0; cell < CHUNK_CELLS; cell++) {
        const BlockId *here =
            cells + ((cell >> 10) + 1) * strides[0] + ((cell >> 5 & 31) + 1) * strides[1] + (cell & 31) + 1;
        if (!rules[*here].drawn) continue;
        for (Face face = 0; face < FACE_COUNT; face++) {
            const BlockId *front = here + (face & 1 ? -1 : 1) * strides[face / 2];
            bool reaches = rules[*here].full || face == FACE_NEG_Y || input->blocks->types[*here]->size[face / 2] == 1;
            if (reaches && rules[*front].full && (rules[*front].opaque || *front == *here)) continue;

            uint32_t occlusion = 0;
            for (int corner = 0; input->occlusion && corner < 4; corner++) {
                int u = (corner & 1 ? 1 : -1) * strides[face_u_axis(face)];
                int v = (corner & 2 ? 1 : -1) * strides[face_v_axis(face)];
                uint32_t a = rules[front[u]].opaque, b = rules[front[v]].opaque, diagonal = rules[front[u + v]].opaque;
                occlusion |= (a && b ? 3 : a + b + diagonal) << 2 * corner;
            }
            quads[count++] = quad_make(cell, 1, 1, face, *here, occlusion);
        }
    }
    return count;
}
