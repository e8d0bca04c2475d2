/* Reduces a neighbourhood's cells to bit masks, two rows at a time. Where some block id needs 16 bits, the same
 * code runs on wide cells with plain loops; `wide` is a constant in each of the two copies. */
#include "service/voxel/mesh/mesher_state.h"
#include "service/voxel/rows/rows.h"

#include <assert.h>

enum { PAIR = 2 * CHUNK_SIDE, READ_AHEAD = 4 * CHUNK_AREA };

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

INLINE uint64_t pair_in(const BlockId *cells, int at, const BlockSet *set, bool wide)
{
    if (!wide) return bytes_in((const uint8_t *)cells + at, &set->bytes);
    uint64_t bits = 0;
    for (int i = 0; i < PAIR; i++) bits |= (uint64_t)((set->traits[cells[at + i]] & set->wanted) != 0) << i;
    return bits;
}

INLINE uint64_t pair_equal(const BlockId *a, int a_at, const BlockId *b, int b_at, bool wide)
{
    if (!wide) return bytes_equal((const uint8_t *)a + a_at, (const uint8_t *)b + b_at);
    static const uint8_t zeros[PAIR];
    uint8_t differs[PAIR];
    for (int i = 0; i < PAIR; i++) differs[i] = a[a_at + i] != b[b_at + i];
    return bytes_equal(differs, zeros);
}

/* Each cell against the one before it in its row. */
INLINE uint64_t pair_same_along(const BlockId *cells, int at, bool wide)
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

INLINE void mask_centre(Mesher *restrict mesher, const BlockTable *blocks, const BlockSet *opaque, bool wide)
{
    const BlockId *cells = mesher->cells;
    const BlockSet full = block_set(blocks, TRAIT_OPAQUE | TRAIT_SEE_THROUGH);
    for (int x = 0; x < CHUNK_SIDE; x++) {
#pragma GCC unroll 2
        for (int y = 0; y < CHUNK_SIDE; y += 2) {
            int at = cell_index(x, y, 0), word = x * CHUNK_SIDE + y;
            /* The processor's own prefetching stops at each page. */
            __builtin_prefetch((const uint8_t *)cells + LESSER(at + READ_AHEAD, CHUNK_CELLS + at % (2 * CHUNK_AREA)));
            uint64_t opaque_bits = pair_in(cells, at, opaque, wide), full_bits = pair_in(cells, at, &full, wide);
            uint64_t same_x = pair_equal(cells, at, cells, at + CHUNK_AREA, wide);
            uint64_t same_y = pair_equal(cells, at, cells, at + CHUNK_SIDE, wide);
            uint64_t same_z = pair_same_along(cells, at, wide);
            store_pair(&mesher->opaque[1][halo_index(x, y)], opaque_bits);
            store_pair(&mesher->full[word], full_bits);
            store_pair(&mesher->same[0][word + CHUNK_SIDE], same_x);
            store_pair(&mesher->same[1][word + 1], same_y);
            store_pair(&mesher->same[2][word], same_z);
        }
        mesher->same[1][(x + 1) * CHUNK_SIDE] = 0;
    }
    memset(mesher->same[0] + WORDS, 0, CHUNK_SIDE * sizeof(uint32_t));

    mesher->any_small = false;
    if (!memchr(blocks->traits, TRAIT_SMALL, wide ? blocks->count : LESSER(blocks->count, 256u))) return;
    const BlockSet small = block_set(blocks, TRAIT_SMALL);
    for (int word = 0; word < WORDS; word += 2) {
        uint64_t bits = pair_in(cells, word * CHUNK_SIDE, &small, wide);
        store_pair(&mesher->small[word], bits);
        mesher->any_small |= bits != 0;
    }
}

/* Copies the layer of a chunk at `depth` along an axis, as rows of u for each v. */
INLINE const BlockId *cut_plane(Plane *plane, const Chunk *chunk, int axis, int depth, bool wide)
{
    const int u_stride = cell_strides[face_u_axis(axis * 2)], v_stride = cell_strides[face_v_axis(axis * 2)];
    const int first = depth * cell_strides[axis];
    BlockId *cells = plane->cells;
    uint8_t *bytes = (uint8_t *)cells;
    memset(wide ? (uint8_t *)(cells + CHUNK_AREA) : bytes + CHUNK_AREA, 0, CHUNK_SIDE * sizeof(BlockId));

    if (wide) {
        for (int i = 0; i < CHUNK_AREA; i++)
            cells[i] = chunk_get(chunk, first + (i >> 5) * v_stride + (i & 31) * u_stride);
    } else if (chunk->layout == CHUNK_UNIFORM) {
        memset(bytes, chunk->uniform, CHUNK_AREA);
    } else if (u_stride == 1) {
        for (int v = 0; v < CHUNK_SIDE; v++)
            memcpy(bytes + v * CHUNK_SIDE, chunk->cells + first + v * v_stride, CHUNK_SIDE);
    } else {
        memcpy(bytes, chunk_z_layer(chunk, depth != 0), CHUNK_AREA);
    }
    return cells;
}

INLINE void mask_side(Mesher *mesher, const MeshInput *input, Face face, const BlockSet *opaque, bool wide)
{
    static const int neighbour_strides[3] = {9, 3, 1};
    const int axis = (int)face / 2, step = face & 1 ? -1 : 1, depth = face & 1 ? 0 : CHUNK_SIDE - 1;
    const Chunk *neighbour = input->chunks[NEIGHBOURHOOD_CENTRE + step * neighbour_strides[axis]];
    Plane own_plane, beyond_plane;
    const BlockId *own = cut_plane(&own_plane, input->chunks[NEIGHBOURHOOD_CENTRE], axis, depth, wide);
    const BlockId *beyond = cut_plane(&beyond_plane, neighbour, axis, CHUNK_SIDE - 1 - depth, wide);

    Side *side = &mesher->sides[face];
    for (int v = 0; v < CHUNK_SIDE; v += 2) {
        int at = v * CHUNK_SIDE;
        store_pair(&side->beyond_opaque[v], pair_in(beyond, at, opaque, wide));
        store_pair(&side->beyond_same[v], pair_equal(own, at, beyond, at, wide));
        if (!input->skirts) continue;
        store_pair(&side->opaque[v], pair_in(own, at, opaque, wide));
        store_pair(&side->same_u[v], pair_same_along(own, at, wide));
        store_pair(&side->same_v[v + 1], pair_equal(own, at, own, at + CHUNK_SIDE, wide));
    }
}

INLINE uint32_t is_opaque(const MeshInput *input, int x, int y, int z)
{
    return input->blocks->traits[neighbourhood_block(input, x, y, z)] & TRAIT_OPAQUE;
}

/* The opaque cells of the neighbour's edge that runs along `axis` beside the node, through a cell just outside it. */
INLINE uint32_t mask_edge(const MeshInput *input, const BlockSet *opaque, int axis, int x, int y, int z)
{
    const Chunk *chunk = input->chunks[neighbourhood_index(x >> CHUNK_SHIFT, y >> CHUNK_SHIFT, z >> CHUNK_SHIFT)];
    const uint8_t *traits = input->blocks->traits;
    if (chunk->layout == CHUNK_UNIFORM) return -(uint32_t)(traits[chunk->uniform] & TRAIT_OPAQUE);
    const int first = cell_index(x & 31, y & 31, z & 31);
    uint32_t bits = 0;
    if (chunk->layout == CHUNK_WIDE) {
        for (int i = 0; i < CHUNK_SIDE; i++)
            bits |= (uint32_t)(traits[chunk_get(chunk, first + i * cell_strides[axis])] & TRAIT_OPAQUE) << i;
        return bits;
    }
    const uint8_t *cells =
        axis == 2 ? chunk->cells + first : chunk_z_layer(chunk, z < 0) + (y & 31) * CHUNK_SIDE + (x & 31);
    /* A row is read with the one before it, unless it is the first. */
    if (axis != 1)
        return (uint32_t)(cells == chunk->cells ? bytes_in(cells, &opaque->bytes)
                                                : bytes_in(cells - CHUNK_SIDE, &opaque->bytes) >> CHUNK_SIDE);
    for (int i = 0; i < CHUNK_SIDE; i++) bits |= (uint32_t)(traits[cells[i * CHUNK_SIDE]] & TRAIT_OPAQUE) << i;
    return bits;
}

INLINE void set_halo_row(Mesher *mesher, int x, int y, uint32_t row, uint32_t before, uint32_t after)
{
    const int at = halo_index(x, y);
    mesher->opaque[0][at] = row << 1 | (before & 1);
    mesher->opaque[1][at] = row;
    mesher->opaque[2][at] = row >> 1 | after << 31;
}

/* The rows that lie outside the node in x or y. Only occlusion looks at their ends, or at the four corner rows. */
static void mask_halo_rows(Mesher *mesher, const MeshInput *input, const BlockSet *opaque)
{
#pragma GCC unroll 4
    for (Face face = FACE_POS_X; face <= FACE_NEG_Y; face++) {
        const int outside = face & 1 ? -1 : CHUNK_SIDE, x = face / 2 ? 0 : outside, y = face / 2 ? outside : 0;
        const uint32_t before = input->occlusion ? mask_edge(input, opaque, face_v_axis(face), x, y, -1) : 0;
        const uint32_t after = input->occlusion ? mask_edge(input, opaque, face_v_axis(face), x, y, CHUNK_SIDE) : 0;
        for (int v = 0; v < CHUNK_SIDE; v++)
            set_halo_row(mesher, face / 2 ? v : x, face / 2 ? y : v, mesher->sides[face].beyond_opaque[v], before >> v,
                         after >> v);
    }
    for (int corner = 0; input->occlusion && corner < 4; corner++) {
        const int x = corner & 1 ? CHUNK_SIDE : -1, y = corner & 2 ? CHUNK_SIDE : -1;
        set_halo_row(mesher, x, y, mask_edge(input, opaque, 2, x, y, 0), is_opaque(input, x, y, -1),
                     is_opaque(input, x, y, CHUNK_SIDE));
    }
}

static void mask_halo(Mesher *mesher, const MeshInput *input, const BlockSet *opaque)
{
    mask_halo_rows(mesher, input, opaque);
    const uint32_t *before = mesher->sides[FACE_NEG_Z].beyond_opaque, *after = mesher->sides[FACE_POS_Z].beyond_opaque;
    for (int x = 0; x < CHUNK_SIDE; x++)
        for (int y = 0; y < CHUNK_SIDE; y += WORD_LANES) {
            const int at = halo_index(x, y);
            const Words row = words_load(&mesher->opaque[1][at]);
            words_store(&mesher->opaque[0][at], row << 1 | (words_load(before + y) >> x & 1));
            words_store(&mesher->opaque[2][at], row >> 1 | words_load(after + y) >> x << 31);
        }
    for (int at = 0; input->occlusion && at < HALO_WORDS; at++)
        mesher->opaque_wide[at] = mesher->opaque[0][at] | (uint64_t)mesher->opaque[2][at] << 2;
}

INLINE void mask_all(Mesher *mesher, const MeshInput *input, bool wide)
{
    const BlockSet opaque = block_set(input->blocks, TRAIT_OPAQUE);
    mesher->cells = centre_cells(mesher, input->chunks[NEIGHBOURHOOD_CENTRE], wide);
    mask_centre(mesher, input->blocks, &opaque, wide);
#pragma GCC unroll 6
    for (Face face = 0; face < FACE_COUNT; face++) mask_side(mesher, input, face, &opaque, wide);
    mask_halo(mesher, input, &opaque);
}

/* Neighbours are mostly far from the processor's caches. What is needed of them arrives while the centre is read. */
static void prefetch_neighbours(const MeshInput *input)
{
    for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++)
        if (input->occlusion || i % 2 == 0) __builtin_prefetch(input->chunks[i]);
    const Chunk *centre = input->chunks[NEIGHBOURHOOD_CENTRE];
    for (int at = 0; centre->layout != CHUNK_UNIFORM && at < READ_AHEAD; at += 64)
        __builtin_prefetch(centre->cells + at);
#pragma GCC unroll 27
    for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) {
        const int dx = i / 9 - 1, dy = i / 3 % 3 - 1, dz = i % 3 - 1;
        if (i == NEIGHBOURHOOD_CENTRE || (!input->occlusion && abs(dx) + abs(dy) + abs(dz) > 1)) continue;
        const Chunk *chunk = input->chunks[i];
        assert(chunk->sealed);
        if (chunk->layout != CHUNK_NARROW) continue;
        const int x = dx < 0 ? 31 : 0, y = dy < 0 ? 31 : 0;
        const uint8_t *first = dz ? chunk_z_layer(chunk, dz < 0) + y * CHUNK_SIDE : chunk->cells + cell_index(x, y, 0);
        const bool by_rows = !dx && !dz;
        for (int line = 0; line < (by_rows ? CHUNK_SIDE : dy ? 1 : CHUNK_AREA / 64 + 1); line++)
            __builtin_prefetch(first + line * (by_rows ? CHUNK_AREA : 64), 0, 2);
    }
}

void KERNEL(mesh_masks)(Mesher *mesher, const MeshInput *input)
{
    static const int compared[] = {NEIGHBOURHOOD_CENTRE, 4, 22, 10, 16, 12, 14};
    assert(input->chunks[NEIGHBOURHOOD_CENTRE]->sealed);
    prefetch_neighbours(input);
    mesher->wide = false;
    for (size_t i = 0; i < COUNT_OF(compared); i++) {
        const Chunk *chunk = input->chunks[compared[i]];
        mesher->wide |= chunk->layout == CHUNK_WIDE || chunk->uniform > UINT8_MAX;
    }
    if (mesher->wide)
        mask_all(mesher, input, true);
    else
        mask_all(mesher, input, false);
}
