/* A cell's voxels are gathered layer by layer, and all is then worked out on words of one bit a column. */
#include "service/voxel/coarse/count.h"
#include "service/voxel/rows/rows.h"

enum { SIDE_MAX = 1 << COVER_STORED_FROM_LOD, WORD_BITS = 64, WORDS_MAX = SIDE_MAX };

/* Voxels by y, x and z: each id's two bytes, and whether it has bulk. */
typedef struct {
    uint8_t low[WORDS_MAX * WORD_BITS], high[WORDS_MAX * WORD_BITS];
    uint64_t bulk[WORDS_MAX];
} Voxels;

typedef struct {
    const EditedChunk *chunk;
    ByteSet slight;
    bool is_wide; /* some id may be over 255 */
    Voxels now, then, above;
} Measuring;

INLINE bool is_slight(const BlockTable *blocks, BlockId id)
{
    return id < blocks->count && blocks->slight[id];
}

INLINE int word_count(int side, int height)
{
    return (side * side * height + WORD_BITS - 1) / WORD_BITS;
}

/* What is loaded as a vector is stored as one, or the load would wait for the stores. */
typedef uint64_t FourRows __attribute__((vector_size(32), aligned(1), may_alias));

INLINE void copy_four_rows(uint8_t *to, const uint8_t *cells)
{
    uint64_t rows[4];
    for (int x = 0; x < 4; x++) memcpy(&rows[x], cells + x * CHUNK_AREA, sizeof *rows);
    *(FourRows *)to = (FourRows){rows[0], rows[1], rows[2], rows[3]};
}

INLINE uint64_t bytes_that_are(const uint8_t *bytes, uint8_t value)
{
    const FourRows half = (FourRows){0} + value * EVERY_BYTE, all[2] = {half, half};
    return bytes_equal(bytes, (const uint8_t *)all);
}

static void gather_wide(Voxels *voxels, const BlockId *cells, int side, int height, const BlockTable *blocks)
{
    BlockId ids[WORDS_MAX * WORD_BITS];
    uint8_t slight[WORDS_MAX * WORD_BITS] = {0};
    for (int row = 0; row < height * side; row++)
        memcpy(ids + row * side, cells + cell_index(row % side, row / side, 0), (size_t)side * sizeof *ids);
    for (int i = 0; i < side * side * height; i++) slight[i] = is_slight(blocks, ids[i]);
    for (int i = 0; i < side * side * height; i++) {
        voxels->low[i] = (uint8_t)ids[i];
        voxels->high[i] = (uint8_t)(ids[i] >> 8);
    }
    for (int word = 0; word < word_count(side, height); word++)
        voxels->bulk[word] = bytes_that_are(slight + word * WORD_BITS, 0);
}

/* A uniform chunk is gathered once, as a whole cell of the greatest size. */
static void gather_uniform(Voxels *voxels, const Chunk *chunk, const BlockTable *blocks)
{
    if (!chunk || chunk->layout != CHUNK_UNIFORM) return;
    memset(voxels->low, chunk->uniform & 255, sizeof voxels->low);
    memset(voxels->high, chunk->uniform >> 8, sizeof voxels->high);
    memset(voxels->bulk, is_slight(blocks, chunk->uniform) ? 0 : 255, sizeof voxels->bulk);
}

INLINE void gather(Voxels *voxels, const Measuring *measuring, const Chunk *chunk, int index, int side, int height)
{
    if (chunk->layout == CHUNK_WIDE)
        gather_wide(voxels, chunk_wide_cells(chunk) + index, side, height, measuring->chunk->blocks);
    if (chunk->layout != CHUNK_NARROW) return;
    const uint8_t *cells = chunk->cells + index;
    if (side == SIDE_MAX)
        for (int y = 0; y < height; y++)
            for (int x = 0; x < side; x += 4)
                copy_four_rows(voxels->low + (y * side + x) * side, cells + cell_index(x, y, 0));
    else
        for (int y = 0; y < height; y++)
            for (int x = 0; x < side; x++)
                memcpy(voxels->low + (y * side + x) * side, cells + cell_index(x, y, 0), (size_t)side);
    for (int word = 0; word < word_count(side, height); word++)
        voxels->bulk[word] = ~bytes_in(voxels->low + word * WORD_BITS, &measuring->slight);
}

INLINE uint64_t layer_of(const uint64_t *words, int side, int y)
{
    const int columns = side * side;
    return columns == WORD_BITS ? words[y] : words[0] >> y * columns & ((UINT64_C(1) << columns % WORD_BITS) - 1);
}

INLINE BlockId id_at(const Measuring *measuring, int index)
{
    return (BlockId)((measuring->is_wide ? measuring->now.high[index] << 8 : 0) | measuring->now.low[index]);
}

/* `tops` has, for each layer, the columns whose top lies in it. Votes are cast in the order of the columns. */
INLINE void poll_tops(Poll *poll, const Measuring *measuring, int side, const uint64_t *tops, uint64_t columns)
{
    const Voxels *now = &measuring->now;
    while (columns) {
        const int column = __builtin_ctzll(columns);
        int y = side - 1;
        while (y >= 0 && !(tops[y] >> column & 1)) y--;
        const BlockId block = y < 0 ? BLOCK_AIR : id_at(measuring, y * side * side + column);
        uint64_t alike = 0, left = columns;
        for (int layer = side - 1; layer >= 0 && left; left &= ~tops[layer--]) {
            const int first = side == SIDE_MAX ? layer * WORD_BITS : 0;
            uint64_t same = bytes_that_are(now->low + first, (uint8_t)block);
            if (measuring->is_wide) same &= bytes_that_are(now->high + first, (uint8_t)(block >> 8));
            alike |= layer_of(&same, side, side == SIDE_MAX ? 0 : layer) & tops[layer] & columns;
        }
        if (y < 0) alike = left;
        vote(poll, block, (uint32_t)__builtin_popcountll(alike));
        columns &= ~alike;
    }
}

static BlockId greatest_built(const Measuring *measuring, int voxel_count)
{
    BlockId greatest = BLOCK_AIR;
    for (int i = 0; i < voxel_count; i++)
        if ((measuring->now.bulk[i / WORD_BITS] & ~measuring->then.bulk[i / WORD_BITS]) >> i % WORD_BITS & 1)
            greatest = GREATER(greatest, id_at(measuring, i));
    return greatest;
}

INLINE uint64_t covered_columns(Measuring *measuring, int side, int index)
{
    const EditedChunk *chunk = measuring->chunk;
    const bool is_top = (index >> 5 & 31) + side == CHUNK_SIDE;
    const Chunk *over = is_top ? chunk->above : chunk->generated;
    if (over->layout == CHUNK_UNIFORM) return is_slight(chunk->blocks, over->uniform) ? 0 : UINT64_MAX;
    gather(&measuring->above, measuring, over, index + cell_index(0, side, 0) - (is_top ? CHUNK_AREA : 0), side, 1);
    return measuring->above.bulk[0];
}

INLINE Cover measure(Measuring *measuring, int side, int index)
{
    const Voxels *now = &measuring->now, *then = &measuring->then;
    const int voxel_count = side * side * side;
    const uint64_t all = voxel_count < WORD_BITS ? (UINT64_C(1) << voxel_count % WORD_BITS) - 1 : UINT64_MAX;
    gather(&measuring->now, measuring, measuring->chunk->edited, index, side, side);
    gather(&measuring->then, measuring, measuring->chunk->generated, index, side, side);
    uint64_t changed[WORDS_MAX], any_changed = 0;
    for (int word = 0; word < word_count(side, side); word++) {
        uint64_t same = bytes_equal(now->low + word * WORD_BITS, then->low + word * WORD_BITS);
        if (measuring->is_wide) same &= bytes_equal(now->high + word * WORD_BITS, then->high + word * WORD_BITS);
        any_changed |= changed[word] = (now->bulk[word] | then->bulk[word]) & ~same & all;
    }
    if (!any_changed) return (Cover){0};

    Count count;
    count.built = count.dug = 0;
    uint64_t tops[SIDE_MAX], topped = 0, passed = 0, seen = 0;
    for (int y = side - 1; y >= 0; y--) {
        const uint64_t is = layer_of(now->bulk, side, y), was = layer_of(then->bulk, side, y);
        count.built += (uint32_t)__builtin_popcountll(is & ~was);
        count.dug += (uint32_t)__builtin_popcountll(was & ~is);
        seen |= layer_of(changed, side, y) & ~passed;
        tops[y] = is & ~topped;
        topped |= is;
        passed |= is | was;
    }
    /* Near by, the generator's sample can be air in solid rock. No level above is merged from these. */
    if (side < SIDE_MAX && (changed[0] & now->bulk[0]) == all) count.built = (uint32_t)voxel_count;
    const uint64_t covered = seen ? covered_columns(measuring, side, index) : 0;
    for (int is_covered = 0; is_covered < 2; is_covered++) {
        count.tops[is_covered].total = 0;
        count.tops[is_covered].count = 0;
        poll_tops(&count.tops[is_covered], measuring, side, tops, seen & (is_covered ? covered : ~covered));
    }
    Cover cover = cover_of(&count, (uint32_t)voxel_count, (uint32_t)(side * side));
    if (cover_lacks_block(cover)) cover.block = greatest_built(measuring, voxel_count);
    return cover;
}

static bool has_wide_ids(const Chunk *chunk)
{
    return chunk->layout == CHUNK_WIDE || (chunk->layout == CHUNK_UNIFORM && chunk->uniform > UINT8_MAX);
}

/* A small edit measures one cell, and waiting for its memory takes longer than that. */
INLINE void prefetch_cell(const Chunk *chunk, int index)
{
    const uint8_t *cells = chunk->cells + (index & cell_index(1, 1, 0) * (CHUNK_SIDE - SIDE_MAX));
    for (int x = 0; x < SIDE_MAX && chunk->layout == CHUNK_NARROW; x++)
        for (int y = 0; y <= SIDE_MAX; y += 2) __builtin_prefetch(cells + cell_index(x, y, 0));
}

void KERNEL(measure_covers)(const EditedChunk *chunk, int lod, int first, int last, Cover *covers)
{
    const BlockTable *blocks = chunk->blocks;
    prefetch_cell(chunk->edited, first);
    prefetch_cell(chunk->generated, first);
    Measuring measuring;
    measuring.chunk = chunk;
    measuring.slight = byte_set(blocks->slight, (int)LESSER(blocks->count, 256u), 1);
    measuring.is_wide = has_wide_ids(chunk->edited) || has_wide_ids(chunk->generated);
    Voxels *const all[] = {&measuring.now, &measuring.then, &measuring.above};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        memset(all[i]->low, 0, WORD_BITS);
        if (measuring.is_wide) memset(all[i]->high, 0, sizeof all[i]->high);
    }
    gather_uniform(&measuring.now, chunk->edited, blocks);
    gather_uniform(&measuring.then, chunk->generated, blocks);

    const int side = 1 << lod;
    for (int x = first >> 10 & -side; x <= last >> 10; x += side)
        for (int y = first >> 5 & 31 & -side; y <= (last >> 5 & 31); y += side)
            for (int z = first & 31 & -side; z <= (last & 31); z += side) {
                const int index = cell_index(x, y, z);
                *covers++ = lod == 1   ? measure(&measuring, 2, index)
                            : lod == 2 ? measure(&measuring, 4, index)
                                       : measure(&measuring, SIDE_MAX, index);
            }
}
