#include "service/base/simd.h"
#include "service/voxel/coarse/measure.h"
#include "tests/unit/sample_chunks.h"
#include "tests/unit/unit.h"

#include <stdio.h>

enum { TYPES_MAX = 300, FLOWER = 40, WIDE_FLOWER = 256 + BLOCK_STONE };

static BlockId bulk_at(const Chunk *chunk, int index)
{
    const BlockId block = chunk_get(chunk, index);
    return block == FLOWER || block == WIDE_FLOWER ? BLOCK_AIR : block;
}

static BlockTable *create_blocks(void)
{
    BlockTable *blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    while (blocks->count <= WIDE_FLOWER) {
        char name[16];
        snprintf(name, sizeof name, "type%u", blocks->count);
        BlockType type = block_type_named(name);
        if (blocks->count == FLOWER || blocks->count == WIDE_FLOWER) block_type_set_shape(&type, BLOCK_SHAPE_PLANT);
        assert_ok(block_table_add(blocks, &type, &(BlockId){0}));
    }
    return blocks;
}

/* Counts a cell column by column. `votes` are by whether a column is covered, and then by its top. */
static void count_plainly(const EditedChunk *chunk, int side, int index, int *built, int *dug, int votes[2][TYPES_MAX])
{
    const int over = (index >> 5 & 31) + side;
    for (int column = 0; column < side * side; column++) {
        const int foot = index + cell_index(column / side, 0, column % side);
        int top = -1, former_top = -1;
        for (int at = foot; at < foot + cell_index(0, side, 0); at += CHUNK_SIDE) {
            const BlockId now = bulk_at(chunk->edited, at), then = bulk_at(chunk->generated, at);
            *built += now && !then;
            *dug += then && !now;
            if (now) top = at;
            if (then) former_top = at;
        }
        const BlockId block = top < 0 ? BLOCK_AIR : bulk_at(chunk->edited, top);
        const int above = cell_index(foot >> 10, over % CHUNK_SIDE, foot & 31);
        if (top != former_top || (top >= 0 && block != bulk_at(chunk->generated, top)))
            votes[bulk_at(over == CHUNK_SIDE ? chunk->above : chunk->generated, above) != BLOCK_AIR][block]++;
    }
}

static void assert_cell_measured(const EditedChunk *chunk, int lod, int index, Cover cover)
{
    const int side = 1 << lod, volume = side * side * side;
    int votes[2][TYPES_MAX] = {{0}}, built = 0, dug = 0, seen[2] = {0}, most[2] = {0};
    count_plainly(chunk, side, index, &built, &dug, votes);
    int put = 0;
    for (int i = 0; i < volume; i++) {
        const int at = index + cell_index(i / side / side, i / side % side, i % side);
        put += bulk_at(chunk->edited, at) && bulk_at(chunk->edited, at) != bulk_at(chunk->generated, at);
    }
    if (lod < COVER_STORED_FROM_LOD && put == volume) built = volume;
    for (int i = 0; i < 2 * TYPES_MAX; i++) {
        seen[i & 1] += votes[i & 1][i / 2];
        most[i & 1] = GREATER(most[i & 1], votes[i & 1][i / 2]);
    }
    const bool is_covered = seen[0] * 4 < side * side && seen[0] < seen[1];
    const Cover stored = cover_unpack(cover.block, cover_pack(cover));
    assert_int_equal(cover.seen, seen[is_covered] * 16 / (side * side));
    assert_int_equal(cover.is_covered, cover.seen && is_covered);
    assert_int_equal(cover.built, GREATER((built * 16 + volume / 2) / volume, built && cover.seen >= 4));
    assert_int_equal(cover.dug, (dug * 16 + volume / 2) / volume);
    if (cover.seen && votes[is_covered][BLOCK_AIR] < most[is_covered])
        assert_int_equal(votes[is_covered][cover.block], most[is_covered]);
    assert_memory_equal(&stored, &cover, sizeof cover);
}

static void assert_level_measured(const EditedChunk *chunk, int lod)
{
    static Cover covers[CHUNK_CELLS / 8], others[CHUNK_CELLS / 8];
    size_t count = 0;
    assert_ok(simd_select(SIMD_SCALAR));
    cover_measure(chunk, lod, 0, CHUNK_CELLS - 1, covers);
    for (int index = 0; index < CHUNK_CELLS; index++)
        if (!(index & cell_index(1, 1, 1) * ((1 << lod) - 1))) assert_cell_measured(chunk, lod, index, covers[count++]);
    for (SimdLevel level = SIMD_SCALAR + 1; level < SIMD_COUNT; level++) {
        if (simd_select(level) != STATUS_OK) continue;
        cover_measure(chunk, lod, 0, CHUNK_CELLS - 1, others);
        assert_memory_equal(others, covers, count * sizeof *covers);
    }
}

TEST(a_cover_counts_what_was_built_and_dug_and_names_the_commonest_top)
{
    static const BlockId brushes[] = {BLOCK_AIR, BLOCK_STONE, BLOCK_DIRT, FLOWER, 255, 299, WIDE_FLOWER};
    const BlockTable *blocks = create_blocks();
    Random random = {1};
    for (int round = 0; round < 24; round++) {
        Chunk *generated = sample_random_chunk(&random, round % 3 ? 4 : 1, 80), *edited = chunk_copy(generated);
        const int kinds = 1 + round % 7;
        for (int stroke = 0; stroke < 20 << round % 8; stroke++)
            chunk_fill(&edited, (int)random_between(&random, 0, CHUNK_CELLS - 40), (int)random_between(&random, 1, 40),
                       brushes[(round + random_between(&random, 1, kinds)) % 7]);
        const EditedChunk chunk = {chunk_seal(edited), generated, sample_random_chunk(&random, 2, 50),
                                   .blocks = blocks};
        for (int lod = 1; lod <= COVER_STORED_FROM_LOD; lod++) assert_level_measured(&chunk, lod);
        chunk_release(chunk.edited);
        chunk_release(chunk.above);
        chunk_release(generated);
    }
    block_table_release(blocks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cover_counts_what_was_built_and_dug_and_names_the_commonest_top)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
