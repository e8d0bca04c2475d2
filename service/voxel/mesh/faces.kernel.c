/* Binary greedy meshing, one face direction at a time, in passes over all 1,024 words that the compiler vectorises.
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

#define FOR_EACH_WORD(x, y)                  \
    for (int x = 0; (x) < CHUNK_SIDE; (x)++) \
        for (int y = 0; (y) < CHUNK_SIDE; (y)++)

INLINE int face_step(Face face)
{
    return face & 1 ? -1 : 1;
}

INLINE int v_word_stride(Face face)
{
    return face / 2 == 1 ? CHUNK_SIDE : 1;
}

/* The opaque cells in front of the faces of word (x,y), moved by (du,dv) in their plane. */
INLINE uint32_t in_front(const Mesher *mesher, Face face, int x, int y, int du, int dv)
{
    int step = face_step(face);
    if (face / 2 == 0) return mesher->opaque[1 + du][halo_index(x + step, y + dv)];
    if (face / 2 == 1) return mesher->opaque[1 + du][halo_index(x + dv, y + step)];
    return mesher->opaque[1 + step][halo_index(x + du, y + dv)];
}

INLINE uint32_t same_in_front(const Mesher *mesher, Face face, int word)
{
    const uint32_t *same = mesher->same[face / 2];
    if (face & 1) return same[word];
    return face == FACE_POS_Z ? same[word] >> 1 : same[word + (face == FACE_POS_X ? CHUNK_SIDE : 1)];
}

INLINE void find_faces(Mesher *restrict mesher, Face face)
{
    const uint32_t *beyond_same = mesher->sides[face].beyond_same;
    const int edge = face & 1 ? 0 : CHUNK_SIDE - 1;
    FOR_EACH_WORD (x, y) {
        int word = x * CHUNK_SIDE + y;
        uint32_t hidden = in_front(mesher, face, x, y, 0, 0) | same_in_front(mesher, face, word);
        if (face / 2 == 2) hidden |= (beyond_same[y] >> x & 1) << edge;
        mesher->faces[word] = mesher->full[word] & ~hidden;
    }
    if (face / 2 == 2) return;
    for (int v = 0; v < CHUNK_SIDE; v++)
        mesher->faces[face / 2 == 0 ? edge * CHUNK_SIDE + v : v * CHUNK_SIDE + edge] &= ~beyond_same[v];
}

/* The two bits of a corner's occlusion, for 32 faces. */
typedef struct {
    uint32_t low, high;
} Corner;

INLINE Corner corner_at(const Mesher *mesher, Face face, int x, int y, int du, int dv)
{
    uint32_t a = in_front(mesher, face, x, y, du, 0), b = in_front(mesher, face, x, y, 0, dv);
    uint32_t diagonal = in_front(mesher, face, x, y, du, dv);
    return (Corner){(a & b) | (a ^ b ^ diagonal), (a & b) | ((a | b) & diagonal)};
}

INLINE uint32_t corners_differ(Corner a, Corner b)
{
    return (a.low ^ b.low) | (a.high ^ b.high);
}

INLINE void find_joinable(Mesher *restrict mesher, Face face, bool occlusion)
{
    FOR_EACH_WORD (x, y) {
        int word = x * CHUNK_SIDE + y;
        uint32_t faces = mesher->faces[word], changes_u = 0, changes_v = 0;
        if (occlusion) {
            Corner c00 = corner_at(mesher, face, x, y, -1, -1), c10 = corner_at(mesher, face, x, y, 1, -1);
            Corner c01 = corner_at(mesher, face, x, y, -1, 1), c11 = corner_at(mesher, face, x, y, 1, 1);
            changes_u = corners_differ(c00, c10) | corners_differ(c01, c11);
            changes_v = corners_differ(c00, c01) | corners_differ(c10, c11);
        }
        mesher->joins_u[WORD_MARGIN + word] = faces & ~changes_u;
        mesher->joins_v[WORD_MARGIN + word] = faces & ~changes_v;
        mesher->any_face[word] = face == 0 ? faces : mesher->any_face[word] | faces;
    }
}

INLINE void find_runs(Mesher *restrict mesher, Face face)
{
    const uint32_t *same_u = mesher->same[face_u_axis(face)];
    for (int word = 0; word < WORDS; word++) {
        const uint32_t *joins = &mesher->joins_u[WORD_MARGIN + word];
        uint32_t to_previous = same_u[word] & *joins & (face / 2 == 2 ? joins[-CHUNK_SIDE] : *joins << 1);
        uint32_t to_next = face / 2 == 2 ? same_u[word + CHUNK_SIDE] & *joins & joins[CHUNK_SIDE] : to_previous >> 1;
        mesher->starts[WORD_MARGIN + word] = mesher->faces[word] & ~to_previous;
        mesher->ends[WORD_MARGIN + word] = mesher->faces[word] & ~to_next;
    }
}

INLINE void find_anchors(Mesher *restrict mesher, Face face)
{
    const uint32_t *same_v = mesher->same[face_v_axis(face)];
    uint32_t unbroken[CHUNK_SIDE] = {0};
    FOR_EACH_WORD (x, y) {
        int word = x * CHUNK_SIDE + y, here = WORD_MARGIN + word, before = here - v_word_stride(face);
        uint32_t starts = mesher->starts[here], ends = mesher->ends[here];
        uint32_t matches = same_v[word] & mesher->joins_v[here] & mesher->joins_v[before] &
                           ~(starts ^ mesher->starts[before]) & ~(ends ^ mesher->ends[before]);
        /* A run continues if it matches from start to end. Along the bits, a carry makes that journey. */
        if (face / 2 == 2)
            unbroken[y] = matches & (starts | unbroken[y]);
        else
            unbroken[y] = matches & ((matches & ~ends) + (matches & starts));
        mesher->continues[word] = ends & unbroken[y];
        mesher->anchors[word] = ends & ~unbroken[y];
    }
}

static int list_anchors(Mesher *mesher)
{
    uint16_t words[WORDS + APPEND_SLACK];
    int word_count = 0, count = 0;
    for (uint32_t first = 0; first < WORDS; first += CHUNK_SIDE)
        word_count += append_bits(words + word_count, words_nonzero(mesher->anchors + first), first);
    for (int i = 0; i < word_count; i++)
        count += append_bits(mesher->anchor_cells + count, mesher->anchors[words[i]], words[i] * (uint32_t)CHUNK_SIDE);
    return count;
}

INLINE uint32_t occlusion_at(const Mesher *mesher, Face face, int x, int y, uint32_t z)
{
    int step = face_step(face);
    uint32_t around = 0;
    if (face / 2 == 2) {
        /* Here the words give three cells along v, so the pattern is mirrored, and so are the corners it gives. */
        for (int du = -1; du <= 1; du++)
            around |= words_three_bits(&mesher->opaque[1 + step][halo_index(x + du, y - 1)], z) << (3 + 3 * du);
        uint32_t mirrored = mesher->occlusion[around];
        return (mirrored & 0xc3) | (mirrored >> 2 & 0x0c) | (mirrored << 2 & 0x30);
    }
    for (int dv = -1; dv <= 1; dv++) {
        int at = face / 2 == 0 ? halo_index(x + step, y + dv) : halo_index(x + dv, y + step);
        around |= (uint32_t)(mesher->opaque_wide[at] >> z & 7) << (3 + 3 * dv);
    }
    return mesher->occlusion[around];
}

INLINE void emit_quads(Mesher *restrict mesher, const uint8_t *traits, Face face, bool occlusion)
{
    const int count = list_anchors(mesher);
    if (count == 0) return;
    const uint32_t *starts = mesher->starts + WORD_MARGIN;
    /* Sizes are found by searching consecutive words, so whichever search runs along x needs them transposed. */
    if (face / 2 != 0) words_transpose(face / 2 == 1 ? mesher->continues : starts, mesher->transposed);

    Quad *restrict opaque = mesher->opaque_end, *restrict see_through = mesher->see_through_end;
    for (int i = 0; i < count; i++) {
        const uint32_t cell = mesher->anchor_cells[i], x = cell >> 10, y = cell >> 5 & 31, z = cell & 31;
        const uint32_t *along_x = mesher->transposed + y * CHUNK_SIDE;
        uint32_t more_u =
            face / 2 == 2 ? x - words_last_set(along_x, x, z) : (uint32_t)__builtin_clz(starts[cell >> 5] << (31 - z));
        uint32_t more_v = face / 2 == 1 ? words_streak_after(along_x, x, z)
                                        : words_streak_after(mesher->continues + x * CHUNK_SIDE, y, z);
        uint32_t least_cell = cell - (face / 2 == 2 ? more_u * CHUNK_AREA : more_u);
        BlockId block = mesher_block(mesher, cell);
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
#pragma GCC unroll 6
    for (Face face = 0; face < FACE_COUNT; face++) {
        find_faces(mesher, face);
        find_joinable(mesher, face, occlusion);
        find_runs(mesher, face);
        find_anchors(mesher, face);
        emit_quads(mesher, traits, face, occlusion);
    }
}

void KERNEL(mesh_faces)(Mesher *mesher, const MeshInput *input)
{
    if (input->occlusion)
        mesh_all_faces(mesher, input->blocks->traits, true);
    else
        mesh_all_faces(mesher, input->blocks->traits, false);
}
