/* Specs, bounds and spawns, and the three simpler generators. */
#include "tests/unit/terrain_patch.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <string.h>

static void assert_refused(GeneratorSpec spec, const char *words)
{
    Generator *generator;
    assert_int_equal(generator_create(&spec, &generator), STATUS_INVALID);
    if (!strstr(status_detail(), words)) fail_msg("\"%s\" does not mention %s", status_detail(), words);
}

static GeneratorSpec layers_of(const GeneratorLayer *layers, uint32_t count)
{
    GeneratorSpec spec = standard_spec(GENERATOR_LAYERS, 0);
    spec.layer_count = count;
    memcpy(spec.layers, layers, count * sizeof *layers);
    return spec;
}

TEST(a_bad_spec_is_refused_by_name)
{
    for (GeneratorKind kind = 0; kind < GENERATOR_COUNT; kind++) {
        GeneratorSpec spec = standard_spec(kind, 1);
        int count;
        const GeneratorParam *params = generator_params(kind, &count);
        for (const GeneratorParam *param = params; count > 0; param++, count--) {
            assert_refused(with_param(spec, param->name, param->least - 1), param->name);
            assert_refused(with_param(spec, param->name, param->most + 1), param->name);
            assert_refused(with_param(spec, param->name, NAN), param->name);
            if (param->whole) assert_refused(with_param(spec, param->name, param->standard + 0.5), "whole");
        }
        assert_refused(with_bounds(spec, box_nowhere), "bounds");
        assert_refused(with_bounds(spec, (VoxelBox){{{0, 0, 0}}, {{1, VOXEL_MAX + 1, 1}}}), "bounds");
        spec.version++;
        assert_refused(spec, "generator_version");
    }
    assert_refused(layers_of((GeneratorLayer[]){{BLOCK_STONE, 5}, {BLOCK_DIRT, 5}}, 2), "layers[1].below");
    assert_refused(layers_of((GeneratorLayer[]){{BLOCK_STONE, INT64_MAX}}, 1), "layers[0].below");
}

/* Mostly for the sanitizers, which see any overflow on the way. */
TEST(extreme_parameters_give_rock_below_and_sky_above)
{
    Random random = {1};
    for (int round = 0; round < 16; round++) {
        GeneratorSpec spec =
            standard_spec(round % 2 ? GENERATOR_DENSITY : GENERATOR_TERRAIN, round < 8 ? INT64_MIN : INT64_MAX);
        int count;
        const GeneratorParam *params = generator_params(spec.kind, &count);
        for (int i = 0; i < count; i++)
            spec.params[i] = (round >> (1 + i % 3) ^ i / 3) & 1 ? params[i].most : params[i].least;
        Patch *patch = patch_open(spec);
        const int64_t sea = spec.kind == GENERATOR_TERRAIN ? (int64_t)spec.params[0] : 0;
        for (int lod = 0; lod <= LOD_MAX; lod++) {
            const int64_t x = (random_next(&random) & 1 ? VOXEL_MIN : VOXEL_MAX) >> lod,
                          z = random_between(&random, -999, 999);
            assert_int_equal(patch_cell(patch, lod, x, (sea + 2200) >> lod, z), BLOCK_AIR);
            assert_int_equal(patch_cell(patch, lod, x, VOXEL_MAX >> lod, z), BLOCK_AIR);
            assert_true(patch_top(patch, lod, x, z, sea >> lod, (sea - 3000) >> lod) >= (sea - 3000) >> lod);
            assert_true(patch_top(patch, lod, x, z, (VOXEL_MIN >> lod) + 200, VOXEL_MIN >> lod) >= VOXEL_MIN >> lod);
        }
        patch_close(patch);
    }
}

TEST(one_scratch_serves_generators_in_turn)
{
    const GeneratorSpec standard = standard_spec(GENERATOR_TERRAIN, 1);
    const GeneratorSpec specs[] = {
        standard,
        standard_spec(GENERATOR_TERRAIN, 2),
        standard,
        with_param(standard, "sea_level", 3),
        standard,
        with_bounds(standard, (VoxelBox){{{0, 0, 0}}, {{70, 9, 70}}}),
        standard_spec(GENERATOR_DENSITY, 1),
    };
    GeneratorScratch *shared = generator_scratch_create();
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        Patch *patch = patch_open(specs[i]);
        const NodePos node = {2, {{0, 0, 0}}};
        Chunk *chunk = generator_generate(patch_generator(patch), shared, node);
        assert_int_equal(chunk_hash(chunk), chunk_hash(patch_node(patch, node)));
        chunk_release(chunk);
        patch_close(patch);
    }
    generator_scratch_destroy(shared);
}

TEST(a_bounded_world_is_the_endless_one_cut_to_its_bounds)
{
    const VoxelBox bounds = {{{-33, -20, 5}}, {{9, 24, 40}}}, around = box_grown(bounds, 2);
    for (GeneratorKind kind = 0; kind < GENERATOR_COUNT; kind++) {
        Patch *endless = patch_open(standard_spec(kind, 1)),
              *bounded = patch_open(with_bounds(standard_spec(kind, 1), bounds));
        for (int64_t x = around.min.x; x <= around.max.x; x++)
            for (int64_t y = around.min.y; y <= around.max.y; y++)
                for (int64_t z = around.min.z; z <= around.max.z; z++) {
                    bool inside = box_contains(bounds, (VoxelPos){{x, y, z}});
                    assert_int_equal(patch_cell(bounded, 0, x, y, z),
                                     inside ? patch_cell(endless, 0, x, y, z) : BLOCK_AIR);
                }
        patch_close(endless);
        patch_close(bounded);
    }
}

TEST(layers_end_just_under_their_heights)
{
    Patch *meadow = patch_open(standard_spec(GENERATOR_LAYERS, 1));
    assert_int_equal(patch_cell(meadow, 0, 5, 0, -5), BLOCK_AIR);
    assert_int_equal(patch_cell(meadow, 0, 5, -2, -5), BLOCK_DIRT);
    assert_int_equal(patch_cell(meadow, 0, VOXEL_MAX, VOXEL_MIN, 0), BLOCK_STONE);
    for (int lod = 0; lod <= LOD_MAX; lod++) assert_int_equal(patch_cell(meadow, lod, 5, -1, -5), BLOCK_GRASS);
    patch_close(meadow);

    Patch *mine =
        patch_open(layers_of((GeneratorLayer[]){{300, -33}, {BLOCK_AIR, 31}, {65535, 32}, {BLOCK_SAND, 33}}, 4));
    for (int y = -70; y < 70; y++)
        assert_int_equal(patch_cell(mine, 0, y, y, -y), y < -33   ? 300
                                                        : y == 31 ? 65535
                                                        : y == 32 ? BLOCK_SAND
                                                                  : BLOCK_AIR);
    patch_close(mine);
}

TEST(a_thin_layer_shows_at_every_level_within_a_cell_of_its_place)
{
    for (int64_t y = -130; y <= 130; y += 13) {
        Patch *patch = patch_open(layers_of((GeneratorLayer[]){{BLOCK_AIR, y}, {700, y + 1}}, 2));
        for (int lod = 0; lod <= LOD_MAX; lod++) {
            int64_t top = patch_top(patch, lod, 3, 3, 200, -200);
            assert_in_range(top - (y >> lod) + 1, 0, 2);
            assert_int_equal(patch_cell(patch, lod, 3, top, 3), 700);
        }
        patch_close(patch);
    }
}

TEST(empty_is_air)
{
    Patch *patch =
        patch_open(with_bounds(standard_spec(GENERATOR_EMPTY, 1), (VoxelBox){{{-99, -99, -99}}, {{99, 99, 99}}}));
    for (int lod = 0; lod <= LOD_MAX; lod++) {
        const NodePos node = {lod, {{0, -1, 0}}};
        int64_t lowest, highest;
        assert_true(chunk_is_all(patch_node(patch, node), BLOCK_AIR));
        assert_false(generator_may_have_surface(patch_generator(patch), patch_scratch(patch), node));
        assert_false(generator_top_range(patch_generator(patch), patch_scratch(patch), lod, 0, 0, &lowest, &highest));
    }
    patch_close(patch);
}

TEST(density_has_caverns_overhangs_and_floating_land_with_grass_on_top)
{
    Patch *patch = patch_open(standard_spec(GENERATOR_DENSITY, 1));
    int caverns = 0, overhangs = 0, floating = 0;
    for (int64_t x = 0; x < 4000; x += 67)
        for (int64_t z = 0; z < 32; z += 8) {
            BlockId above = BLOCK_AIR;
            for (int64_t y = 256, underside = 0; y >= -200; y--) {
                const BlockId block = patch_cell(patch, 0, x, y, z);
                if (y > -100) assert_int_equal(block == BLOCK_GRASS, block != BLOCK_AIR && above == BLOCK_AIR);
                if (above == BLOCK_GRASS) assert_true(block == BLOCK_DIRT || block == BLOCK_AIR || y <= -100);
                if (block == BLOCK_AIR && above != BLOCK_AIR) {
                    underside = y;
                    caverns += y < -110;
                    overhangs += y > -40 && y < 70;
                }
                floating += block != BLOCK_AIR && above == BLOCK_AIR && underside > 90 && underside - y > 60;
                above = block;
            }
        }
    assert_true(caverns > 5 && overhangs > 5 && floating > 5);
    patch_close(patch);
}

typedef struct {
    int64_t solid, grass;
} Census;

static Census density_census(const char *name, double value)
{
    Patch *patch = patch_open(with_param(standard_spec(GENERATOR_DENSITY, 1), name, value));
    int64_t counts[BLOCK_BUILTIN_COUNT] = {0};
    patch_count(patch, 2, (ChunkBox){{{0, 0, 0}}, {{3, 1, 3}}}, counts);
    patch_close(patch);
    return (Census){counts[BLOCK_STONE] + counts[BLOCK_GRASS], counts[BLOCK_GRASS]};
}

TEST(each_density_parameter_has_its_effect)
{
    const Census standard = density_census("threshold", 0);
    assert_true(density_census("threshold", 0.3).solid < standard.solid / 2);
    assert_true(density_census("threshold", -0.3).solid > standard.solid * 3 / 2);
    assert_true(density_census("height_range", 64).solid < standard.solid / 2);
    /* Smaller forms have more top for their bulk. */
    const Census fine = density_census("scale", 0.4);
    assert_true(fine.grass * standard.solid > standard.grass * fine.solid * 5 / 4);
}

/* Returns the block underfoot. */
static BlockId check_spawn(GeneratorSpec spec, VoxelPos *spawn)
{
    Patch *patch = patch_open(spec);
    *spawn = generator_spawn(patch_generator(patch), patch_scratch(patch));
    assert_true(box_contains(spec.bounds, *spawn) ||
                box_contains(spec.bounds, (VoxelPos){{spawn->x, spawn->y - 1, spawn->z}}));
    const int64_t top = patch_top(patch, 0, spawn->x, spawn->z, spawn->y + 600, spawn->y - 1);
    assert_true(top < spawn->y);
    const BlockId ground = patch_cell(patch, 0, spawn->x, spawn->y - 1, spawn->z);
    patch_close(patch);
    return ground;
}

static bool is_dry_ground(BlockId block)
{
    return block != BLOCK_AIR && block != BLOCK_WATER && !is_leaves(block) && !is_wood(block);
}

TEST(spawn_is_on_dry_ground_under_the_open_sky)
{
    VoxelPos spawn;
    for (int seed = 0; seed < 24; seed++) {
        GeneratorSpec spec = standard_spec(GENERATOR_TERRAIN, seed);
        if (seed % 4 == 1) spec = with_param(with_param(spec, "forests", 4), "caves", 4);
        if (seed % 4 == 2) spec = with_param(spec, "oceans", 3);
        assert_true(is_dry_ground(check_spawn(spec, &spawn)));
        assert_true(llabs(spawn.x) < 64 && llabs(spawn.z) < 64 && spawn.y >= 0);
        if (seed < 8) assert_int_equal(check_spawn(standard_spec(GENERATOR_DENSITY, seed), &spawn), BLOCK_GRASS);
    }
    assert_int_equal(check_spawn(standard_spec(GENERATOR_LAYERS, 1), &spawn), BLOCK_GRASS);
    assert_int_equal(check_spawn(standard_spec(GENERATOR_EMPTY, 1), &spawn), BLOCK_AIR);
}

TEST(spawn_finds_land_inside_the_bounds_or_stands_on_top_of_them)
{
    VoxelPos spawn;
    const GeneratorSpec terrain = standard_spec(GENERATOR_TERRAIN, 1);
    Random random = {2};
    for (int round = 0; round < 10; round++) {
        const int64_t x = round ? random_between(&random, VOXEL_MIN, VOXEL_MAX - 15000) : VOXEL_MAX - 15000;
        const VoxelBox bounds = {{{x, -60, VOXEL_MIN}}, {{x + 15000, 40, VOXEL_MIN + 15000}}};
        assert_true(is_dry_ground(check_spawn(with_bounds(terrain, bounds), &spawn)));
        assert_true(box_contains(bounds, spawn) && spawn.y >= 0);
    }
    for (GeneratorKind kind = 0; kind < GENERATOR_EMPTY; kind++) {
        const VoxelBox buried = {{{100, -900, 100}}, {{199, -801, 199}}};
        assert_true(is_dry_ground(check_spawn(with_bounds(standard_spec(kind, 1), buried), &spawn)));
        assert_int_equal(spawn.y, -800);
        const VoxelBox aloft = {{{100, 900, 100}}, {{199, 999, 199}}};
        assert_int_equal(check_spawn(with_bounds(standard_spec(kind, 1), aloft), &spawn), BLOCK_AIR);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_spec_is_refused_by_name),
        cmocka_unit_test(extreme_parameters_give_rock_below_and_sky_above),
        cmocka_unit_test(one_scratch_serves_generators_in_turn),
        cmocka_unit_test(a_bounded_world_is_the_endless_one_cut_to_its_bounds),
        cmocka_unit_test(layers_end_just_under_their_heights),
        cmocka_unit_test(a_thin_layer_shows_at_every_level_within_a_cell_of_its_place),
        cmocka_unit_test(empty_is_air),
        cmocka_unit_test(density_has_caverns_overhangs_and_floating_land_with_grass_on_top),
        cmocka_unit_test(each_density_parameter_has_its_effect),
        cmocka_unit_test(spawn_is_on_dry_ground_under_the_open_sky),
        cmocka_unit_test(spawn_finds_land_inside_the_bounds_or_stands_on_top_of_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
