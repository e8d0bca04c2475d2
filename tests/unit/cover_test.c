#include "service/voxel/coarse/cover.h"
#include "tests/unit/sample_chunks.h"
#include "tests/unit/unit.h"

enum { TYPES_MAX = 300 };

static void assert_cell_measured(const Chunk *edited, const Chunk *generated, int lod, int index)
{
    const int side = 1 << lod, volume = side * side * side;
    int votes[TYPES_MAX] = {0}, built = 0, most = 0;
    for (int i = 0; i < volume; i++) {
        const int at = index + cell_index(i / side / side, i / side % side, i % side);
        if (chunk_get(edited, at) != chunk_get(generated, at)) votes[chunk_get(edited, at)]++;
    }
    for (int block = 1; block < TYPES_MAX; block++) {
        built += votes[block];
        most = GREATER(most, votes[block]);
    }
    const Cover cover = cover_measure(edited, generated, lod, index);
    assert_int_equal(cover.shares & 0xff, (built * 32 + volume / 2) / volume);
    assert_int_equal(cover.shares >> 8, (votes[BLOCK_AIR] * 32 + volume / 2) / volume);
    if (cover.shares & 0xff) assert_int_equal(votes[cover.block], most);
}

TEST(a_cover_counts_what_was_built_and_dug_and_names_the_commonest_block)
{
    static const BlockId brushes[] = {BLOCK_AIR, BLOCK_STONE, BLOCK_DIRT, BLOCK_GRASS, 255, 299};
    Random random = {1};
    for (int round = 0; round < 24; round++) {
        Chunk *generated = sample_random_chunk(&random, round % 3 ? 4 : 1, 80), *edited = chunk_copy(generated);
        const int kinds = 1 + round % 6;
        for (int stroke = 0; stroke < 20 << round % 8; stroke++)
            chunk_fill(&edited, (int)random_between(&random, 0, CHUNK_CELLS - 40), (int)random_between(&random, 1, 40),
                       brushes[(round + random_between(&random, 1, kinds)) % 6]);
        edited = chunk_seal(edited);
        for (int lod = 1; lod <= COVER_STORED_FROM_LOD; lod++)
            for (int index = 0; index < CHUNK_CELLS; index++)
                if (!(index & cell_index(1, 1, 1) * ((1 << lod) - 1)))
                    assert_cell_measured(edited, generated, lod, index);
        chunk_release(edited);
        chunk_release(generated);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cover_counts_what_was_built_and_dug_and_names_the_commonest_block)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
