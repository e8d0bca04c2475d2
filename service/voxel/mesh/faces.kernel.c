/* Binary greedy meshing, one face direction at a time, in passes over words, many at once. A slice is the 32 words of
 * one x; after the first pass, those without a face are passed over.
 *
 * Faces of one block with equal occlusion join into the longest runs along u. A run continues the one before it
 * along v if both have the same ends and each pair of their faces may join. A run that continues none is a new
 * quad, and its last face is the quad's anchor: the only bit that is ever visited on its own.
 *
 * Neighbouring faces share two corners, so their occlusion is equal exactly when neither changes in the direction
 * in which they meet. That is all that merging needs to know of it; the values are looked up once a quad.
 *
 * On x and y faces u is z, which runs along the bits of a word. On z faces each bit is a plane of its own, and u
 * is x, which runs from word to word. `face` and `occlusion` are constants in each inlined copy. */
#include "service/voxel/mesh/mesher_state.h"
#include "service/voxel/rows/rows.h"

#define FOR_EACH_SLICE(x, slices) \
    for (int64_t left = (slices), (x); left && ((x) = __builtin_ctzll((uint64_t)left), 1); left &= left - 1)
#define FOR_EACH_GROUP(y) for (int(y) = 0; (y) < CHUNK_SIDE; (y) += WORD_LANES)

INLINE int face_step(Face face)
{
    return face & 1 ? -1 : 1;
}

INLINE int v_word_stride(Face face)
{
    return face / 2 == 1 ? CHUNK_SIDE : 1;
}

/* The opaque cells in front of the faces of the words from (x,y) on, moved by (du,dv) in their plane. */
INLINE Words in_front(const Mesher *mesher, Face face, int x, int y, int du, int dv)
{
    int step = face_step(face);
    if (face / 2 == 0) return words_load(&mesher->opaque[1 + du][halo_index(x + step, y + dv)]);
    if (face / 2 == 1) return words_load(&mesher->opaque[1 + du][halo_index(x + dv, y + step)]);
    return words_load(&mesher->opaque[1 + step][halo_index(x + du, y + dv)]);
}

/* The cells that hold the same block as the one in front, which on the border is the neighbour's. */
INLINE Words same_in_front(const Mesher *mesher, Face face, int x, int y)
{
    /* 1 in the word on that border, and 0 in the others. */
    static const uint32_t y_borders[2][CHUNK_SIDE] = {{[CHUNK_SIDE - 1] = 1}, {1}};
    const uint32_t *same = &mesher->same[face / 2][x * CHUNK_SIDE + y], *beyond = mesher->sides[face].beyond_same;
    const int edge = face & 1 ? 0 : CHUNK_SIDE - 1;
    if (face / 2 == 0) return words_load(x == edge ? beyond + y : face & 1 ? same : same + CHUNK_SIDE);
    if (face / 2 == 1)
        return words_load(face & 1 ? same : same + 1) | (-words_load(&y_borders[face & 1][y]) & beyond[x]);
    return (face & 1 ? words_load(same) : words_load(same) >> 1) | (words_load(beyond + y) >> x & 1) << edge;
}

/* Returns the slices that have faces, and leaves the others as later passes need to find them. */
INLINE uint32_t find_faces(Mesher *mesher, Face face)
{
    uint32_t slices = 0;
    for (int x = 0; x < CHUNK_SIDE; x++) {
        Words any = {0};
        FOR_EACH_GROUP (y) {
            const int word = x * CHUNK_SIDE + y;
            const Words faces = words_load(&mesher->full[word]) & ~in_front(mesher, face, x, y, 0, 0) &
                                ~same_in_front(mesher, face, x, y);
            words_store(&mesher->faces[word], faces);
            words_store(&mesher->joins_v[WORD_MARGIN + word], faces);
            if (face / 2 == 2) words_store(&mesher->joins_u[WORD_MARGIN + word], faces);
            if (face / 2 == 1) words_store(&mesher->continues[word], (Words){0});
            any |= faces;
        }
        slices |= (uint32_t)words_any(any) << x;
    }
    return slices;
}

/* The two bits of a corner's occlusion. */
typedef struct {
    Words low, high;
} Corner;

INLINE Corner corner_at(const Mesher *mesher, Face face, int x, int y, int du, int dv)
{
    const Words a = in_front(mesher, face, x, y, du, 0), b = in_front(mesher, face, x, y, 0, dv);
    const Words diagonal = in_front(mesher, face, x, y, du, dv);
    return (Corner){(a & b) | (a ^ b ^ diagonal), (a & b) | ((a | b) & diagonal)};
}

INLINE Words corners_differ(Corner a, Corner b)
{
    return (a.low ^ b.low) | (a.high ^ b.high);
}

INLINE void store_runs(Mesher *mesher, int word, Words joined_to_previous, Words joined_to_next)
{
    const Words faces = words_load(&mesher->faces[word]);
    words_store(&mesher->starts[WORD_MARGIN + word], faces & ~joined_to_previous);
    words_store(&mesher->ends[WORD_MARGIN + word], faces & ~joined_to_next);
}

/* Where u runs along the bits, that settles the runs too. */
INLINE void find_joinable(Mesher *mesher, Face face, uint32_t slices, bool occlusion)
{
    FOR_EACH_SLICE (x, slices)
        FOR_EACH_GROUP (y) {
            const int word = x * CHUNK_SIDE + y;
            const Words faces = words_load(&mesher->faces[word]);
            Words joins_u = faces;
            if (occlusion) {
                const Corner c00 = corner_at(mesher, face, x, y, -1, -1), c10 = corner_at(mesher, face, x, y, 1, -1);
                const Corner c01 = corner_at(mesher, face, x, y, -1, 1), c11 = corner_at(mesher, face, x, y, 1, 1);
                joins_u &= ~(corners_differ(c00, c10) | corners_differ(c01, c11));
                words_store(&mesher->joins_v[WORD_MARGIN + word],
                            faces & ~(corners_differ(c00, c01) | corners_differ(c10, c11)));
                if (face / 2 == 2) words_store(&mesher->joins_u[WORD_MARGIN + word], joins_u);
            }
            const Words joined = words_load(&mesher->same[2][word]) & joins_u & joins_u << 1;
            if (face / 2 != 2) store_runs(mesher, word, joined, joined >> 1);
            words_store(&mesher->any_face[word], words_load(&mesher->any_face[word]) | faces);
        }
}

INLINE void find_runs_along_x(Mesher *mesher, uint32_t slices)
{
    FOR_EACH_SLICE (x, slices)
        FOR_EACH_GROUP (y) {
            const int word = x * CHUNK_SIDE + y;
            const uint32_t *joins = &mesher->joins_u[WORD_MARGIN + word], *same = &mesher->same[0][word];
            store_runs(mesher, word, words_load(same) & words_load(joins) & words_load(joins - CHUNK_SIDE),
                       words_load(same + CHUNK_SIDE) & words_load(joins) & words_load(joins + CHUNK_SIDE));
        }
}

INLINE void find_anchors(Mesher *mesher, Face face, uint32_t slices)
{
    Words unbroken[CHUNK_SIDE / WORD_LANES] = {0};
    FOR_EACH_SLICE (x, slices)
        FOR_EACH_GROUP (y) {
            const int word = x * CHUNK_SIDE + y, here = WORD_MARGIN + word, before = here - v_word_stride(face);
            const Words starts = words_load(&mesher->starts[here]), ends = words_load(&mesher->ends[here]);
            const Words matches = words_load(&mesher->same[face_v_axis(face)][word]) &
                                  words_load(&mesher->joins_v[here]) & words_load(&mesher->joins_v[before]) &
                                  ~(starts ^ words_load(&mesher->starts[before])) &
                                  ~(ends ^ words_load(&mesher->ends[before]));
            /* A run continues if it matches from start to end. Along the bits, a carry makes that journey. */
            Words *so_far = &unbroken[y / WORD_LANES];
            *so_far = matches & (face / 2 == 2 ? starts | *so_far : (matches & ~ends) + (matches & starts));
            words_store(&mesher->continues[word], ends & *so_far);
            words_store(&mesher->anchors[word], ends & ~*so_far);
        }
}

static int list_anchors(Mesher *mesher, uint32_t slices)
{
    uint16_t words[WORDS + APPEND_SLACK];
    int word_count = 0, count = 0;
    FOR_EACH_SLICE (x, slices)
        word_count +=
            append_bits(words + word_count, words_nonzero(mesher->anchors + x * CHUNK_SIDE), (uint32_t)x * CHUNK_SIDE);
    for (int i = 0; i < word_count; i++)
        count += append_bits(mesher->anchor_cells + count, mesher->anchors[words[i]], words[i] * (uint32_t)CHUNK_SIDE);
    return count;
}

INLINE uint32_t occlusion_at(const Mesher *mesher, Face face, int x, int y, uint32_t z)
{
    int step = face_step(face);
    uint32_t around = 0;
    if (face / 2 == 2) {

        for (int du = -1; du <= 1; du++)
            around |= words_three_bits(&mesher->opaque[1 + step][halo_index(x + du, y - 1)], z) << (3 + 3 * du);
        return mesher->occlusion_by_v[around];
    }
    for (int dv = -1; dv <= 1; dv++) {
        int at = face / 2 == 0 ? halo_index(x + step, y + dv) : halo_index(x + dv, y + step);
        around |= (uint32_t)(mesher->opaque_wide[at] >> z & 7) << (3 + 3 * dv);
    }
    return mesher->occlusion[around];
}

INLINE void emit_quads(Mesher *restrict mesher, const uint8_t *traits, Face face, uint32_t slices, bool occlusion)
{
    const int count = list_anchors(mesher, slices);
    const uint32_t *starts = mesher->starts + WORD_MARGIN;
    /* Sizes are found by searching consecutive words, so whichever search runs along x needs them transposed. */
    if (face / 2 != 0) words_transpose(face / 2 == 1 ? mesher->continues : starts, mesher->transposed);

    const BlockId *cells = mesher->cells;
    const bool wide = mesher->wide;
    Quad *restrict opaque = mesher->opaque_end, *restrict see_through = mesher->see_through_end;
    for (int i = 0; i < count; i++) {
        const uint32_t cell = mesher->anchor_cells[i], x = cell >> 10, y = cell >> 5 & 31, z = cell & 31;
        const uint32_t *along_x = mesher->transposed + y * CHUNK_SIDE;
        uint32_t more_u =
            face / 2 == 2 ? x - words_last_set(along_x, x, z) : (uint32_t)__builtin_clz(starts[cell >> 5] << (31 - z));
        uint32_t more_v = face / 2 == 1 ? words_streak_after(along_x, x, z)
                                        : words_streak_after(mesher->continues + x * CHUNK_SIDE, y, z);
        uint32_t least_cell = cell - (face / 2 == 2 ? more_u * CHUNK_AREA : more_u);
        BlockId block = __builtin_expect(wide, 0) ? cells[cell] : ((const uint8_t *)cells)[cell];
        Quad quad = quad_make(least_cell, more_u + 1, more_v + 1, face, block,
                              occlusion ? occlusion_at(mesher, face, (int)x, (int)y, z) : 0);
        if (__builtin_expect(traits[block] == TRAIT_OPAQUE, 1))
            *opaque++ = quad;
        else
            *see_through++ = quad;
    }
    mesher->opaque_end = opaque;
    mesher->see_through_end = see_through;
}

INLINE void mesh_all_faces(Mesher *mesher, const uint8_t *traits, bool occlusion)
{
    memset(mesher->any_face, 0, sizeof mesher->any_face);
#pragma GCC unroll 6
    for (Face face = 0; face < FACE_COUNT; face++) {
        const uint32_t slices = find_faces(mesher, face);
        if (!slices) continue;
        find_joinable(mesher, face, slices, occlusion);
        if (face / 2 == 2) find_runs_along_x(mesher, slices);
        find_anchors(mesher, face, slices);
        emit_quads(mesher, traits, face, slices, occlusion);
    }
}

void KERNEL(mesh_faces)(Mesher *mesher, const MeshInput *input)
{
    if (input->occlusion)
        mesh_all_faces(mesher, input->blocks->traits, true);
    else
        mesh_all_faces(mesher, input->blocks->traits, false);
}
