/* Binary greedy meshing, one face direction at a time, in passes over words, many at once. Each pass goes
 * through a list of groups: the first through those that are exposed, and the others through those that have a face.
 *
 * Faces of one block with equal occlusion join into the longest runs along u. A run continues the one before it
 * along v if both have the same ends and each pair of their faces may join. A run that continues none is a new
 * quad, and its last face is the quad's anchor: the only bit that is ever visited on its own.
 *
 * Neighbouring faces share two corners, so their occlusion is equal exactly when neither changes in the direction
 * in which they meet. That is all that merging needs to know of it; the values are put together once a quad.
 *
 * On x and y faces u is z, which runs along the bits of a word. On z faces each bit is a plane of its own, and u
 * is x, which runs from word to word. `face` and `occlusion` are constants in each inlined copy. */
#include "service/voxel/mesh/mesher_state.h"
#include "service/voxel/rows/rows.h"

#define FOR_EACH_GROUP(word, groups)                                                                                   \
    for (ptrdiff_t place = 0, total = (groups)->count, (word); place < total && ((word) = (groups)->firsts[place], 1); \
         place++)

INLINE int face_step(Face face)
{
    return face & 1 ? -1 : 1;
}

INLINE int v_word_stride(Face face)
{
    return face / 2 == 1 ? CHUNK_SIDE : 1;
}

INLINE ptrdiff_t halo_of_word(ptrdiff_t word)
{
    return halo_index(0, 0) + word + (word >> CHUNK_SHIFT) * (HALO_STRIDE - CHUNK_SIDE);
}

/* The opaque cells in front of the faces of the group at a halo index, moved by (du,dv) in their plane. */
INLINE Words in_front(const Mesher *mesher, Face face, ptrdiff_t at, int du, int dv)
{
    int step = face_step(face);
    if (face / 2 == 0) return words_load(mesher->opaque[1 + du] + at + (step * HALO_STRIDE + dv));
    if (face / 2 == 1) return words_load(mesher->opaque[1 + du] + at + (dv * HALO_STRIDE + step));
    return words_load(mesher->opaque[1 + step] + at + (du * HALO_STRIDE + dv));
}

/* The cells that hold the same block as the one in front, which on the border is the neighbour's. */
INLINE Words same_in_front(const Mesher *mesher, Face face, ptrdiff_t x, ptrdiff_t y)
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

INLINE void find_faces(Mesher *restrict mesher, Groups groups[restrict FACE_COUNT], bool any_see_through)
{
    size_t counts[FACE_COUNT] = {0};
    FOR_EACH_GROUP (word, &mesher->exposed_groups) {
        const ptrdiff_t at = halo_of_word(word);
        Words any = {0};
#pragma GCC unroll 6
        for (Face face = 0; face < FACE_COUNT; face++) {
            Words faces = words_load(&mesher->opaque[1][at]);
            if (any_see_through)
                faces |= words_load(&mesher->see_through[word]) & ~same_in_front(mesher, face, word >> 5, word & 31);
            faces &= ~in_front(mesher, face, at, 0, 0);
            words_store(&mesher->faces[face][word], faces);
            groups[face].firsts[counts[face]] = (uint16_t)word;
            counts[face] += lanes_nonzero(faces) != 0;
            any |= faces;
        }
        words_store(&mesher->any_face[word], any);
    }
    for (Face face = 0; face < FACE_COUNT; face++) groups[face].count = (int)counts[face];
}

/* The two bits of a corner's occlusion. */
typedef struct {
    Words low, high;
} Corner;

INLINE Corner corner_at(const Mesher *mesher, Face face, ptrdiff_t at, int du, int dv)
{
    const Words a = in_front(mesher, face, at, du, 0), b = in_front(mesher, face, at, 0, dv);
    const Words diagonal = in_front(mesher, face, at, du, dv);
    return (Corner){(a & b) | (a ^ b ^ diagonal), (a & b) | ((a | b) & diagonal)};
}

INLINE Words corners_differ(Corner a, Corner b)
{
    return (a.low ^ b.low) | (a.high ^ b.high);
}

INLINE void store_runs(Mesher *mesher, Face face, ptrdiff_t word, Words joined_to_previous, Words joined_to_next)
{
    const Words faces = words_load(&mesher->faces[face][word]);
    words_store(&mesher->starts[WORD_MARGIN + word], faces & ~joined_to_previous);
    words_store(&mesher->ends[WORD_MARGIN + word], faces & ~joined_to_next);
}

/* Where u runs along the bits, that settles the runs too. */
INLINE void find_joinable(Mesher *restrict mesher, Face face, const Groups *groups, bool occlusion)
{
    FOR_EACH_GROUP (word, groups) {
        const ptrdiff_t at = halo_of_word(word);
        const Words faces = words_load(&mesher->faces[face][word]);
        Words joins_u = faces, joins_v = faces;
        if (occlusion) {
            const Corner c00 = corner_at(mesher, face, at, -1, -1), c10 = corner_at(mesher, face, at, 1, -1);
            const Corner c01 = corner_at(mesher, face, at, -1, 1), c11 = corner_at(mesher, face, at, 1, 1);
            planes_store(&mesher->corners[word],
                         (Words[]){c00.low, c00.high, c10.low, c10.high, c01.low, c01.high, c11.low, c11.high});
            joins_u &= ~(corners_differ(c00, c10) | corners_differ(c01, c11));
            joins_v &= ~(corners_differ(c00, c01) | corners_differ(c10, c11));
        }
        words_store(&mesher->joins_v[WORD_MARGIN + word], joins_v);
        if (face / 2 == 2) words_store(&mesher->joins_u[WORD_MARGIN + word], joins_u);
        const Words joined = words_load(&mesher->same[2][word]) & joins_u & joins_u << 1;
        if (face / 2 != 2) store_runs(mesher, face, word, joined, joined >> 1);
    }
}

INLINE void find_runs_along_x(Mesher *restrict mesher, Face face, const Groups *groups)
{
    FOR_EACH_GROUP (word, groups) {
        const uint32_t *joins = &mesher->joins_u[WORD_MARGIN + word], *same = &mesher->same[0][word];
        store_runs(mesher, face, word, words_load(same) & words_load(joins) & words_load(joins - CHUNK_SIDE),
                   words_load(same + CHUNK_SIDE) & words_load(joins) & words_load(joins + CHUNK_SIDE));
    }
}

/* Returns how many there are. */
INLINE size_t find_anchors(Mesher *restrict mesher, Face face, const Groups *groups)
{
    Words unbroken[CHUNK_SIDE / WORD_LANES] = {0};
    uint64_t list[WORDS + APPEND_SLACK];
    size_t listed = 0;
    FOR_EACH_GROUP (word, groups) {
        const ptrdiff_t here = WORD_MARGIN + word, before = here - v_word_stride(face);
        const Words starts = words_load(&mesher->starts[here]), ends = words_load(&mesher->ends[here]);
        const Words matches = words_load(&mesher->same[face_v_axis(face)][word]) & words_load(&mesher->joins_v[here]) &
                              words_load(&mesher->joins_v[before]) & ~(starts ^ words_load(&mesher->starts[before])) &
                              ~(ends ^ words_load(&mesher->ends[before]));
        /* A run continues if it matches from start to end. Along the bits, a carry makes that journey. */
        Words *along_x = &unbroken[(word & 31) / WORD_LANES];
        const Words so_far = matches & (face / 2 == 2 ? starts | *along_x : (matches & ~ends) + (matches & starts));
        if (face / 2 == 2) *along_x = so_far;
        words_store(&mesher->continues[word], ends & so_far);
        listed += append_words(list + listed, ends & ~so_far, (uint32_t)word);
    }
    size_t count = 0;
    for (size_t i = 0; i < listed; i++) {
        mesher->anchors[count] = list[i];
        count += (size_t)__builtin_popcount((uint32_t)list[i]);
    }
    return count;
}

/* How many of the words at `first` and every `stride` from there, in a row, have a bit that equals `wanted`. Streaks
 * are short, and a wrong guess at where one ends costs more than reading `ahead` words to no purpose. */
INLINE uint32_t streak(const uint32_t *first, int stride, uint32_t bit, bool wanted, int ahead)
{
    const uint32_t flip = wanted ? 0 : UINT32_MAX;
    uint32_t going = 1, length = 0;
    for (int i = 0; i < ahead; i++, first += stride) length += going &= (*first ^ flip) >> bit;
    for (; __builtin_expect(going & (*first ^ flip) >> bit, 0); first += stride) length++;
    return length;
}

/* As quad_make(), from the anchor, and in three stores, which cost less than joining the parts. */
INLINE void store_quad(Quad *quad, Face face, uint32_t anchor, uint32_t more_u, uint32_t more_v, BlockId block,
                       uint32_t occlusion)
{
    const uint32_t u_step = (uint32_t)quad_make(0, 2, 1, 0, 0, 0) - cell_strides[face_u_axis(face)];
    const uint32_t place = anchor + more_u * u_step + (uint32_t)quad_make(0, 1, more_v + 1, face, 0, 0);
    memcpy(quad, &place, sizeof place);
    memcpy((uint8_t *)quad + 4, &block, sizeof block);
    memcpy((uint8_t *)quad + 6, &(uint16_t){(uint16_t)occlusion}, sizeof(uint16_t));
}

/* `is_plain` promises cells of one byte, and none that are see-through. */
INLINE void emit_quads(Mesher *restrict mesher, Face face, size_t count, bool occlusion, bool is_plain)
{
    const uint32_t *starts = mesher->starts + WORD_MARGIN;
    const uint8_t *narrow_cells = (const uint8_t *)mesher->cells;
    const int v_stride = v_word_stride(face);
    Quad *opaque = mesher->opaque_end, *see_through = mesher->see_through_end;
    uint64_t left = 0;
    for (uint64_t *next = mesher->anchors; next != mesher->anchors + count; *next++ = 0) {
        /* Most words have an anchor or two, so a branch for the next word would often be guessed wrong. */
        left = GREATER(left & (left - 1), *next);
        const size_t word = left >> 32;
        const uint32_t z = (uint32_t)__builtin_ctzll(left), cell = (uint32_t)word * CHUNK_SIDE + z;
        const uint32_t more_u = face / 2 == 2 ? streak(starts + word, -CHUNK_SIDE, z, false, occlusion ? 1 : 3)
                                              : (uint32_t)__builtin_clz(starts[word] << (~z & 31));
        const uint32_t more_v = streak(mesher->continues + word + v_stride, v_stride, z, true, occlusion ? 0 : 2);
        Quad *quad = is_plain || !(mesher->see_through[word] >> z & 1) ? opaque++ : see_through++;
        store_quad(quad, face, cell, more_u, more_v, is_plain ? narrow_cells[cell] : mesher_block(mesher, cell),
                   occlusion ? planes_byte(mesher->corners[word], z) : 0);
    }
    mesher->opaque_end = opaque;
    mesher->see_through_end = see_through;
}

INLINE void clear_direction(Mesher *restrict mesher, Face face, const Groups *groups)
{
    FOR_EACH_GROUP (word, groups) {
        if (face / 2 == 2) words_store(&mesher->joins_u[WORD_MARGIN + word], (Words){0});
        words_store(&mesher->joins_v[WORD_MARGIN + word], (Words){0});
        words_store(&mesher->continues[word], (Words){0});
    }
}

INLINE void mesh_all_faces(Mesher *mesher, const Groups *groups, bool occlusion)
{
#pragma GCC unroll 6
    for (Face face = 0; face < FACE_COUNT; face++) {
        find_joinable(mesher, face, &groups[face], occlusion);
        if (face / 2 == 2) find_runs_along_x(mesher, face, &groups[face]);
        const size_t count = find_anchors(mesher, face, &groups[face]);
        if (mesher->wide || mesher->any_see_through)
            emit_quads(mesher, face, count, occlusion, false);
        else
            emit_quads(mesher, face, count, occlusion, true);
        clear_direction(mesher, face, &groups[face]);
    }
}

void KERNEL(mesh_faces)(Mesher *mesher, const MeshInput *input)
{
    Groups groups[FACE_COUNT];
    if (mesher->any_see_through)
        find_faces(mesher, groups, true);
    else
        find_faces(mesher, groups, false);
    if (input->occlusion)
        mesh_all_faces(mesher, groups, true);
    else
        mesh_all_faces(mesher, groups, false);
}
