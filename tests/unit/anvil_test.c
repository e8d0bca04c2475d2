/* The kernel that unpacks a section. tests/contract/saves.test.mjs has the rest of reading saves. */
#include "service/voxel/formats/anvil/indices.h"
#include "tests/unit/unit.h"

/* Bit by bit, into exactly the bytes that it needs. Padding is left set. */
static uint8_t *pack(const uint16_t *indices, int bits, bool is_padded)
{
    const int per_long = 64 / bits, long_count = is_padded ? (INDEX_COUNT + per_long - 1) / per_long : 64 * bits;
    uint8_t *longs = memset(memory_alloc((size_t)long_count * 8), 0xff, (size_t)long_count * 8);
    for (int i = 0; i < INDEX_COUNT; i++)
        for (int bit = 0; bit < bits; bit++) {
            const int at = bit + (is_padded ? i / per_long * 64 + i % per_long * bits : i * bits);
            if (!(indices[i] >> bit & 1)) longs[at / 64 * 8 + 7 - at % 64 / 8] ^= (uint8_t)(1 << at % 8);
        }
    return longs;
}

/* The last value is in no cell, and alone has the top bit, so padding that is taken for an index shows. */
static void assert_unpacks(Random *random, int bits, bool is_padded)
{
    BlockId values[1 << INDEX_BITS_MAX], indices[INDEX_COUNT], cells[INDEX_COUNT + CELLS_SLACK], all = 0;
    const int last = (1 << bits) - 1;
    for (int i = 0; i < last; i++) values[i] = (BlockId)random_between(random, 0, INT16_MAX);
    values[last] = UINT16_MAX;
    for (int i = 0; i < INDEX_COUNT; i++) all |= values[indices[i] = (BlockId)random_between(random, 0, last - 1)];
    uint8_t *longs = pack(indices, bits, is_padded);
    assert_int_equal(KERNEL_PICK(unpack_indices)(longs, bits, is_padded, values, cells), all);
    for (int i = 0; i < INDEX_COUNT; i++) assert_int_equal(cells[i], values[indices[i]]);
    free(longs);

    indices[INDEX_COUNT - 1] = (BlockId)last;
    longs = pack(indices, bits, is_padded);
    assert_int_equal(KERNEL_PICK(unpack_indices)(longs, bits, is_padded, values, cells), UINT16_MAX);
    free(longs);
}

TEST(each_instruction_set_unpacks_each_width)
{
    Random random = {1};
    for (SimdLevel level = 0; level < SIMD_COUNT; level++)
        for (int bits = INDEX_BITS_MIN; bits <= INDEX_BITS_MAX && simd_select(level) == STATUS_OK; bits++) {
            assert_unpacks(&random, bits, true);
            assert_unpacks(&random, bits, false);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_instruction_set_unpacks_each_width)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
