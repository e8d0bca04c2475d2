/* mesher_state.h: what the stages of the mesher hand each other. Private to this folder.
 *
 * The mesher never looks at cells one by one. masks.kernel.c reduces them to words of one bit a cell, z along the
 * bits, at index 32x + y. faces.kernel.c finds and merges faces with whole-word logic, and visits only the bits
 * that end a quad. The few cases that do not fit, small blocks and skirts, are in mesher.c. */
#pragma once

#include "service/base/simd.h"
#include "service/voxel/mesh/neighbours.h"
#include "service/voxel/mesh/quad.h"

typedef struct Mesher Mesher;

enum {
    WORDS = CHUNK_AREA,
    /* Lets a pass read one step of x before or after an array without a test. */
    WORD_MARGIN = CHUNK_SIDE,
    /* Arrays that take in the neighbours' nearest cells: x and y from -1 to 32, with y = 0 on a cache line. */
    HALO_STRIDE = 48,
    HALO_WORDS = 34 * HALO_STRIDE + 16,
};

static inline int halo_index(int x, int y)
{
    return (x + 1) * HALO_STRIDE + 16 + y;
}

/* One side of the node: a word for each v, and u along the bits. */
typedef struct {
    /* The first three are for skirts, and are left out without them. */
    uint32_t opaque[CHUNK_SIDE];        /* the node's outermost cells */
    uint32_t same_u[CHUNK_SIDE];        /* they hold the same block as the cell before, along u */
    uint32_t same_v[CHUNK_SIDE + 1];    /* and along v */
    uint32_t beyond_opaque[CHUNK_SIDE]; /* the neighbour's cells that face them */
    uint32_t beyond_same[CHUNK_SIDE];
} Side;

struct Mesher {
    /* The centre's cells, as bytes unless `wide`: the chunk's own, or else a copy in `cell_store`. Comparisons with the
     * next cell read up to one step of x past them. */
    const BlockId *cells;
    _Alignas(64) BlockId cell_store[CHUNK_CELLS + CHUNK_AREA];
    _Alignas(64) uint32_t opaque[3][HALO_WORDS];   /* bit z tells of the cell at z - 1, z and z + 1 */
    _Alignas(64) uint64_t opaque_wide[HALO_WORDS]; /* bit z + 1 tells of the cell at z, from -1 to 32 */
    _Alignas(64) uint32_t full[WORDS];             /* opaque or see-through */
    uint32_t small[WORDS];                         /* valid if `any_small` */
    uint32_t same[3][WORDS + WORD_MARGIN];         /* as the cell before on that axis; never across the border */
    uint32_t any_face[WORDS];
    Side sides[FACE_COUNT];

    /* For one face direction at a time. */
    _Alignas(64) uint32_t faces[WORDS];
    uint32_t joins_u[WORD_MARGIN + WORDS + WORD_MARGIN], joins_v[WORD_MARGIN + WORDS];
    uint32_t starts[WORD_MARGIN + WORDS], ends[WORD_MARGIN + WORDS];
    uint32_t continues[WORDS], anchors[WORDS], transposed[WORDS];
    uint16_t anchor_cells[CHUNK_CELLS + 64];

    uint8_t occlusion[512];      /* by the 3 by 3 cells in front of a face, at bit u + 3v */
    uint8_t occlusion_by_v[512]; /* the same at bit 3u + v */
    bool wide, any_small;
    Quad *opaque_quads, *see_through_quads; /* each with room for the worst case */
    Quad *opaque_end, *see_through_end;
};

static inline BlockId mesher_block(const Mesher *mesher, uint32_t cell)
{
    return mesher->wide ? mesher->cells[cell] : ((const uint8_t *)mesher->cells)[cell];
}

typedef void MeshStage(Mesher *mesher, const MeshInput *input);
/* Fills everything down to `sides`, except `any_face`. */
KERNEL_DECLARE(MeshStage, mesh_masks);
/* Appends the quads of full-size blocks, and fills `any_face`. */
KERNEL_DECLARE(MeshStage, mesh_faces);
