/* Reduces a neighbourhood's cells to bit masks, two rows at a time. Where some block id needs 16 bits, the same
 * code runs on wide cells with plain loops; `wide` is a constant in each of the two copies. */
#include "service/voxel/mesh/mesher_state.h"
#include "service/voxel/rows/rows.h"

#include <assert.h>

enum { PAIR = 2 * CHUNK_SIDE, LINE_BYTES = 64, PAGE_BYTES = 4096, READ_AHEAD = 2 * CHUNK_AREA };

typedef struct {
    ByteSet bytes;
    const uint8_t *traits;
    uint8_t wanted;
} BlockSet;

/* A plane of cells, bytes unless wide, and a margin that comparisons with the next cell may read. */
typedef struct {
    _Alignas(64) BlockId cells[CHUNK_AREA + CHUNK_SIDE];
} Plane;

INLINE BlockSet block_set(const BlockTable *blocks, uint8_t wanted)
{
    return (BlockSet){byte_set(blocks->traits, (int)LESSER(blocks->count, 256u), wanted), blocks->traits, wanted};
}

INLINE uint64_t pair_in(const BlockId *cells, ptrdiff_t at, const BlockSet *set, bool wide)
{
    if (!wide) return bytes_in((const uint8_t *)cells + at, &set->bytes);
    uint64_t bits = 0;
    for (int i = 0; i < PAIR; i++) bits |= (uint64_t)((set->traits[cells[at + i]] & set->wanted) != 0) << i;
    return bits;
}

INLINE uint64_t pair_equal(const BlockId *a, ptrdiff_t a_at, const BlockId *b, ptrdiff_t b_at, bool wide)
{
    if (!wide) return bytes_equal((const uint8_t *)a + a_at, (const uint8_t *)b + b_at);
    static const uint8_t zeros[PAIR];
    uint8_t differs[PAIR];
    for (int i = 0; i < PAIR; i++) differs[i] = a[a_at + i] != b[b_at + i];
    return bytes_equal(differs, zeros);
}

/* Each cell against the one before it in its row. */
INLINE uint64_t pair_same_along(const BlockId *cells, ptrdiff_t at, bool wide)
{
    return pair_equal(cells, at, cells, at + 1, wide) << 1 & ~(UINT64_C(1) << CHUNK_SIDE);
}

INLINE void store_pair(uint32_t *words, uint64_t bits)
{
    memcpy(words, &bits, sizeof bits);
}

INLINE const BlockId *centre_cells(Mesher *mesher, const Chunk *centre, bool wide)
{
    if (!wide && centre->layout == CHUNK_NARROW) return chunk_wide_cells(centre);
    if (wide)
        chunk_read(centre, 0, CHUNK_CELLS, mesher->cell_store);
    else
        memset(mesher->cell_store, centre->uniform, CHUNK_CELLS);
    return mesher->cell_store;
}

INLINE const Chunk *face_neighbour(const MeshInput *input, Face face)
{
    static const int steps[FACE_COUNT] = {9, -9, 3, -3, 1, -1};
    return input->chunks[NEIGHBOURHOOD_CENTRE + steps[face]];
}

/* Neighbours are mostly far from the processor's caches. What is needed of them arrives while the centre is read, a
 * little with each slice: asking for all at once would only wait. */
INLINE void prefetch_neighbours(const MeshInput *input, int row)
{
#pragma GCC unroll 6
    for (Face face = 0; face < FACE_COUNT; face++) {
        const Chunk *chunk = face_neighbour(input, face);
        if (chunk->layout == CHUNK_NARROW) __builtin_prefetch(chunk_layer(chunk, face ^ 1) + row * CHUNK_SIDE, 0, 2);
    }
}

/* Most slices hold only air and opaque blocks, and need no second look. */
INLINE void mask_centre(Mesher *restrict mesher, const MeshInput *input, const BlockSet *opaque, bool wide)
{
    const BlockId *cells = mesher->cells;
    uint32_t other_slices = wide ? UINT32_MAX : 0;
    for (int x = 0; x < CHUNK_SIDE && !wide; x++) {
        const uint8_t *slice = (const uint8_t *)cells + x * CHUNK_AREA;
        /* The processor's own prefetching stops at each page. */
        const uint8_t *ahead = slice + LESSER(READ_AHEAD, CHUNK_CELLS - x * CHUNK_AREA);
        uint32_t *words = &mesher->opaque[1][halo_index(x, 0)];
        if (x % 2 == 0) prefetch_neighbours(input, x);
        Words rest = {0};
#pragma GCC unroll 4
        for (int y = 0; y < CHUNK_SIDE; y += 2) {
            __builtin_prefetch(ahead + y * CHUNK_SIDE);
            store_pair(words + y, bytes_sift(slice + y * CHUNK_SIDE, &opaque->bytes, &rest));
        }
        other_slices |= (uint32_t)(lanes_nonzero(rest) != 0) << x;
    }

    if (mesher->any_see_through) memset(mesher->see_through, 0, sizeof mesher->see_through);
    if (mesher->any_small) memset(mesher->small, 0, sizeof mesher->small);
    mesher->any_see_through = mesher->any_small = false;
    if (!other_slices) return;
    const BlockSet see_through = block_set(input->blocks, TRAIT_SEE_THROUGH),
                   small = block_set(input->blocks, TRAIT_SMALL);
    uint64_t any_see_through = 0, any_small = 0;
    for (; other_slices; other_slices &= other_slices - 1)
        for (int y = 0; y < CHUNK_SIDE; y += 2) {
            const int x = __builtin_ctz(other_slices), word = x * CHUNK_SIDE + y;
            store_pair(&mesher->opaque[1][halo_index(x, y)], pair_in(cells, word * CHUNK_SIDE, opaque, wide));
            const uint64_t see_through_bits = pair_in(cells, word * CHUNK_SIDE, &see_through, wide);
            const uint64_t small_bits = pair_in(cells, word * CHUNK_SIDE, &small, wide);
            store_pair(&mesher->see_through[word], see_through_bits);
            store_pair(&mesher->small[word], small_bits);
            any_see_through |= see_through_bits;
            any_small |= small_bits;
        }
    mesher->any_see_through = any_see_through != 0;
    mesher->any_small = any_small != 0;
}

INLINE void mask_same(Mesher *restrict mesher, bool wide)
{
    const BlockId *cells = mesher->cells;
    if (mesher->any_see_through) memset(mesher->same, 0, sizeof mesher->same);
    for (int i = 0, count = mesher->exposed_groups.count; i < count; i++)
        for (ptrdiff_t lane = 0, first = mesher->exposed_groups.firsts[i] & ~1; lane < WORD_LANES; lane += 2) {
            const ptrdiff_t word = first + lane, at = word * CHUNK_SIDE;
            const uint64_t same_x = pair_equal(cells, at, cells, at + CHUNK_AREA, wide);
            const uint64_t same_y = pair_equal(cells, at, cells, at + CHUNK_SIDE, wide);
            const uint64_t same_z = pair_same_along(cells, at, wide);
            store_pair(&mesher->same[0][word + CHUNK_SIDE], same_x);
            store_pair(&mesher->same[1][word + 1], same_y);
            store_pair(&mesher->same[2][word], same_z);
        }
    memset(mesher->same[0] + WORDS, 0, CHUNK_SIDE * sizeof(uint32_t));
    for (int x = 1; x <= CHUNK_SIDE; x++) mesher->same[1][x * CHUNK_SIDE] = 0;
}

/* As chunk_layer(), for any chunk. It may be copied into `plane`. */
INLINE const BlockId *cut_plane(Plane *plane, const Chunk *chunk, Face face, bool wide)
{
    if (!wide && chunk->layout == CHUNK_NARROW) return (const void *)chunk_layer(chunk, face);
    if (!wide) return memset(plane, chunk->uniform, sizeof *plane / sizeof(BlockId));
    const int u_stride = cell_strides[face_u_axis(face)], v_stride = cell_strides[face_v_axis(face)];
    const int first = face & 1 ? 0 : (CHUNK_SIDE - 1) * cell_strides[face / 2];
    for (int i = 0; i < CHUNK_AREA; i++)
        plane->cells[i] = chunk_get(chunk, first + (i >> 5) * v_stride + (i & 31) * u_stride);
    memset(plane->cells + CHUNK_AREA, 0, CHUNK_SIDE * sizeof(BlockId));
    return plane->cells;
}

INLINE void mask_side(Mesher *mesher, const MeshInput *input, Face face, const BlockSet *opaque, bool wide)
{
    const Chunk *neighbour = face_neighbour(input, face);
    const bool is_uniform = neighbour->layout == CHUNK_UNIFORM;
    Plane own_plane, beyond_plane;
    const BlockId *beyond = NULL;
    if (!is_uniform || mesher->any_see_through) beyond = cut_plane(&beyond_plane, neighbour, face ^ 1, wide);
    Side *side = &mesher->sides[face];
    if (is_uniform)
        memset(side->beyond_opaque, -(opaque->traits[neighbour->uniform] & TRAIT_OPAQUE), sizeof side->beyond_opaque);
    for (int v = 0; v < CHUNK_SIDE && !is_uniform; v += 2)
        store_pair(&side->beyond_opaque[v], pair_in(beyond, v * CHUNK_SIDE, opaque, wide));
    if (!input->skirts && !mesher->any_see_through) return;

    const BlockId *own = cut_plane(&own_plane, input->chunks[NEIGHBOURHOOD_CENTRE], face, wide);
    for (int v = 0; v < CHUNK_SIDE; v += 2) {
        const int at = v * CHUNK_SIDE;
        if (beyond) store_pair(&side->beyond_same[v], pair_equal(own, at, beyond, at, wide));
        if (!input->skirts) continue;
        store_pair(&side->opaque[v], pair_in(own, at, opaque, wide));
        store_pair(&side->same_u[v], pair_same_along(own, at, wide));
        store_pair(&side->same_v[v + 1], pair_equal(own, at, own, at + CHUNK_SIDE, wide));
    }
}

/* Puts the six face neighbours round the centre's opaque cells, which shows what is exposed. */
static void find_exposed(Mesher *restrict mesher)
{
    uint32_t *opaque = mesher->opaque[1];
    for (int v = 0; v < CHUNK_SIDE; v++) {
        opaque[halo_index(CHUNK_SIDE, v)] = mesher->sides[FACE_POS_X].beyond_opaque[v];
        opaque[halo_index(-1, v)] = mesher->sides[FACE_NEG_X].beyond_opaque[v];
        opaque[halo_index(v, CHUNK_SIDE)] = mesher->sides[FACE_POS_Y].beyond_opaque[v];
        opaque[halo_index(v, -1)] = mesher->sides[FACE_NEG_Y].beyond_opaque[v];
    }
    const uint32_t *before = mesher->sides[FACE_NEG_Z].beyond_opaque, *after = mesher->sides[FACE_POS_Z].beyond_opaque;
    int count = 0;
    for (int x = 0; x < CHUNK_SIDE; x++)
        for (int y = 0; y < CHUNK_SIDE; y += WORD_LANES) {
            const int at = halo_index(x, y), word = x * CHUNK_SIDE + y;
            const Words row = words_load(opaque + at);
            const Words back = row << 1 | (words_load(before + y) >> x & 1);
            const Words ahead = row >> 1 | words_load(after + y) >> x << 31;
            const Words buried = back & ahead & words_load(opaque + at - 1) & words_load(opaque + at + 1) &
                                 words_load(opaque + at - HALO_STRIDE) & words_load(opaque + at + HALO_STRIDE);
            const Words exposed =
                (row & ~buried) | words_load(&mesher->see_through[word]) | words_load(&mesher->small[word]);
            words_store(&mesher->opaque[0][at], back);
            words_store(&mesher->opaque[2][at], ahead);
            words_store(&mesher->exposed[word], exposed);
        }
    for (int x = 0; x < CHUNK_SIDE; x++) {
        const uint32_t rows = words_nonzero(&mesher->exposed[x * CHUNK_SIDE]);
        for (int y = 0; y < CHUNK_SIDE; y += WORD_LANES) {
            mesher->exposed_groups.firsts[count] = (uint16_t)(x * CHUNK_SIDE + y);
            count += (rows >> y & ((1u << WORD_LANES) - 1)) != 0;
        }
    }
    mesher->exposed_groups.count = count;
}

/* The opaque cells of a neighbour's edge that runs along `axis` from a cell just outside the node. Each may be far from
 * the processor's caches, so only those are read that touch the `exposed` ones of the node's own edge. */
static uint32_t mask_edge(const MeshInput *input, uint32_t exposed, int axis, int x, int y, int z)
{
    if (!exposed) return 0;
    const Chunk *chunk = input->chunks[neighbourhood_index(x >> CHUNK_SHIFT, y >> CHUNK_SHIFT, z >> CHUNK_SHIFT)];
    const int first = cell_index(x & 31, y & 31, z & 31);
    uint32_t bits = 0;
    for (uint32_t left = exposed | exposed << 1 | exposed >> 1; left; left &= left - 1) {
        const int i = __builtin_ctz(left);
        bits |= (uint32_t)(input->blocks->traits[chunk_get(chunk, first + i * cell_strides[axis])] & TRAIT_OPAQUE) << i;
    }
    return bits;
}

INLINE uint32_t mask_corner(const MeshInput *input, bool is_exposed, int x, int y, int z)
{
    return is_exposed ? input->blocks->traits[neighbourhood_block(input, x, y, z)] & TRAIT_OPAQUE : 0;
}

INLINE void set_row_ends(Mesher *mesher, int x, int y, uint32_t before, uint32_t after)
{
    const int at = halo_index(x, y);
    mesher->opaque[0][at] = mesher->opaque[1][at] << 1 | (before & 1);
    mesher->opaque[2][at] = mesher->opaque[1][at] >> 1 | after << 31;
}

/* What only occlusion looks at: the ends of the rows that lie outside the node in x or y, and the four corner rows. */
static void mask_diagonals(Mesher *restrict mesher, const MeshInput *input)
{
#pragma GCC unroll 4
    for (Face face = FACE_POS_X; face <= FACE_NEG_Y; face++) {
        const int outside = face & 1 ? -1 : CHUNK_SIDE, x = face / 2 ? 0 : outside, y = face / 2 ? outside : 0;
        const int inside = face & 1 ? 0 : CHUNK_SIDE - 1, axis = face_v_axis(face);
        uint32_t own[CHUNK_SIDE];
        for (int v = 0; v < CHUNK_SIDE; v++)
            own[v] = mesher->exposed[face / 2 ? v * CHUNK_SIDE + inside : inside * CHUNK_SIDE + v];
        const uint32_t before = mask_edge(input, words_sharing(own, 1), axis, x, y, -1);
        const uint32_t after = mask_edge(input, words_sharing(own, 1u << 31), axis, x, y, CHUNK_SIDE);
        for (int v = 0; v < CHUNK_SIDE; v++)
            set_row_ends(mesher, face / 2 ? v : x, face / 2 ? y : v, before >> v, after >> v);
    }
    for (int corner = 0; corner < 4; corner++) {
        const int x = corner & 1 ? CHUNK_SIDE : -1, y = corner & 2 ? CHUNK_SIDE : -1;
        const uint32_t own = mesher->exposed[(corner & 1 ? WORDS - CHUNK_SIDE : 0) + (corner & 2 ? CHUNK_SIDE - 1 : 0)];
        mesher->opaque[1][halo_index(x, y)] = mask_edge(input, own, 2, x, y, 0);
        set_row_ends(mesher, x, y, mask_corner(input, own & 1, x, y, -1),
                     mask_corner(input, own >> 31, x, y, CHUNK_SIDE));
    }
}

INLINE void mask_all(Mesher *mesher, const MeshInput *input, bool wide)
{
    const BlockSet opaque = block_set(input->blocks, TRAIT_OPAQUE);
    mesher->cells = centre_cells(mesher, input->chunks[NEIGHBOURHOOD_CENTRE], wide);
    mask_centre(mesher, input, &opaque, wide);
#pragma GCC unroll 6
    for (Face face = 0; face < FACE_COUNT; face++) mask_side(mesher, input, face, &opaque, wide);
    find_exposed(mesher);
    mask_same(mesher, wide);
    if (input->occlusion) mask_diagonals(mesher, input);
}

void KERNEL(mesh_masks)(Mesher *mesher, const MeshInput *input)
{
    static const int compared[] = {NEIGHBOURHOOD_CENTRE, 4, 22, 10, 16, 12, 14};
    for (size_t i = 0; i < COUNT_OF(compared); i++) __builtin_prefetch(input->chunks[compared[i]]);
    for (int i = 0; i < 4 && input->occlusion; i++)
        __builtin_prefetch(input->chunks[neighbourhood_index((i & 2) - 1, 0, (i & 1) * 2 - 1)]);
    /* The centre's first slices, and a line of each later page, so that the pages are looked up side by side. */
    const Chunk *centre = input->chunks[NEIGHBOURHOOD_CENTRE];
    for (int at = 0; at < CHUNK_CELLS && centre->layout == CHUNK_NARROW;
         at += at < READ_AHEAD ? LINE_BYTES : PAGE_BYTES)
        __builtin_prefetch(centre->cells + at);
    mesher->wide = false;
    for (size_t i = 0; i < COUNT_OF(compared); i++) {
        const Chunk *chunk = input->chunks[compared[i]];
        assert(chunk->sealed);
        mesher->wide |= chunk->layout == CHUNK_WIDE || chunk->uniform > UINT8_MAX;
    }
    if (mesher->wide)
        mask_all(mesher, input, true);
    else
        mask_all(mesher, input, false);
}
