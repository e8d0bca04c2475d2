#include "service/voxel/mesh/neighbours.h"

static BlockId block_beside(const MeshInput *input, const int cell[3], int axis, int step)
{
    int beside[3] = {cell[0], cell[1], cell[2]};
    beside[axis] += step;
    return neighbourhood_block(input, beside[0], beside[1], beside[2]);
}

/* The edge of a chunk that runs `along` an axis, from the cell that lies a step on another from `first`. */
static void read_edge(const MeshInput *input, const int first[3], int along, int axis, int step, BlockId *blocks)
{
    int at[3] = {first[0], first[1], first[2]};
    at[axis] += step;
    const Chunk *chunk =
        input->chunks[neighbourhood_index(at[0] >> CHUNK_SHIFT, at[1] >> CHUNK_SHIFT, at[2] >> CHUNK_SHIFT)];
    const int x = at[0] & 31, y = at[1] & 31, z = at[2] & 31;
    if (chunk->layout != CHUNK_NARROW) {
        for (int i = 0; i < CHUNK_SIDE; i++)
            blocks[i] = chunk_get(chunk, cell_index(x, y, z) + i * cell_strides[along]);
        return;
    }
    const uint8_t *cells = along == 2 ? chunk->cells + cell_index(x, y, z)
                                      : chunk_layer(chunk, z ? FACE_POS_Z : FACE_NEG_Z) + y * CHUNK_SIDE + x;
    for (int i = 0; i < CHUNK_SIDE; i++) blocks[i] = cells[along == 1 ? i * CHUNK_SIDE : i];
}

/* Whether a cell may show a face towards one of these. */
static inline bool may_face(const uint8_t *traits, BlockId block, const BlockId *fronts, int count)
{
    if (traits[block] == 0 || traits[block] == TRAIT_SMALL) return traits[block] != 0;
    bool may = false;
    for (int i = 0; i < count; i++) may |= (traits[fronts[i]] != TRAIT_OPAQUE) & (fronts[i] != block);
    return may;
}

/* Faces that look straight away from the neighbour at `steps` do not count, here or in the next. */
static bool corner_may_face(const MeshInput *input, const int cell[3], const int steps[3])
{
    BlockId fronts[3];
    for (int axis = 0; axis < 3; axis++) fronts[axis] = block_beside(input, cell, axis, steps[axis]);
    return may_face(input->blocks->traits, block_beside(input, cell, 0, 0), fronts, 3);
}

static bool edge_may_face(const MeshInput *input, const int first[3], const int steps[3])
{
    const int along = steps[0] == 0 ? 0 : steps[1] == 0 ? 1 : 2, a = (along + 1) % 3, b = (along + 2) % 3;
    BlockId own[1 + CHUNK_SIDE + 1], beside_a[CHUNK_SIDE], beside_b[CHUNK_SIDE];
    own[0] = block_beside(input, first, along, -1);
    own[1 + CHUNK_SIDE] = block_beside(input, first, along, CHUNK_SIDE);
    read_edge(input, first, along, a, 0, own + 1);
    read_edge(input, first, along, a, steps[a], beside_a);
    read_edge(input, first, along, b, steps[b], beside_b);
    for (int i = 0; i < CHUNK_SIDE; i++)
        if (may_face(input->blocks->traits, own[i + 1], (BlockId[]){own[i], own[i + 2], beside_a[i], beside_b[i]}, 4))
            return true;
    return false;
}

/* A diagonal neighbour only darkens corners, and only of the cells along that edge or in that corner. */
bool mesher_needs_neighbour(const MeshInput *input, int dx, int dy, int dz)
{
    const Chunk *centre = input->chunks[NEIGHBOURHOOD_CENTRE];
    if (centre->layout == CHUNK_UNIFORM && input->blocks->traits[centre->uniform] == 0) return false;
    const int steps[3] = {dx, dy, dz}, distance = abs(dx) + abs(dy) + abs(dz);
    if (distance == 1) return true;
    if (!input->occlusion) return false;

    const int cell[3] = {dx > 0 ? CHUNK_SIDE - 1 : 0, dy > 0 ? CHUNK_SIDE - 1 : 0, dz > 0 ? CHUNK_SIDE - 1 : 0};
    return distance == 3 ? corner_may_face(input, cell, steps) : edge_may_face(input, cell, steps);
}
