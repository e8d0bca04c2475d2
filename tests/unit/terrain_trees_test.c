#include "tests/unit/terrain_patch.h"
#include "tests/unit/unit.h"

enum { SKY = 300, REACH = 4, SPACING = 5 };

typedef struct {
    VoxelPos foot;
    BlockId wood, leaves;
    int64_t trunk_top;
} Trunk;

typedef struct {
    Patch *patch;
    size_t count;
    Trunk *trunks;
} Wood;

static bool is_bush(const Trunk *trunk)
{
    return trunk->trunk_top == trunk->foot.y && trunk->wood == BLOCK_WOOD;
}

static void find_trunk(Wood *wood, int64_t x, int64_t z)
{
    int64_t y = patch_top(wood->patch, 0, x, z, SKY, 0);
    while (y >= 0 && (is_leaves(patch_cell(wood->patch, 0, x, y, z)) || !patch_cell(wood->patch, 0, x, y, z))) y--;
    const BlockId block = patch_cell(wood->patch, 0, x, y, z);
    if (!is_wood(block)) return;
    Trunk trunk = {
        .foot = {{x, y, z}}, .wood = block, .leaves = patch_cell(wood->patch, 0, x, y + 1, z), .trunk_top = y};
    while (patch_cell(wood->patch, 0, x, trunk.foot.y - 1, z) == block) trunk.foot.y--;
    *ARRAY_PUSH(wood->trunks, wood->count) = trunk;
}

/* Wooded slopes, with many caves under them. */
static const VoxelBox slopes = {{{190, 0, -440}}, {{480, SKY, -120}}};

static int open_wood(void **state)
{
    Wood *wood = *state = memory_zeroed(1, sizeof *wood);
    wood->patch = patch_open(with_param(standard_spec(GENERATOR_TERRAIN, 1), "caves", 4));
    for (int64_t x = slopes.min.x; x <= slopes.max.x; x++)
        for (int64_t z = slopes.min.z; z <= slopes.max.z; z++) find_trunk(wood, x, z);
    return 0;
}

static int close_wood(void **state)
{
    Wood *wood = *state;
    patch_close(wood->patch);
    free(wood->trunks);
    free(wood);
    return 0;
}

static void every_kind_of_tree_grows(void **state)
{
    const Wood *wood = *state;
    int counts[BLOCK_BUILTIN_COUNT] = {0};
    for (size_t i = 0; i < wood->count; i++) {
        counts[wood->trunks[i].wood]++;
        counts[wood->trunks[i].leaves]++;
    }
    for (int block = 0; block < BLOCK_BUILTIN_COUNT; block++)
        if (is_wood(block) || is_leaves(block)) assert_in_range(counts[block], 1, wood->count - 1);
}

static int64_t ground_near(Patch *patch, int64_t x, int64_t y, int64_t z)
{
    for (y += 12;; y--) {
        const BlockId block = patch_cell(patch, 0, x, y, z);
        if (block != BLOCK_AIR && !is_leaves(block) && !is_wood(block)) return y;
    }
}

static void trees_stand_on_firm_and_gentle_grass(void **state)
{
    const Wood *wood = *state;
    Patch *solid = patch_open(with_param(standard_spec(GENERATOR_TERRAIN, 1), "caves", 0));
    for (const Trunk *trunk = wood->trunks; trunk < wood->trunks + wood->count; trunk++) {
        const VoxelPos foot = trunk->foot;
        const BlockId ground = patch_cell(wood->patch, 0, foot.x, foot.y - 1, foot.z);
        assert_true(ground == BLOCK_GRASS || ground == BLOCK_DRY_GRASS);
        assert_int_equal(patch_cell(wood->patch, 0, foot.x, foot.y - 2, foot.z), BLOCK_DIRT);
        assert_true(llabs(ground_near(solid, foot.x + 1, foot.y, foot.z) - (foot.y - 1)) <= 2);
        assert_true(llabs(ground_near(solid, foot.x, foot.y, foot.z + 1) - (foot.y - 1)) <= 2);
    }
    patch_close(solid);
}

static void trees_keep_their_distance_and_stand_in_no_rows(void **state)
{
    const Wood *wood = *state;
    size_t rows[8] = {0};
    for (size_t i = 0; i < wood->count; i++) {
        const VoxelPos foot = wood->trunks[i].foot;
        rows[foot.x & 7]++;
        rows[foot.z & 7]++;
        for (size_t other = 0; other < i; other++) {
            const int64_t dx = wood->trunks[other].foot.x - foot.x, dz = wood->trunks[other].foot.z - foot.z;
            if (dx * dx + dz * dz < SPACING * SPACING) fail_msg("two trees crowd at %d, %d", (int)foot.x, (int)foot.z);
        }
    }
    for (int row = 0; row < 8; row++) assert_in_range(rows[row], wood->count / 6, wood->count / 3);
}

static void crowns_close_around_trunks_across_borders(void **state)
{
    const Wood *wood = *state;
    int crossings[3] = {0};
    for (const Trunk *trunk = wood->trunks; trunk < wood->trunks + wood->count; trunk++) {
        assert_true(is_bush(trunk) || trunk->trunk_top - trunk->foot.y >= 5);
        assert_true(is_leaves(trunk->leaves));
        if (is_bush(trunk)) continue;
        crossings[1] += trunk->foot.y >> CHUNK_SHIFT != (trunk->trunk_top + 1) >> CHUNK_SHIFT;
        for (Face face = 0; face < FACE_COUNT; face++) {
            if (face / 2 == 1) continue;
            VoxelPos beside = {{trunk->foot.x, trunk->trunk_top, trunk->foot.z}};
            beside.axis[face / 2] += face % 2 ? -1 : 1;
            assert_true(is_leaves(patch_cell(wood->patch, 0, beside.x, beside.y, beside.z)));
            crossings[face / 2] += beside.axis[face / 2] >> CHUNK_SHIFT != trunk->foot.axis[face / 2] >> CHUNK_SHIFT;
        }
    }
    for (int axis = 0; axis < 3; axis++) assert_true(crossings[axis] >= 10);
}

/* A crown cut at a border would leave far more edges of foliage there than elsewhere. */
static void foliage_ends_no_more_often_at_borders(void **state)
{
    const Wood *wood = *state;
    int64_t edges[3][CHUNK_SIDE] = {0}, leaves[3][CHUNK_SIDE] = {0};
    for (int64_t x = slopes.min.x; x <= slopes.max.x; x++)
        for (int64_t z = slopes.min.z; z <= slopes.max.z; z++)
            for (VoxelPos at = {{x, patch_top(wood->patch, 0, x, z, SKY, 0), z}};
                 is_leaves(patch_cell(wood->patch, 0, x, at.y, z)); at.y--)
                for (Face face = 0; face < FACE_COUNT; face++) {
                    VoxelPos next = at;
                    next.axis[face / 2] += face % 2 ? -1 : 1;
                    const int plane = (int)(GREATER(at.axis[face / 2], next.axis[face / 2]) & (CHUNK_SIDE - 1));
                    leaves[face / 2][plane]++;
                    edges[face / 2][plane] += patch_cell(wood->patch, 0, next.x, next.y, next.z) == BLOCK_AIR;
                }
    for (int axis = 0; axis < 3; axis++) {
        double worst_inside = 0;
        for (int plane = 1; plane < CHUNK_SIDE; plane++)
            worst_inside = GREATER(worst_inside, (double)edges[axis][plane] / (double)leaves[axis][plane]);
        assert_true((double)edges[axis][0] / (double)leaves[axis][0] < worst_inside * 1.1);
    }
}

/* Raising the sea moves every tree across the borders in y, and must change nothing else. */
static void a_tree_is_the_same_wherever_borders_cut_its_height(void **state)
{
    const Wood *wood = *state;
    const GeneratorSpec solid = with_param(standard_spec(GENERATOR_TERRAIN, 1), "caves", 0);
    Patch *raised = patch_open(with_param(solid, "sea_level", 13)), *usual = patch_open(solid);
    for (size_t i = 0; i < wood->count; i += 7) {
        const VoxelPos foot = wood->trunks[i].foot;
        for (int64_t x = foot.x - REACH; x <= foot.x + REACH; x++)
            for (int64_t y = foot.y; y < foot.y + 20; y++) {
                const BlockId block = patch_cell(usual, 0, x, y, foot.z),
                              moved = patch_cell(raised, 0, x, y + 13, foot.z);
                assert_int_equal(is_ore(block) ? BLOCK_STONE : block, is_ore(moved) ? BLOCK_STONE : moved);
            }
    }
    patch_close(usual);
    patch_close(raised);
}

static void levels_one_and_two_show_the_same_trees(void **state)
{
    const Wood *wood = *state;
    for (int lod = 1; lod <= 2; lod++)
        for (const Trunk *trunk = wood->trunks; trunk < wood->trunks + wood->count; trunk++) {
            if (is_bush(trunk)) continue;
            const int64_t x = trunk->foot.x >> lod, z = trunk->foot.z >> lod;
            const int64_t top = patch_top(wood->patch, lod, x, z, SKY >> lod, 0);
            assert_true(is_leaves(patch_cell(wood->patch, lod, x, top, z)));
            assert_true(top >= (trunk->trunk_top >> lod) - 1);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_tree_grows),
        cmocka_unit_test(trees_stand_on_firm_and_gentle_grass),
        cmocka_unit_test(trees_keep_their_distance_and_stand_in_no_rows),
        cmocka_unit_test(crowns_close_around_trunks_across_borders),
        cmocka_unit_test(foliage_ends_no_more_often_at_borders),
        cmocka_unit_test(a_tree_is_the_same_wherever_borders_cut_its_height),
        cmocka_unit_test(levels_one_and_two_show_the_same_trees),
    };
    return cmocka_run_group_tests(tests, open_wood, close_wood);
}
