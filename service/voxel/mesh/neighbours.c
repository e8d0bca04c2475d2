#include "service/voxel/mesh/neighbours.h"

/* Cells of one chunk along an axis. */
typedef struct {
    const Chunk *chunk;
    int first;
} Line;

static Line line_from(const MeshInput *input, const int cell[3])
{
    const int place = neighbourhood_index(cell[0] >> CHUNK_SHIFT, cell[1] >> CHUNK_SHIFT, cell[2] >> CHUNK_SHIFT);
    return (Line){input->chunks[place], cell_index(cell[0] & 31, cell[1] & 31, cell[2] & 31)};
}

static Line line_beside(const MeshInput *input, const int cell[3], int axis, int step)
{
    int beside[3] = {cell[0], cell[1], cell[2]};
    beside[axis] += step;
    return line_from(input, beside);
}

static inline BlockId line_at(Line line, int offset)
{
    return chunk_get(line.chunk, line.first + offset);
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
    for (int axis = 0; axis < 3; axis++) fronts[axis] = line_at(line_beside(input, cell, axis, steps[axis]), 0);
    return may_face(input->blocks->traits, line_at(line_from(input, cell), 0), fronts, 3);
}

static bool edge_may_face(const MeshInput *input, const int first[3], const int steps[3])
{
    const int along = steps[0] == 0 ? 0 : steps[1] == 0 ? 1 : 2, a = (along + 1) % 3, b = (along + 2) % 3;
    const Line own = line_from(input, first), after = line_beside(input, first, along, CHUNK_SIDE);
    const Line beside_a = line_beside(input, first, a, steps[a]), beside_b = line_beside(input, first, b, steps[b]);
    BlockId before = line_at(line_beside(input, first, along, -1), 0), block = line_at(own, 0);
    for (int i = 0, stride = cell_strides[along]; i < CHUNK_SIDE; i++) {
        const BlockId next = i == CHUNK_SIDE - 1 ? line_at(after, 0) : line_at(own, (i + 1) * stride);
        if (input->blocks->traits[block] &&
            may_face(input->blocks->traits, block,
                     (BlockId[]){before, next, line_at(beside_a, i * stride), line_at(beside_b, i * stride)}, 4))
            return true;
        before = block;
        block = next;
    }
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
