/* The palette and veins against the plain land, and the heightmap against its formula in floating point. */
#include "tests/unit/sample_chunks.h"
#include "tests/unit/terrain_patch.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { ORE = BLOCK_BUILTIN_COUNT, WIDE_ORE = 1000, SEA = 9, LOW = -20, HIGH = 150 };

static GeneratorSpec hills(double scale)
{
    const GeneratorSpec spec = with_param(standard_spec(GENERATOR_HEIGHTMAP, 1), "scale", scale);
    return with_param(with_param(with_param(spec, "low", LOW), "high", HIGH), "sea_level", SEA);
}

static GeneratorSpec with_vein(GeneratorSpec spec, GeneratorVein vein)
{
    spec.veins[spec.vein_count++] = vein;
    return spec;
}

static double grey_at(double column, double row)
{
    const Elevation *picture = sample_elevation();
    return picture
        ->values[(int)fmin(row, picture->height - 1) * picture->width + (int)fmin(column, picture->width - 1)];
}

static int64_t expected_top(double scale, int64_t x, int64_t z)
{
    const double column = floor((double)x / scale), row = floor((double)z / scale);
    const double east = (double)x / scale - column, south = (double)z / scale - row;
    const double grey = (grey_at(column, row) * (1 - east) + grey_at(column + 1, row) * east) * (1 - south) +
                        (grey_at(column, row + 1) * (1 - east) + grey_at(column + 1, row + 1) * east) * south;
    return (int64_t)floor(LOW + (HIGH - LOW) * grey / 65535 + 0.5);
}

static int64_t ground_top(Patch *patch, int lod, int64_t x, int64_t z)
{
    int64_t y = patch_top(patch, lod, x, z, (HIGH >> lod) + 2, -200);
    while (patch_cell(patch, lod, x, y, z) == BLOCK_WATER) y--;
    return y;
}

TEST(the_ground_follows_the_picture_and_ends_with_it)
{
    static const double scales[] = {1, 0.25, 4};
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        Patch *patch = patch_open(hills(scales[i]));
        const int64_t width = (int64_t)ceil(200 * scales[i]), depth = (int64_t)ceil(150 * scales[i]);
        for (int round = 0; round < 600; round++) {
            const int64_t x = round % 9 ? random_between(&random, 0, LESSER(width - 1, 220)) : width - 1,
                          z = round % 7 ? random_between(&random, 0, LESSER(depth - 1, 100)) : depth - 1;
            const int64_t top = expected_top(scales[i], x, z);
            assert_int_equal(ground_top(patch, 0, x, z), top);
            assert_int_equal(patch_top(patch, 0, x, z, HIGH, LOW), GREATER(top, SEA - 1));
            const BlockId cover = patch_cell(patch, 0, x, top, z);
            assert_true(cover == BLOCK_STONE || cover == (top < SEA ? BLOCK_SAND : BLOCK_GRASS));
            assert_int_equal(patch_cell(patch, 0, x, top - 3, z), cover == BLOCK_GRASS ? BLOCK_DIRT : cover);
            assert_int_equal(patch_cell(patch, 0, x, top - 4, z), BLOCK_STONE);
            const int64_t rise =
                llabs(expected_top(scales[i], x + 1, z) - expected_top(scales[i], GREATER(x - 1, 0), z));
            if (rise > 3) assert_int_equal(cover, BLOCK_STONE);
        }
        assert_int_equal(patch_cell(patch, 0, 0, VOXEL_MIN, 0), BLOCK_STONE);
        const int64_t outside[][2] = {{-1, 0}, {0, -1}, {width, 0}, {0, depth}};
        for (size_t k = 0; k < COUNT_OF(outside); k++)
            assert_int_equal(patch_top(patch, 0, outside[k][0], outside[k][1], HIGH, -99), -100);
        patch_close(patch);
    }
}

TEST(a_coarse_column_is_like_the_voxels_at_its_middle)
{
    Random random = {2};
    Patch *patch = patch_open(hills(2));
    for (int round = 0; round < 700; round++) {
        const int lod = 1 + round % LOD_MAX;
        const int64_t x = random_between(&random, 0, 255) >> lod, z = random_between(&random, 0, 255) >> lod;
        const int64_t middle_x = (2 * x + 1) << lod >> 1, middle_z = (2 * z + 1) << lod >> 1;
        const int64_t top = expected_top(2, middle_x, middle_z), cell = ground_top(patch, lod, x, z);
        assert_true(llabs((cell + 1) * (1 << lod) - (top + 1)) <= 3 << lod >> 1);
        assert_int_equal(patch_cell(patch, lod, x, cell, z), patch_cell(patch, 0, middle_x, top, middle_z));
        assert_int_equal(patch_cell(patch, lod, x, cell + 1, z), top + 1 < SEA ? BLOCK_WATER : BLOCK_AIR);

        int64_t lowest, highest;
        const int64_t shown = patch_top(patch, lod, x, z, (HIGH >> lod) + 2, -200);
        assert_true(generator_top_range(patch_generator(patch), patch_scratch(patch), lod, (int32_t)(x / CHUNK_SIDE),
                                        (int32_t)(z / CHUNK_SIDE), &lowest, &highest));
        assert_true(lowest >> lod <= shown && highest >> lod >= shown);
        for (int level = 0; level <= LOD_MAX; level++) {
            const NodePos node = {level, voxel_chunk((VoxelPos){{middle_x >> level, top >> level, middle_z >> level}})};
            assert_true(generator_may_have_surface(patch_generator(patch), patch_scratch(patch), node));
        }
    }
    assert_false(generator_may_have_surface(patch_generator(patch), patch_scratch(patch), (NodePos){0, {{3, -3, 3}}}));
    assert_false(generator_may_have_surface(patch_generator(patch), patch_scratch(patch), (NodePos){0, {{3, 6, 3}}}));
    assert_true(generator_may_have_surface(patch_generator(patch), patch_scratch(patch), (NodePos){0, {{12, -9, 3}}}));
    patch_close(patch);
}

/* Mostly for the sanitizers. */
TEST(extreme_heights_and_scales_give_rock_below_and_sky_above)
{
    for (int round = 0; round < 4; round++) {
        GeneratorSpec spec = with_param(with_param(hills(round & 1 ? 1024 : 0.0625), "low", -1e6), "high", 1e6);
        Patch *patch = patch_open(with_param(spec, "sea_level", round & 2 ? 1e6 : -1e6));
        const VoxelPos spawn = generator_spawn(patch_generator(patch), patch_scratch(patch));
        assert_int_equal(patch_top(patch, 0, spawn.x, spawn.z, spawn.y + 40, spawn.y - 1), spawn.y - 1);
        for (int lod = 0; lod <= LOD_MAX; lod++) {
            assert_int_equal(patch_cell(patch, lod, 0, VOXEL_MIN >> lod, 0), BLOCK_STONE);
            assert_int_equal(patch_cell(patch, lod, 0, VOXEL_MAX >> lod, 0), BLOCK_AIR);
        }
        patch_close(patch);
    }
}

static BlockId under_spawn(GeneratorSpec spec)
{
    Patch *patch = patch_open(spec);
    const VoxelPos spawn = generator_spawn(patch_generator(patch), patch_scratch(patch));
    assert_true(patch_top(patch, 0, spawn.x, spawn.z, spawn.y + 200, spawn.y - 1) < spawn.y);
    const BlockId block = patch_cell(patch, 0, spawn.x, spawn.y - 1, spawn.z);
    patch_close(patch);
    return block;
}

TEST(spawn_is_on_the_best_ground_that_there_is)
{
    assert_int_equal(under_spawn(with_param(hills(8), "sea_level", 100)), BLOCK_GRASS);
    GeneratorSpec flooded = with_param(hills(8), "sea_level", 500), bare = standard_spec(GENERATOR_TERRAIN, 1);
    assert_int_equal(under_spawn(flooded), BLOCK_WATER);
    flooded.palette[BLOCK_WATER] = BLOCK_AIR;
    assert_int_equal(under_spawn(flooded), BLOCK_SAND);
    bare.palette[BLOCK_GRASS] = bare.palette[BLOCK_DRY_GRASS] = bare.palette[BLOCK_DIRT] = BLOCK_AIR;
    assert_int_equal(under_spawn(bare), BLOCK_STONE);
    assert_int_equal(under_spawn(with_bounds(hills(1), (VoxelBox){{{-9, -90, -9}}, {{50, -60, 50}}})), BLOCK_STONE);
}

TEST(a_palette_swaps_blocks_at_every_level_and_nothing_else)
{
    for (int round = 0; round < 4; round++) {
        GeneratorSpec spec = round & 1 ? hills(3) : standard_spec(GENERATOR_TERRAIN, 1);
        Patch *plain = patch_open(spec);
        for (int block = 1; block < BLOCK_BUILTIN_COUNT; block++)
            spec.palette[block] = (BlockId)(block * (round & 2 ? 100 : 7) % (round & 2 ? 2001 : 22));
        Patch *own = patch_open(spec);
        for (int i = 0; i < 3 * LOD_COUNT; i++) {
            const NodePos node = {i / 3, {{0, i % 3 - 2, 0}}};
            const Chunk *before = patch_node(plain, node), *after = patch_node(own, node);
            int wrong = 0;
            for (int cell = 0; cell < CHUNK_CELLS; cell++)
                wrong += chunk_get(after, cell) != spec.palette[chunk_get(before, cell)];
            assert_int_equal(wrong, 0);
        }
        patch_close(plain);
        patch_close(own);
    }
}

/* In percent of the vein's host, which must be all that changes. */
static double measure_vein(GeneratorSpec spec, GeneratorVein vein, int lod, ChunkBox nodes)
{
    Patch *plain = patch_open(spec), *own = patch_open(with_vein(spec, vein));
    int64_t hosts = 0, taken = 0, strays = 0;
    FOR_EACH_CHUNK (pos, nodes) {
        const Chunk *before = patch_node(plain, (NodePos){lod, pos}), *after = patch_node(own, (NodePos){lod, pos});
        for (int cell = 0; cell < CHUNK_CELLS; cell++) {
            const int64_t y =
                ((int64_t)pos.y * CHUNK_SIDE + cell / CHUNK_SIDE % CHUNK_SIDE) * (1 << lod) + (1 << lod >> 1);
            const bool is_host = chunk_get(before, cell) == vein.in && y >= vein.above && y < vein.below;
            hosts += is_host;
            if (chunk_get(after, cell) != chunk_get(before, cell))
                ++*(is_host && chunk_get(after, cell) == vein.block ? &taken : &strays);
        }
    }
    assert_int_equal(strays, 0);
    patch_close(plain);
    patch_close(own);
    return 100 * (double)taken / (double)hosts;
}

TEST(a_vein_takes_its_share_of_its_host_between_its_heights)
{
    static const double amounts[] = {1, 8, 50, 90, 100};
    for (size_t i = 0; i < COUNT_OF(amounts); i++) {
        const GeneratorSpec spec = i % 2 ? hills(3) : standard_spec(GENERATOR_TERRAIN, 1);
        const GeneratorVein vein = {i % 3 ? WIDE_ORE : ORE, BLOCK_STONE, -121, -39, amounts[i]};
        const int side = i == 0 ? 3 : 1;
        const double share = measure_vein(spec, vein, 0, (ChunkBox){{{0, -4, 0}}, {{side, -2, side}}});
        assert_true(fabs(share - amounts[i]) <= fmin(amounts[i], 100 - amounts[i]) * 0.15);
        const double far_share = measure_vein(spec, vein, 3, (ChunkBox){{{0, -1, 0}}, {{0, -1, 0}}});
        assert_true(far_share == (amounts[i] > 50 ? 100 : 0));
    }
}

/* A node of level 1 spans chunks, so this also finds a pocket that is cut at a chunk's side. */
TEST(level_1_shows_the_same_pockets)
{
    Patch *patch = patch_open(with_vein(hills(1), (GeneratorVein){ORE, BLOCK_STONE, VOXEL_MIN, 0, 20}));
    const ChunkBox cells = {{{0, -64, 0}}, {{31, -33, 31}}};
    int found = 0;
    FOR_EACH_CHUNK (cell, cells) {
        const BlockId block = patch_cell(patch, 1, cell.x, cell.y, cell.z);
        assert_int_equal(block, patch_cell(patch, 0, 2 * cell.x + 1, 2 * cell.y + 1, 2 * cell.z + 1));
        found += block == ORE;
    }
    assert_true(found > CHUNK_CELLS / 10);
    patch_close(patch);
}

/* A vein outside them is refused as one that can match nothing. */
TEST(every_block_keeps_within_its_stratum)
{
    const GeneratorSpec terrain = with_param(standard_spec(GENERATOR_TERRAIN, 1), "scale", 0.125);
    const GeneratorSpec specs[] = {
        with_param(terrain, "sea_level", 13),
        with_param(with_param(terrain, "height_range", 8), "oceans", 0),
        with_param(with_param(terrain, "height_range", 2000), "oceans", 0),
        with_param(terrain, "height_range", 2000),
        hills(1),
        with_param(hills(4), "sea_level", LOW + 1),
    };
    Random random = {3};
    for (size_t which = 0; which < COUNT_OF(specs); which++) {
        Patch *patch = patch_open(specs[which]);
        Stratum listed[BLOCK_BUILTIN_COUNT], by_block[BLOCK_BUILTIN_COUNT] = {{BLOCK_AIR, VOXEL_MIN, VOXEL_MAX}};
        for (int i = generator_strata(patch_generator(patch), listed); i-- > 0;) by_block[listed[i].block] = listed[i];
        for (int round = 0; round < 16; round++) {
            const int32_t reach = specs[which].kind == GENERATOR_TERRAIN ? 99 : 4;
            const int32_t x = (int32_t)random_between(&random, 0, reach),
                          z = (int32_t)random_between(&random, 0, reach);
            int64_t lowest, highest, strays = 0;
            assert_true(generator_top_range(patch_generator(patch), patch_scratch(patch), 0, x, z, &lowest, &highest));
            for (int64_t y = (lowest >> CHUNK_SHIFT) - 1; y <= LESSER(highest, lowest + 64) >> CHUNK_SHIFT; y++) {
                const Chunk *chunk = patch_node(patch, (NodePos){0, {{x, (int32_t)y, z}}});
                for (int cell = 0; cell < CHUNK_CELLS; cell += 5) {
                    const Stratum *stratum = &by_block[chunk_get(chunk, cell)];
                    const int64_t height = y * CHUNK_SIDE + cell / CHUNK_SIDE % CHUNK_SIDE;
                    strays += height < stratum->from || height >= stratum->to;
                }
            }
            assert_int_equal(strays, 0);
        }
        patch_close(patch);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ground_follows_the_picture_and_ends_with_it),
        cmocka_unit_test(a_coarse_column_is_like_the_voxels_at_its_middle),
        cmocka_unit_test(extreme_heights_and_scales_give_rock_below_and_sky_above),
        cmocka_unit_test(spawn_is_on_the_best_ground_that_there_is),
        cmocka_unit_test(a_palette_swaps_blocks_at_every_level_and_nothing_else),
        cmocka_unit_test(a_vein_takes_its_share_of_its_host_between_its_heights),
        cmocka_unit_test(level_1_shows_the_same_pockets),
        cmocka_unit_test(every_block_keeps_within_its_stratum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
