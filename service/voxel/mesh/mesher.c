#include "service/voxel/mesh/mesher.h"

#include "service/voxel/mesh/mesher_state.h"

#include <string.h>

enum { QUADS_MAX = (CHUNK_CELLS + CHUNK_AREA) * FACE_COUNT, HALF = CHUNK_SIDE / 2 };

Mesher *mesher_create(void)
{
    Mesher *mesher = memory_aligned(sizeof *mesher);
    mesher->opaque_quads = memory_alloc(QUADS_MAX * sizeof(Quad));
    mesher->see_through_quads = memory_alloc(QUADS_MAX * sizeof(Quad));
    return mesher;
}

void mesher_destroy(Mesher *mesher)
{
    if (!mesher) return;
    free(mesher->opaque_quads);
    free(mesher->see_through_quads);
    free(mesher);
}

static bool opaque_at(const Mesher *mesher, const int cell[3])
{
    int z = cell[2], outside = z >> CHUNK_SHIFT;
    return mesher->opaque[1 + outside][halo_index(cell[0], cell[1])] >> (z - outside) & 1;
}

static uint32_t occlusion_around(const Mesher *mesher, const int front[3], Face face)
{
    uint32_t around = 0;
    for (int bit = 0; bit < 9; bit++) {
        int cell[3] = {front[0], front[1], front[2]};
        cell[face_u_axis(face)] += bit % 3 - 1;
        cell[face_v_axis(face)] += bit / 3 - 1;
        around |= (uint32_t)opaque_at(mesher, cell) << bit;
    }
    uint32_t corners = 0;
    for (uint32_t corner = 0; corner < 4; corner++) {
        uint32_t u = (corner & 1) * 2, v = corner & 2;
        uint32_t a = around >> (u + 3) & 1, b = around >> (1 + 3 * v) & 1, diagonal = around >> (u + 3 * v) & 1;
        corners |= (a && b ? 3 : a + b + diagonal) << 2 * corner;
    }
    return corners;
}

/* Blocks that are only smaller than a voxel hide nothing of each other. */
static bool is_hidden_by(const BlockType *type, Face face, const BlockType *front)
{
    const bool is_alike = front == type || (type->family_hash && front->family_hash == type->family_hash);
    if (!type->hull || !front->hull) return type->cutout && front == type && block_type_reaches(type, face ^ 1);
    const bool is_opaque = front->opacity >= 1 && !front->cutout && front->matter != MATTER_GAS;
    return (is_alike || is_opaque) && hull_is_covered(type->hull, face, front->hull);
}

static const BlockType *type_at(const MeshInput *input, const int cell[3])
{
    return input->blocks->types[neighbourhood_block(input, cell[0], cell[1], cell[2])];
}

static void add_small_block(Mesher *mesher, const MeshInput *input, uint32_t cell)
{
    BlockId block = mesher_block(mesher, cell);
    const BlockType *type = input->blocks->types[block];
    Quad **end = type->opacity < 1 ? &mesher->see_through_end : &mesher->opaque_end;
    for (Face face = 0; face < FACE_COUNT; face++) {
        int front[3] = {(int)(cell >> 10), (int)(cell >> 5 & 31), (int)(cell & 31)};
        front[face / 2] += face & 1 ? -1 : 1;
        if (block_type_reaches(type, face) &&
            (opaque_at(mesher, front) || is_hidden_by(type, face, type_at(input, front))))
            continue;
        *(*end)++ = quad_make(cell, 1, 1, face, block, input->occlusion ? occlusion_around(mesher, front, face) : 0);
        mesher->any_face[cell >> 5] |= 1u << (cell & 31);
    }
}

/* Or seagrass in the shallows would leave a hole in the sea. remove_inner_water() takes it out again under water. */
static void add_water_over(Mesher *mesher, const MeshInput *input, uint32_t cell)
{
    const BlockType *type = input->blocks->types[mesher_block(mesher, cell)];
    if (!type->is_wet || type->opacity < 1) return;
    const int above[3] = {(int)(cell >> 10), (int)(cell >> 5 & 31) + 1, (int)(cell & 31)};
    const bool has_lid = type->hull ? hull_fills_side(type->hull, FACE_POS_Y) : block_type_reaches(type, FACE_POS_Y);
    if (opaque_at(mesher, above) || (has_lid && type->shape != BLOCK_SHAPE_PLANT)) return;
    *mesher->see_through_end++ = quad_make(cell, 1, 1, FACE_POS_Y, BLOCK_WATER, 0);
}

static void add_small_blocks(Mesher *mesher, const MeshInput *input)
{
    for (uint32_t word = 0; word < WORDS; word++)
        for (uint32_t bits = mesher->small[word]; bits; bits &= bits - 1) {
            const uint32_t cell = word * CHUNK_SIDE + (uint32_t)__builtin_ctz(bits);
            add_small_block(mesher, input, cell);
            add_water_over(mesher, input, cell);
        }
}

/* Gives the one-cell quads of a water quad whose fronts are not wet, and returns how many there are. */
static int list_dry_faces(const MeshInput *input, Quad quad, Quad dry[CHUNK_AREA])
{
    const Face face = quad_face(quad);
    const int u_axis = face_u_axis(face), v_axis = face_v_axis(face);
    int count = 0;
    for (int v = 0; v < quad_size(quad, v_axis); v++)
        for (int u = 0; u < quad_size(quad, u_axis); u++) {
            int at[3] = {quad_position(quad, 0), quad_position(quad, 1), quad_position(quad, 2)};
            at[u_axis] += u;
            at[v_axis] += v;
            const uint32_t cell = (uint32_t)cell_index(at[0], at[1], at[2]);
            at[face / 2] += face & 1 ? -1 : 1;
            const BlockId front = neighbourhood_block(input, at[0], at[1], at[2]);
            if (front != BLOCK_WATER && !input->blocks->types[front]->is_wet)
                dry[count++] = quad_make(cell, 1, 1, face, quad_block(quad), (uint8_t)(quad >> 48));
        }
    return count;
}

/* Water is several types, and other blocks stand in it, yet it is one body with no walls inside. */
static void remove_inner_water(Mesher *mesher, const MeshInput *input)
{
    for (Quad *quad = mesher->see_through_end; quad-- != mesher->see_through_quads;) {
        const BlockType *type = input->blocks->types[quad_block(*quad)];
        if (quad_block(*quad) != BLOCK_WATER && (type->matter != MATTER_LIQUID || !type->is_wet)) continue;
        Quad dry[CHUNK_AREA];
        const int count = list_dry_faces(input, *quad, dry);
        if (count == quad_size(*quad, 0) * quad_size(*quad, 1) * quad_size(*quad, 2)) continue;
        *quad = *--mesher->see_through_end;
        memcpy(mesher->see_through_end, dry, (size_t)count * sizeof(Quad));
        mesher->see_through_end += count;
    }
}

static Octants find_octants(const Mesher *mesher)
{
    Octants octants = {0};
    for (int column = 0; column < 4; column++) {
        const int x0 = (column >> 1) * HALF, y0 = (column & 1) * HALF;
        uint32_t faces = 0, all = UINT32_MAX;
        for (int x = x0; x < x0 + HALF; x++)
            for (int y = y0; y < y0 + HALF; y++) {
                faces |= mesher->any_face[x * CHUNK_SIDE + y] & mesher->exposed[x * CHUNK_SIDE + y];
                all &= mesher->opaque[1][halo_index(x, y)];
            }
        /* Cells that differ from one of their six neighbours. */
        for (int x = x0; x < x0 + HALF; x++)
            for (int y = y0; y < y0 + HALF; y++) {
                const int at = halo_index(x, y);
                const uint32_t *row = &mesher->opaque[1][at];
                faces |= (*row ^ row[-1]) | (*row ^ row[1]) | (*row ^ row[-HALO_STRIDE]) | (*row ^ row[HALO_STRIDE]) |
                         (*row ^ mesher->opaque[0][at]) | (*row ^ mesher->opaque[2][at]);
            }
        for (int z = 0; z < 2; z++) {
            octants.seen |= (uint8_t)(((uint16_t)(faces >> z * HALF) != 0) << (column * 2 + z));
            octants.solid |= (uint8_t)(((uint16_t)(all >> z * HALF) == UINT16_MAX) << (column * 2 + z));
        }
    }
    return octants;
}

Mesh mesher_build(Mesher *mesher, const MeshInput *input, Octants *octants)
{
    mesher->opaque_end = mesher->opaque_quads;
    mesher->see_through_end = mesher->see_through_quads;
    KERNEL_PICK(mesh_masks)(mesher, input);
    KERNEL_PICK(mesh_faces)(mesher, input);
    if (mesher->any_small) add_small_blocks(mesher, input);
    if (input->blocks->may_have_wet) remove_inner_water(mesher, input);

    Mesh mesh = {.quads = mesher->opaque_quads};
    mesh.counts[RANGE_OPAQUE] = (uint32_t)(mesher->opaque_end - mesher->opaque_quads);
    mesh.counts[RANGE_SEE_THROUGH] = (uint32_t)(mesher->see_through_end - mesher->see_through_quads);
    memcpy(mesher->opaque_end, mesher->see_through_quads, mesh.counts[RANGE_SEE_THROUGH] * sizeof(Quad));

    Quad *end = mesher->opaque_end + mesh.counts[RANGE_SEE_THROUGH];
    for (Face face = 0; input->skirts && face < FACE_COUNT; face++) {
        Quad *start = end;
        end = KERNEL_PICK(mesh_skirt)(mesher, face, start);
        mesh.counts[RANGE_FIRST_SKIRT + face] = (uint32_t)(end - start);
    }
    if (octants) *octants = find_octants(mesher);
    return mesh;
}
