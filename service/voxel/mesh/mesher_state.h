/* mesher_state.h: what the stages of the mesher hand each other. Private to this folder.
 *
 * The mesher never looks at cells one by one. masks.kernel.c reduces them to words of one bit a cell, z along the
 * bits, at index 32x + y. faces.kernel.c finds and merges faces with whole-word logic, and visits only the bits
 * that end a quad. Both work on a group of words at once, as many as the instruction set holds, and most of their work
 * is only for the groups that are exposed. Skirts are in skirts.kernel.c, and small blocks and water in mesher.c. */
#pragma once

#include "service/base/simd.h"
#include "service/voxel/mesh/neighbours.h"
#include "service/voxel/mesh/quad.h"

typedef struct Mesher Mesher;

enum {
    WORDS = CHUNK_AREA,
    /* Lets a pass read a few steps of x before or after an array without a test. */
    WORD_MARGIN = 4 * CHUNK_SIDE,
    /* Arrays that take in the neighbours' nearest cells: x and y from -1 to 32, with y = 0 on a cache line. */
    HALO_STRIDE = 48,
    HALO_WORDS = 34 * HALO_STRIDE + 16,
};

static inline int halo_index(int x, int y)
{
    return (x + 1) * HALO_STRIDE + 16 + y;
}

/* Each by its first word, in order. */
typedef struct {
    int count;
    uint16_t firsts[WORDS + 1];
} Groups;

/* One side of the node: a word for each v, and u along the bits. */
typedef struct {
    /* The first three are for skirts, and are left out without them. */
    uint32_t opaque[CHUNK_SIDE];        /* the node's outermost cells */
    uint32_t same_u[CHUNK_SIDE];        /* they hold the same block as the cell before, along u */
    uint32_t same_v[CHUNK_SIDE + 1];    /* and along v */
    uint32_t beyond_opaque[CHUNK_SIDE]; /* the neighbour's cells that face them */
    uint32_t beyond_same[CHUNK_SIDE];   /* valid if `any_see_through` */
} Side;

struct Mesher {
    /* The centre's cells, as bytes unless `wide`: the chunk's own, or else a copy in `cell_store`. Comparisons with the
     * next cell read up to one step of x past them. */
    const BlockId *cells;
    _Alignas(64) BlockId cell_store[CHUNK_CELLS + CHUNK_AREA];
    /* Of the diagonal neighbours, it holds only the cells that touch an exposed one. */
    _Alignas(64) uint32_t opaque[3][HALO_WORDS]; /* bit z tells of the cell at z - 1, z and z + 1 */
    _Alignas(64) uint32_t see_through[WORDS], small[WORDS];
    uint32_t exposed[WORDS]; /* see-through, small, or opaque beside a cell that is not */
    /* As the cell before on that axis; never across the border. Valid where both are exposed, and everywhere that
     * either is if `any_see_through`. */
    uint32_t same[3][WORDS + CHUNK_SIDE];
    uint32_t any_face[WORDS]; /* valid where `exposed` is set */
    Side sides[FACE_COUNT];
    Groups exposed_groups;

    _Alignas(64) uint32_t faces[FACE_COUNT][WORDS]; /* valid in the exposed groups */
    /* For one face direction at a time, and valid only in the groups that have such faces. The last line is zero
     * everywhere else. */
    uint32_t starts[WORD_MARGIN + WORDS], ends[WORD_MARGIN + WORDS];
    uint32_t corners[WORDS][8]; /* each bit of the faces' occlusion */
    uint32_t joins_u[WORD_MARGIN + WORDS + WORD_MARGIN], joins_v[WORD_MARGIN + WORDS], continues[WORDS + WORD_MARGIN];

    /* By quad: for the first of each word, the word's index and below it its anchors; else 0, as all is between uses.
     */
    uint64_t anchors[CHUNK_CELLS + 1];

    bool wide, any_see_through, any_small;
    Quad *opaque_quads, *see_through_quads; /* each with room for the worst case */
    Quad *opaque_end, *see_through_end;
};

static inline BlockId mesher_block(const Mesher *mesher, uint32_t cell)
{
    return mesher->wide ? mesher->cells[cell] : ((const uint8_t *)mesher->cells)[cell];
}

typedef void MeshStage(Mesher *mesher, const MeshInput *input);
/* Fills everything down to `exposed_groups`, except `any_face`. */
KERNEL_DECLARE(MeshStage, mesh_masks);
/* Appends the quads of full-size blocks, and fills `any_face`. */
KERNEL_DECLARE(MeshStage, mesh_faces);

/* Writes the skirt of one side from `quads` on, and returns its end. */
typedef Quad *SkirtMaker(const Mesher *mesher, Face face, Quad *quads);
KERNEL_DECLARE(SkirtMaker, mesh_skirt);
