/* Coarse levels, and the two summaries that callers skip work by, against the generated cells. */
#include "tests/unit/terrain_patch.h"
#include "tests/unit/unit.h"

#include <string.h>

enum { SKY = 600, DEEP = -1200 };

typedef enum { LOOK_WATER, LOOK_MEADOW, LOOK_FOREST, LOOK_SNOW, LOOK_BARE, LOOK_COUNT } Look;

static Look look_of(BlockId block)
{
    if (block == BLOCK_WATER) return LOOK_WATER;
    if (block == BLOCK_GRASS || block == BLOCK_DRY_GRASS) return LOOK_MEADOW;
    return is_leaves(block) ? LOOK_FOREST : block == BLOCK_SNOW ? LOOK_SNOW : LOOK_BARE;
}

/* The look of most of the columns near a voxel, which share its chunk. */
static Look look_near(Patch *patch, int64_t x, int64_t z)
{
    int votes[LOOK_COUNT] = {0};
    Look winner = 0;
    for (int i = 0; i < 16; i++) {
        const int64_t near_x = (x & ~15) + i / 4 * 4, near_z = (z & ~15) + i % 4 * 4;
        const Look look = look_of(patch_cell(patch, 0, near_x, patch_top(patch, 0, near_x, near_z, SKY, DEEP), near_z));
        if (++votes[look] > votes[winner]) winner = look;
    }
    return winner;
}

TEST(coarse_terrain_keeps_heights_coasts_and_looks)
{
    Patch *patch = patch_open(with_param(standard_spec(GENERATOR_TERRAIN, 1), "caves", 0));
    Random random = {1};
    for (int lod = 1; lod <= LOD_MAX; lod++) {
        const int64_t side = 1 << lod, tree_height = 20;
        int seen[LOOK_COUNT] = {0}, agreed[LOOK_COUNT] = {0};
        int64_t drift = 0, drift_count = 0;
        for (int round = 0; round < 220; round++) {
            const int64_t x = random_between(&random, -1500, 1500) >> lod,
                          z = random_between(&random, -2500, 500) >> lod;
            const int64_t top = patch_top(patch, lod, x, z, SKY >> lod, DEEP >> lod);
            const Look look = look_of(patch_cell(patch, lod, x, top, z));

            const int64_t middle_x = x * side + side / 2, middle_z = z * side + side / 2;
            const int64_t fine_top = patch_top(patch, 0, middle_x, middle_z, SKY, DEEP);
            const Look fine_look = look_of(patch_cell(patch, 0, middle_x, fine_top, middle_z));
            const int64_t rise = (top + 1) * side - (fine_top + 1);
            if (look == LOOK_FOREST || fine_look == LOOK_FOREST) {
                assert_true(llabs(rise) <= side + tree_height);
            } else {
                assert_int_equal(look == LOOK_WATER, fine_look == LOOK_WATER);
                assert_true(llabs(rise) <= (look == LOOK_WATER ? 0 : side / 2));
                drift += rise;
                drift_count++;
            }
            const Look usual = look_near(patch, middle_x, middle_z);
            seen[usual]++;
            agreed[usual] += look == usual;
        }
        assert_true(llabs(drift) <= drift_count * GREATER(side / 6, 1));
        for (Look look = 0; look < LOOK_BARE; look++)
            if (seen[look] < 5 || agreed[look] * 10 < seen[look] * 6)
                fail_msg("level %d shows look %d in %d of its %d places", lod, look, agreed[look], seen[look]);
    }
    patch_close(patch);
}

TEST(the_sea_is_level_at_any_sea_level)
{
    Patch *patch = patch_open(with_param(standard_spec(GENERATOR_TERRAIN, 1), "sea_level", -37));
    for (int lod = 0; lod <= LOD_MAX; lod++) {
        int64_t level = INT64_MIN;
        for (int64_t x = -300; x < 300; x += 7) {
            const int64_t top = patch_top(patch, lod, x >> lod, -190 >> lod, SKY >> lod, DEEP >> lod);
            if (patch_cell(patch, lod, x >> lod, top, -190 >> lod) != BLOCK_WATER) continue;
            if (level == INT64_MIN) level = top;
            assert_int_equal(top, level);
        }
        assert_true(level != INT64_MIN && llabs((level + 1) * (1 << lod) + 37) <= 1 << lod >> 1);
    }
    patch_close(patch);
}

TEST(coarse_density_agrees_with_the_voxels_at_its_cells_centres)
{
    Patch *patch = patch_open(standard_spec(GENERATOR_DENSITY, 1));
    Random random = {2};
    for (int lod = 1; lod <= LOD_MAX; lod++) {
        const int64_t side = 1 << lod;
        int agreed = 0;
        for (int round = 0; round < 60; round++) {
            const int64_t x = random_between(&random, 0, 999) >> lod, y = random_between(&random, -90, 200) >> lod,
                          z = x / 3;
            const BlockId fine = patch_cell(patch, 0, x * side + side / 2, y * side + side / 2, z * side + side / 2);
            agreed += (fine == BLOCK_AIR) == (patch_cell(patch, lod, x, y, z) == BLOCK_AIR);
        }
        assert_in_range(agreed, lod <= 3 ? 56 : 48, 60);
    }
    patch_close(patch);
}

static bool holds_anything(Patch *patch, VoxelBox bounds, int lod)
{
    bool found = false;
    const ChunkBox nodes = box_nodes(bounds, lod);
    FOR_EACH_CHUNK (pos, nodes) found |= !chunk_is_all(patch_node(patch, (NodePos){lod, pos}), BLOCK_AIR);
    return found;
}

/* A box whose floor is the very top of the land in one of its corners, so that it may hold a single voxel. */
TEST(a_small_world_is_never_wrongly_empty)
{
    Random random = {3};
    for (GeneratorKind kind = 0; kind < GENERATOR_EMPTY; kind++) {
        Patch *endless = patch_open(standard_spec(kind, 1));
        for (int round = 0; round < 8; round++) {
            const int64_t x = random_between(&random, -900, 900), z = random_between(&random, -900, 900);
            const int64_t y = patch_top(endless, 0, x, z, SKY, DEEP), size = round < 4 ? round * 2 : round * 7;
            const VoxelBox bounds = {{{x, y, z}}, {{x + size, y + size, z + size}}};
            Patch *patch = patch_open(with_bounds(standard_spec(kind, 1), bounds));
            for (int lod = 0; lod <= LOD_MAX; lod++)
                if (!holds_anything(patch, bounds, lod))
                    fail_msg("%s, round %d, is empty at level %d", generator_names[kind], round, lod);
            patch_close(patch);
        }
        patch_close(endless);
    }
}

static GeneratorSpec varied_spec(int which)
{
    const GeneratorSpec terrain = standard_spec(GENERATOR_TERRAIN, 1), solid = with_param(terrain, "caves", 0);
    const VoxelBox bounds = {{{-700, -71, -1100}}, {{333, 45, 77}}};
    GeneratorSpec layers = standard_spec(GENERATOR_LAYERS, 1);
    memcpy(layers.layers, (GeneratorLayer[]){{BLOCK_STONE, -65}, {BLOCK_AIR, 62}, {BLOCK_WATER, 65}},
           3 * sizeof(GeneratorLayer));
    switch (which) {
    case 0: return with_param(terrain, "caves", 3);
    case 1: return solid;
    case 2: return with_param(with_param(solid, "scale", 0.125), "sea_level", 19);
    case 3: return with_bounds(terrain, bounds);
    case 4: return with_bounds(solid, bounds);
    case 5: return standard_spec(GENERATOR_DENSITY, 1);
    case 6: return with_bounds(standard_spec(GENERATOR_DENSITY, 1), bounds);
    case 7: return layers;
    default: return with_bounds(layers, bounds);
    }
}

enum { VARIED_SPECS = 9 };

static bool has_open_face(Patch *patch, int lod, VoxelPos cell)
{
    const BlockId block = patch_cell(patch, lod, cell.x, cell.y, cell.z);
    for (Face face = 0; face < FACE_COUNT && block != BLOCK_AIR; face++) {
        VoxelPos next = cell;
        next.axis[face / 2] += face % 2 ? -1 : 1;
        const BlockId other = patch_cell(patch, lod, next.x, next.y, next.z);
        if (other == BLOCK_AIR || (other == BLOCK_WATER && block != BLOCK_WATER)) return true;
    }
    return false;
}

/* Returns how many cells of the column have a face. */
static int check_column_has_its_surfaces_announced(Patch *patch, int lod, int64_t x, int64_t z)
{
    int faces = 0;
    for (int64_t y = patch_top(patch, lod, x, z, SKY >> lod, -80 >> lod); y >= -80 >> lod; y--) {
        if (!has_open_face(patch, lod, (VoxelPos){{x, y, z}})) continue;
        faces++;
        for (int level = lod; level <= LOD_MAX; level++) {
            const NodePos node = {
                level, voxel_chunk((VoxelPos){{x >> (level - lod), y >> (level - lod), z >> (level - lod)}})};
            assert_true(generator_may_have_surface(patch_generator(patch), patch_scratch(patch), node));
        }
        y &= ~(int64_t)(CHUNK_SIDE - 1);
    }
    return faces;
}

TEST(every_node_around_a_face_may_have_a_surface)
{
    Random random = {4};
    for (int which = 0; which < VARIED_SPECS; which++) {
        Patch *patch = patch_open(varied_spec(which));
        int faces = 0;
        /* Level 0 of the endless terrain has the least room for error. */
        for (int round = 0; round < (which <= 2 ? 120 : 24); round++) {
            const int lod = round < 24 ? round % LOD_COUNT : 0;
            const int64_t x = round % 3 ? random_between(&random, -700, 333) : 333,
                          z = random_between(&random, -1100, 77);
            faces += check_column_has_its_surfaces_announced(patch, lod, x >> lod, z >> lod);
        }
        assert_true(faces >= 24);
        patch_close(patch);
    }
}

TEST(sky_solid_rock_and_the_outside_have_no_surface)
{
    Patch *solid = patch_open(varied_spec(1)), *bounded = patch_open(varied_spec(3));
    assert_false(generator_may_have_surface(patch_generator(solid), patch_scratch(solid), (NodePos){0, {{0, 6, -5}}}));
    assert_false(generator_may_have_surface(patch_generator(solid), patch_scratch(solid), (NodePos){0, {{0, -4, 0}}}));
    assert_false(generator_may_have_surface(patch_generator(solid), patch_scratch(solid), (NodePos){7, {{0, 1, 0}}}));
    assert_false(
        generator_may_have_surface(patch_generator(bounded), patch_scratch(bounded), (NodePos){0, {{11, 0, 0}}}));
    patch_close(solid);
    patch_close(bounded);
}

TEST(the_top_range_holds_every_top_and_little_more)
{
    Random random = {5};
    for (int which = 0; which < VARIED_SPECS; which++) {
        const GeneratorSpec spec = varied_spec(which);
        Patch *patch = patch_open(spec);
        /* The first spec needs enough columns to meet cave mouths. */
        for (int round = 0; round < (which == 0 ? 60 : 12); round++) {
            const int lod = round < LOD_COUNT ? round : round % 2;
            const int32_t x = (int32_t)random_between(&random, -23, 11) >> lod,
                          z = (int32_t)random_between(&random, -35, 2) >> lod;
            int64_t lowest = 0, highest = 0, least = INT64_MAX, greatest = INT64_MIN;
            const bool any =
                generator_top_range(patch_generator(patch), patch_scratch(patch), lod, x, z, &lowest, &highest);
            for (int i = 0; i < CHUNK_AREA; i++) {
                const int64_t top = patch_top(patch, lod, x * CHUNK_SIDE + i / CHUNK_SIDE,
                                              z * CHUNK_SIDE + i % CHUNK_SIDE, SKY >> lod, DEEP >> lod);
                if (top < DEEP >> lod) continue;
                least = LESSER(least, top);
                greatest = GREATER(greatest, top);
            }
            assert_int_equal(any, greatest != INT64_MIN);
            if (!any) continue;
            assert_true(lowest >> lod <= least && highest >> lod >= greatest);
            assert_true(lowest >= spec.bounds.min.y && highest <= spec.bounds.max.y);
            if (box_encloses(spec.bounds, box_everywhere))
                assert_true(least - (lowest >> lod) <= 24 && (highest >> lod) - greatest <= 24);
        }
        patch_close(patch);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coarse_terrain_keeps_heights_coasts_and_looks),
        cmocka_unit_test(the_sea_is_level_at_any_sea_level),
        cmocka_unit_test(coarse_density_agrees_with_the_voxels_at_its_cells_centres),
        cmocka_unit_test(a_small_world_is_never_wrongly_empty),
        cmocka_unit_test(every_node_around_a_face_may_have_a_surface),
        cmocka_unit_test(sky_solid_rock_and_the_outside_have_no_surface),
        cmocka_unit_test(the_top_range_holds_every_top_and_little_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
