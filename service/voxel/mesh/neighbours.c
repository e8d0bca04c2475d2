#include "service/voxel/mesh/neighbours.h"

static uint8_t traits_at(const MeshInput *input, const int cell[3])
{
    return input->blocks->traits[neighbourhood_block(input, cell[0], cell[1], cell[2])];
}

/* Whether a cell may show a face, other than those that look straight away from the neighbour at `steps`. */
static bool may_face(const MeshInput *input, const int cell[3], const int steps[3])
{
    const uint8_t traits = traits_at(input, cell);
    if (traits == 0 || traits == TRAIT_SMALL) return traits != 0;
    const BlockId block = neighbourhood_block(input, cell[0], cell[1], cell[2]);
    for (Face face = 0; face < FACE_COUNT; face++) {
        const int step = face & 1 ? -1 : 1;
        int front[3] = {cell[0], cell[1], cell[2]};
        front[face / 2] += step;
        if (step != -steps[face / 2] && traits_at(input, front) != TRAIT_OPAQUE &&
            neighbourhood_block(input, front[0], front[1], front[2]) != block)
            return true;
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

    for (int along = 0; along < (distance == 3 ? 1 : CHUNK_SIDE); along++) {
        int cell[3];
        for (int axis = 0; axis < 3; axis++)
            cell[axis] = steps[axis] == 0 ? along : steps[axis] > 0 ? CHUNK_SIDE - 1 : 0;
        if (may_face(input, cell, steps)) return true;
    }
    return false;
}
