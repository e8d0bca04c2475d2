/* What the `terrain` generator promises, judged from its cells alone. */
#include "tests/unit/terrain_patch.h"
#include "tests/unit/unit.h"

#include <string.h>

enum { SKY = 520, DEEP = -400 };

static GeneratorSpec standard(void)
{
    return standard_spec(GENERATOR_TERRAIN, 1);
}

/* The tops of a square of far land. Counts are in thousandths. */
typedef struct {
    int blocks[BLOCK_BUILTIN_COUNT];
    int forest, low;
    int64_t highest, roughness;
} Survey;

static Survey survey(GeneratorSpec spec, int32_t node_x, int32_t node_z)
{
    enum { LOD = 6, SIDE = 8 * CHUNK_SIDE, STEP = 2, COUNT = SIDE * SIDE / STEP / STEP };
    Patch *patch = patch_open(spec);
    Survey result = {.highest = INT64_MIN};
    for (int64_t x = (int64_t)node_x * CHUNK_SIDE, i = 0; i < SIDE; x += STEP, i += STEP)
        for (int64_t z = (int64_t)node_z * CHUNK_SIDE, k = 0, before = 0; k < SIDE; z += STEP, k += STEP) {
            const int64_t top = patch_top(patch, LOD, x, z, 31, -32);
            const BlockId block = patch_cell(patch, LOD, x, top, z);
            result.blocks[block]++;
            result.forest += is_leaves(block);
            result.low += top < 128 >> LOD;
            result.highest = GREATER(result.highest, (top + 1) * (1 << LOD));
            result.roughness += k ? llabs(top - before) : 0;
            before = top;
        }
    for (int block = 0; block < BLOCK_BUILTIN_COUNT; block++)
        result.blocks[block] = result.blocks[block] * 1000 / COUNT;
    result.forest = result.forest * 1000 / COUNT;
    result.low = result.low * 1000 / COUNT;
    patch_close(patch);
    return result;
}

TEST(the_land_is_as_varied_at_the_ends_of_the_range_as_at_the_origin)
{
    const int32_t least = INT32_MIN >> 6, most = (INT32_MAX >> 6) - 7;
    const int32_t corners[][2] = {{-4, -4}, {least, least}, {most, most}, {least, most}};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        const Survey land = survey(standard(), corners[i][0], corners[i][1]);
        assert_in_range(land.blocks[BLOCK_WATER], 150, 500);
        assert_in_range(land.blocks[BLOCK_SAND], 10, 80);
        assert_in_range(land.blocks[BLOCK_GRASS], 150, 500);
        assert_in_range(land.blocks[BLOCK_STONE], 10, 120);
        assert_in_range(land.blocks[BLOCK_SNOW], 15, 150);
        assert_in_range(land.forest, 120, 400);
        assert_in_range(land.low, 780, 970);
        assert_in_range(land.highest, 300, 520);
    }
}

TEST(fine_land_at_the_ends_of_the_range_is_neither_stepped_nor_flat)
{
    Patch *patch = patch_open(with_param(with_param(standard(), "forests", 0), "caves", 0));
    const int64_t starts[] = {VOXEL_MIN, VOXEL_MAX - 3000};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        int steps = 0, leaps = 0, parities = 0;
        for (int64_t x = starts[i], before = 0; x <= starts[i] + 3000; x++) {
            int64_t y = patch_top(patch, 0, x, starts[i], SKY, DEEP);
            while (patch_cell(patch, 0, x, y, starts[i]) == BLOCK_WATER) y--;
            steps += y != before;
            leaps += llabs(y - before) > 4;
            parities |= (y != before) << (x & 7);
            before = y;
        }
        assert_true(steps > 100 && leaps < 30);
        assert_int_equal(parities, 0xff);
    }
    patch_close(patch);
}

static void count_underground(GeneratorSpec spec, int32_t chunk_y, int64_t counts[BLOCK_BUILTIN_COUNT])
{
    Patch *patch = patch_open(spec);
    memset(counts, 0, BLOCK_BUILTIN_COUNT * sizeof *counts);
    patch_count(patch, 0, (ChunkBox){{{0, chunk_y, 0}}, {{5, chunk_y, 5}}}, counts);
    patch_close(patch);
}

TEST(coal_is_shallow_and_gold_is_deep)
{
    int64_t shallow[BLOCK_BUILTIN_COUNT], deep[BLOCK_BUILTIN_COUNT];
    count_underground(standard(), -1, shallow);
    count_underground(standard(), -10, deep);
    assert_true(deep[BLOCK_COAL_ORE] > 0 && shallow[BLOCK_COAL_ORE] > 2 * deep[BLOCK_COAL_ORE]);
    assert_true(shallow[BLOCK_IRON_ORE] > 0 && deep[BLOCK_IRON_ORE] > shallow[BLOCK_IRON_ORE]);
    assert_true(shallow[BLOCK_GOLD_ORE] == 0 && deep[BLOCK_GOLD_ORE] > 500);
}

/* From the origin across the water and up the mountain. */
static const ChunkBox strip = {{{0, -2, -33}}, {{0, 13, 1}}};

TEST(ores_replace_only_buried_stone)
{
    const GeneratorSpec solid = with_param(standard(), "caves", 0);
    Patch *rich = patch_open(with_param(solid, "ores", 4)), *barren = patch_open(with_param(solid, "ores", 0));
    int64_t ores = 0;
    FOR_EACH_CHUNK (pos, strip) {

        const Chunk *with = chunk_retain(patch_node(rich, (NodePos){0, pos})),
                    *without = patch_node(barren, (NodePos){0, pos});
        for (int i = 0; i < CHUNK_CELLS && !(chunk_is_all(with, BLOCK_AIR) && chunk_is_all(without, BLOCK_AIR)); i++) {
            const BlockId block = chunk_get(with, i);
            if (chunk_get(without, i) != (is_ore(block) ? BLOCK_STONE : block))
                fail_msg("ores changed block %d", chunk_get(without, i));
            if (!is_ore(block)) continue;
            ores++;
            const BlockId above = patch_cell(rich, 0, i >> 10, pos.y * 32 + (i >> 5 & 31) + 1, pos.z * 32 + (i & 31));
            assert_true(above != BLOCK_AIR && above != BLOCK_WATER && !is_leaves(above));
        }
        chunk_release(with);
    }
    assert_true(ores > 10000);
    patch_close(rich);
    patch_close(barren);
}

TEST(some_caves_open_to_the_sky_but_most_ground_is_whole)
{
    const GeneratorSpec bare = with_param(standard(), "forests", 0);
    Patch *caves = patch_open(bare), *solid = patch_open(with_param(bare, "caves", 0));
    int open = 0, deep = 0, columns = 0;
    for (int64_t x = 0; x < 1024; x += 4)
        for (int64_t z = 0; z < 512; z += 4, columns++) {
            const int64_t ground = patch_top(solid, 0, x, z, SKY, DEEP),
                          drop = ground - patch_top(caves, 0, x, z, ground + 1, DEEP);
            assert_true(drop >= 0);
            open += drop > 0;
            deep += drop >= 8;
        }
    assert_true(deep >= 10 && open < columns / 30);
    patch_close(caves);
    patch_close(solid);
}

TEST(water_never_has_air_beside_or_below_it)
{
    Patch *patch = patch_open(with_param(standard(), "caves", 4));
    for (int lod = 0; lod <= 1; lod++) {
        int64_t water = 0;
        for (int64_t x = -96 >> lod; x < 160 >> lod; x++)
            for (int64_t z = -300 >> lod; z < -40 >> lod; z++)
                for (int64_t y = -1; patch_cell(patch, lod, x, y, z) == BLOCK_WATER; y--, water++)
                    if (!patch_cell(patch, lod, x + 1, y, z) || !patch_cell(patch, lod, x - 1, y, z) ||
                        !patch_cell(patch, lod, x, y, z + 1) || !patch_cell(patch, lod, x, y, z - 1) ||
                        !patch_cell(patch, lod, x, y - 1, z))
                        fail_msg("water at %d, %d, %d of level %d meets air", (int)x, (int)y, (int)z, lod);
        assert_true(water > 2000);
    }
    patch_close(patch);
}

TEST(amounts_of_cave_and_ore_have_their_effect)
{
    static const double amounts[] = {0, 0.4, 1, 2.5};
    int64_t air_before = 0, ore_before = 0, counts[BLOCK_BUILTIN_COUNT];
    for (size_t i = 0; i < COUNT_OF(amounts); i++) {
        count_underground(with_param(standard(), "caves", amounts[i]), -5, counts);
        assert_true(i ? counts[BLOCK_AIR] > air_before * 3 / 2 : counts[BLOCK_AIR] == 0);
        air_before = counts[BLOCK_AIR];

        count_underground(with_param(standard(), "ores", amounts[i]), -5, counts);
        const int64_t ore = counts[BLOCK_COAL_ORE] + counts[BLOCK_IRON_ORE] + counts[BLOCK_GOLD_ORE];
        assert_true(i ? ore > ore_before * 3 / 2 : ore == 0);
        ore_before = ore;
    }
}

static Survey survey_with(const char *name, double value)
{
    return survey(with_param(standard(), name, value), -4, -4);
}

TEST(parameters_of_the_surface_have_their_effect)
{
    const Survey usual = survey_with("scale", 1);
    assert_int_equal(survey_with("forests", 0).forest, 0);
    assert_in_range(survey_with("forests", 0.5).forest, 1, usual.forest * 2 / 3);
    assert_true(survey_with("forests", 2).forest > usual.forest * 4 / 3);
    assert_int_equal(survey_with("oceans", 0).blocks[BLOCK_WATER], 0);
    assert_true(survey_with("oceans", 2).blocks[BLOCK_WATER] > usual.blocks[BLOCK_WATER] * 4 / 3);
    assert_in_range(survey_with("height_range", 120).highest, 64, 128);
    assert_in_range(survey_with("height_range", 1500).highest, 1000, 1536);
    assert_true(survey_with("scale", 4).roughness < usual.roughness * 2 / 3);
}

TEST(the_land_rises_with_the_sea_level)
{
    const GeneratorSpec solid = with_param(standard(), "caves", 0);
    Patch *usual = patch_open(solid), *raised = patch_open(with_param(solid, "sea_level", 1000003));
    int wet = 0;
    for (int64_t z = 0; z > -900; z--) {
        const int64_t top = patch_top(usual, 0, -60, z, SKY, DEEP);
        assert_int_equal(patch_top(raised, 0, -60, z, 1000003 + SKY, 1000003 + DEEP), top + 1000003);
        if (patch_cell(raised, 0, -60, top + 1000003, z) != BLOCK_WATER) continue;
        assert_int_equal(top, -1);
        wet++;
    }
    assert_true(wet > 20);
    patch_close(usual);
    patch_close(raised);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_land_is_as_varied_at_the_ends_of_the_range_as_at_the_origin),
        cmocka_unit_test(fine_land_at_the_ends_of_the_range_is_neither_stepped_nor_flat),
        cmocka_unit_test(coal_is_shallow_and_gold_is_deep),
        cmocka_unit_test(ores_replace_only_buried_stone),
        cmocka_unit_test(some_caves_open_to_the_sky_but_most_ground_is_whole),
        cmocka_unit_test(water_never_has_air_beside_or_below_it),
        cmocka_unit_test(amounts_of_cave_and_ore_have_their_effect),
        cmocka_unit_test(parameters_of_the_surface_have_their_effect),
        cmocka_unit_test(the_land_rises_with_the_sea_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
