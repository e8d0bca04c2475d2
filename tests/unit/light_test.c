#include "service/base/simd.h"
#include "tests/unit/naive_light.h"
#include "tests/unit/unit.h"

#include <stdio.h>

enum { FIRST_SHAPE = BLOCK_BUILTIN_COUNT, SHAPES = 8, FIRST_LAMP = FIRST_SHAPE + SHAPES, LAMPS = 280 };

/* Lamps of every brightness and filter, the last of which need wide chunks. */
static BlockTable *create_blocks(void)
{
    static const char *const names[SHAPES] = {"slab",
                                              "slab[type=top]",
                                              "stairs[facing=east]",
                                              "stairs[facing=west,half=top]",
                                              "stairs[shape=outer_left]",
                                              "stairs[facing=south,half=top,shape=inner_right]",
                                              "door",
                                              "step"};
    static const BlockShape shapes[SHAPES] = {BLOCK_SHAPE_SLAB,   BLOCK_SHAPE_SLAB,   BLOCK_SHAPE_STAIRS,
                                              BLOCK_SHAPE_STAIRS, BLOCK_SHAPE_STAIRS, BLOCK_SHAPE_STAIRS,
                                              BLOCK_SHAPE_DOOR};
    BlockTable *blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    for (int i = 0; i < SHAPES + LAMPS; i++) {
        BlockType type = block_type_named(i < SHAPES ? names[i] : "");
        if (i < SHAPES) {
            type.size[1] = 0.5;
            block_type_set_shape(&type, shapes[i]);
        } else {
            snprintf(type.name, sizeof type.name, "lamp %d", i);
            type.light = (uint8_t)(1 + i % LIGHT_MAX);
            type.light_filter = (LightFilter)(i % FILTER_COUNT);
            type.size[1] = i % 28 == 0 ? 0.5 : 1;
        }
        assert_ok(block_table_add(blocks, &type, NULL));
    }
    return blocks;
}

static const Chunk *random_chunk(Random *random, int lamps)
{
    static const BlockId fillings[] = {BLOCK_AIR, BLOCK_AIR, BLOCK_AIR, BLOCK_WATER, BLOCK_STONE, BLOCK_GLASS};
    static BlockId cells[CHUNK_CELLS];
    const BlockId filling = fillings[random_between(random, 0, COUNT_OF(fillings) - 1)];
    if (random_between(random, 0, 4) == 0) return chunk_create_uniform(filling);
    const int64_t stone = random_between(random, 0, 40), shaped = stone + random_between(random, -30, 40);
    for (int i = 0; i < CHUNK_CELLS; i++) {
        const int64_t draw = random_between(random, 0, 99);
        cells[i] = draw < stone    ? BLOCK_STONE
                   : draw < shaped ? (BlockId)random_between(random, FIRST_SHAPE, FIRST_LAMP - 1)
                                   : filling;
    }
    for (int i = 0; i < 30 && lamps; i++)
        cells[random_between(random, 0, CHUNK_CELLS - 1)] =
            (BlockId)(FIRST_LAMP + random_between(random, 0, lamps - 1));
    return chunk_from_ids(cells);
}

TEST(every_kernel_equals_the_plain_flood)
{
    static const int lamp_counts[] = {0, 3, 200, LAMPS};
    static uint8_t expected[CHUNK_CELLS];
    BlockTable *blocks = create_blocks();
    Lighter *lighter = lighter_create();
    Random random = {17};
    bool seen[256] = {0};
    for (int round = 0; round < 12; round++) {
        LightInput input = {.blocks = blocks};
        /* In the last rounds, the range of voxels ends on one side. */
        for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++)
            if (round < 9 || (round == 9 ? i / 9 : round == 10 ? i / 3 % 3 : i % 3) != 0)
                input.chunks[i] = random_chunk(&random, lamp_counts[round % 4]);
        for (int x = 0; x < WINDOW_SIDE && round != 5; x++) input.under_sky[x] = random_next(&random) >> 4;
        naive_light(&input, expected);
        for (SimdLevel level = 0; level < SIMD_COUNT; level++) {
            if (simd_select(level) != STATUS_OK) continue;
            const Chunk *light = lighter_build(lighter, &input);
            for (int i = 0; i < CHUNK_CELLS; i++) {
                assert_int_equal(chunk_get(light, i), expected[i]);
                seen[expected[i]] = true;
            }
            chunk_release(light);
        }
        for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) chunk_release(input.chunks[i]);
    }
    for (int level = 0; level <= LIGHT_MAX; level++) assert_true(seen[level] && seen[level << 4]);
    lighter_destroy(lighter);
    block_table_release(blocks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kernel_equals_the_plain_flood)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
