#include "service/base/memory.h"
#include "service/voxel/formats/minecraft/legacy.h"
#include "service/voxel/formats/minecraft/minecraft.h"
#include "service/voxel/textures/builtin_textures.h"
#include "tests/unit/unit.h"

#include <stdio.h>

static bool knows(const char *path)
{
    char family[BLOCK_NAME_MAX + 1];
    snprintf(family, sizeof family, "minecraft:%s", path);
    return minecraft_is_known(family);
}

TEST(real_names_are_known_and_misspelt_ones_are_not)
{
    const char *const real[] = {"stone",
                                "bricks",
                                "oak_stairs",
                                "light_gray_wool",
                                "grass",
                                "short_grass",
                                "grass_path",
                                "potted_red_tulip",
                                "waxed_weathered_cut_copper_slab",
                                "test_instance_block"};
    const char *const wrong[] = {"",         "ston",           "stones",      "brick",       "oak_stair",
                                 "oak_wall", "light_red_wool", "oak_",        "crimson_log", "stone|",
                                 "(stone)",  "stone[a=b]",     "potted_stone"};
    for (size_t i = 0; i < COUNT_OF(real); i++)
        if (!knows(real[i])) fail_msg("%s is not known", real[i]);
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        if (knows(wrong[i])) fail_msg("%s is known", wrong[i]);
    assert_false(minecraft_is_known("stone"));
    assert_false(minecraft_is_known("mod:stone"));
}

static BlockType type_of(const char *path)
{
    char name[BLOCK_NAME_MAX + 1];
    snprintf(name, sizeof name, "minecraft:%s", path);
    return minecraft_block_type(name, 0);
}

static uint32_t color_of(const char *name)
{
    return minecraft_block_type(name, 0).color;
}

TEST(common_families_get_their_looks)
{
    assert_int_equal(minecraft_block_type("minecraft:water[level=0]", 0).matter, MATTER_LIQUID);
    assert_int_equal(minecraft_block_type("minecraft:water_cauldron", 0).matter, MATTER_SOLID);
    assert_true(minecraft_block_type("minecraft:lime_stained_glass", 0).opacity < 1);
    assert_true(minecraft_block_type("minecraft:bricks", 0).opacity == 1);

    uint32_t red = color_of("minecraft:red_wool");
    assert_true(red >> 16 > 2 * (red >> 8 & 0xff) && red >> 16 > 2 * (red & 0xff));
    assert_int_equal(color_of("minecraft:spruce_stairs[facing=east]"), color_of("minecraft:spruce_planks"));
    assert_int_equal(color_of("minecraft:stone_bricks"), color_of("minecraft:stone"));
    assert_int_not_equal(color_of("minecraft:dark_oak_planks"), color_of("minecraft:oak_planks"));
    assert_int_not_equal(color_of("minecraft:light_blue_wool"), color_of("minecraft:blue_wool"));

    assert_string_equal(type_of("spruce_slab").textures[FACE_POS_X], "planks.735532");
    assert_string_equal(type_of("oak_log[axis=x]").textures[FACE_POS_X], "wood_end");
    assert_string_equal(minecraft_block_type("mod:fir_log[axis=z]", 0).textures[FACE_POS_Z], "wood_end.6b4e2e");
}

TEST(blocks_get_the_shape_that_their_last_word_names)
{
    static const struct {
        const char *path;
        BlockShape shape;
        bool collides;
    } cases[] = {
        {"oak_slab[type=top]", BLOCK_SHAPE_SLAB, true},
        {"cobblestone_wall", BLOCK_SHAPE_WALL, true},
        {"wall_torch", BLOCK_SHAPE_TORCH, false},
        {"oak_wall_sign", BLOCK_SHAPE_NONE, false},
        {"iron_bars", BLOCK_SHAPE_PANE, true},
        {"oak_fence_gate[open=true]", BLOCK_SHAPE_GATE, false},
        {"oak_fence_gate[open=false]", BLOCK_SHAPE_GATE, true},
        {"crimson_stem", BLOCK_SHAPE_PILLAR, true},
        {"melon_stem", BLOCK_SHAPE_PLANT, false},
        {"nether_wart", BLOCK_SHAPE_PLANT, false},
        {"warped_roots", BLOCK_SHAPE_PLANT, false},
        {"torchflower", BLOCK_SHAPE_PLANT, false},
        {"potted_poppy", BLOCK_SHAPE_NONE, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const BlockType type = type_of(cases[i].path);
        if (type.shape != cases[i].shape || type.collides != cases[i].collides || type.outline.count == 0)
            fail_msg("%s has the wrong shape", cases[i].path);
    }
    const char *const cubes[] = {"grass_block",       "bedrock",   "sea_lantern",
                                 "nether_wart_block", "bookshelf", "packed_ice"};
    for (size_t i = 0; i < COUNT_OF(cubes); i++) {
        const BlockType type = type_of(cubes[i]);
        if (block_type_traits(&type) != TRAIT_OPAQUE) fail_msg("%s is no opaque cube", cubes[i]);
    }
}

static void assert_box(const char *name, double x0, double y0, double z0, double x1, double y1, double z1)
{
    const BlockType type = minecraft_block_type(name, 0);
    Outline expected = {0};
    outline_add(&expected, x0, y0, z0, x1, y1, z1);
    if (!outline_equal(&type.outline, &expected)) fail_msg("%s has other boxes", name);
}

TEST(small_blocks_lie_where_their_state_puts_them)
{
    assert_box("minecraft:red_carpet", 0, 0, 0, 16, 1, 16);
    assert_box("minecraft:chest[facing=south,type=left]", 0, 0, 1, 15, 14, 15);
    assert_box("minecraft:stone_button[face=wall,facing=east]", 0, 6, 5, 2, 10, 11);
    assert_box("minecraft:stone_button[face=ceiling,facing=east]", 6, 14, 5, 10, 16, 11);
    assert_box("minecraft:piston[extended=true,facing=up]", 0, 0, 0, 16, 12, 16);
    assert_box("minecraft:chain[axis=x]", 0, 6.5, 6.5, 16, 9.5, 9.5);
    assert_box("minecraft:vine[south=true]", 0, 0, 15.5, 16, 16, 16);
}

TEST(a_mods_block_gets_boxes_but_no_shape)
{
    assert_box("mod:maple_slab[type=top]", 0, 8, 0, 16, 16, 16);
    assert_box("mod:slab_of_maple", 0, 0, 0, 16, 8, 16);
    assert_int_equal(minecraft_block_type("mod:maple_slab", 0).shape, BLOCK_SHAPE_NONE);
    const BlockType flower = minecraft_block_type("mod:moon_flower", 0);
    assert_true(flower.shape == BLOCK_SHAPE_NONE && flower.cutout && !flower.collides);
}

static void assert_turns(const char *path)
{
    const BlockType type = type_of(path);
    for (int i = 0; i < 12; i++) {
        const Turning turn = {i < 4 ? MIRROR_NONE : i < 8 ? MIRROR_X : MIRROR_Z, i % 4};
        BlockState turned;
        char name[BLOCK_NAME_MAX + 1];
        assert_ok(block_state_parse(type.name, &turned));
        block_state_turn(&turned, turn);
        assert_true(block_state_spell(&turned, name));
        Outline expected = type.outline;
        outline_turn(&expected, turn);
        const BlockType other = minecraft_block_type(name, 0);
        if (!outline_equal(&other.outline, &expected)) fail_msg("%s is not %s turned", name, path);
    }
}

TEST(a_turned_states_boxes_are_the_turned_boxes)
{
    const char *const paths[] = {"red_bed[facing=east,part=head]",
                                 "chest[facing=west,type=right]",
                                 "hopper[facing=east]",
                                 "hopper[facing=down]",
                                 "cauldron",
                                 "lever[face=floor,facing=west]",
                                 "grindstone[face=ceiling,facing=south]",
                                 "end_rod[facing=down]",
                                 "chain[axis=z]",
                                 "rail[shape=ascending_east]",
                                 "rail[shape=south_west]",
                                 "rail[shape=east_west]",
                                 "vine[east=true,up=true]",
                                 "redstone_wire[north=side,west=up]",
                                 "bell[attachment=single_wall,facing=east]",
                                 "nether_portal[axis=x]"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) assert_turns(paths[i]);
    for (int rotation = 0; rotation < 16; rotation++) {
        char path[32];
        snprintf(path, sizeof path, "oak_sign[rotation=%d]", rotation);
        assert_turns(path);
    }
}

TEST(light_and_wetness_follow_the_state)
{
    static const struct {
        const char *path;
        int light;
        bool is_wet;
    } cases[] = {
        {"torch", 14, false},
        {"redstone_torch[lit=false]", 0, false},
        {"furnace", 0, false},
        {"furnace[lit=true]", 13, false},
        {"red_candle[candles=3,lit=true]", 9, false},
        {"light[level=4]", 4, false},
        {"lava[level=2]", 15, false},
        {"fire_coral_block", 0, false},
        {"water[level=5]", 0, true},
        {"kelp_plant", 0, true},
        {"lantern[waterlogged=true]", 15, true},
        {"oak_slab[waterlogged=false]", 0, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const BlockType type = type_of(cases[i].path);
        if (type.light != cases[i].light || type.is_wet != cases[i].is_wet) fail_msg("%s is wrong", cases[i].path);
    }
}

TEST(light_is_filtered_as_in_the_game)
{
    static const struct {
        LightFilter filter;
        const char *paths[12];
    } cases[] = {
        {FILTER_OPAQUE,
         {"stone", "tinted_glass", "packed_ice", "soul_sand", "mud", "glowstone", "oak_slab[type=double]"}},
        {FILTER_DIM,
         {"oak_leaves", "ice", "cobweb", "slime_block", "red_shulker_box", "trial_spawner", "water", "lava", "kelp",
          "oak_stairs[waterlogged=true]", "copper_grate[waterlogged=true]"}},
        {FILTER_CLEAR,
         {"glass", "red_stained_glass", "barrier", "light", "copper_grate", "oak_slab", "oak_stairs", "torch"}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (const char *const *path = cases[i].paths; *path; path++) {
            const BlockType type = type_of(*path);
            if (block_type_filter(&type) != cases[i].filter) fail_msg("%s is wrong", *path);
        }
}

TEST(any_name_gives_valid_boxes_and_textures_that_exist)
{
    const char *const paths[] = {
        "",      "[",         "oak_sign", "rail",         "vine",     "hopper",  "snow",     "light",       "lever",
        "wheat", "sunflower", "oak_door", "chorus_plant", "campfire", "potted_", "farmland", "what_is_this"};
    const char *const endings[] = {"",
                                   "[]",
                                   "[=,]",
                                   "[facing=up,face=7,axis=w]",
                                   "[rotation=-3,level=99999999999999999999]",
                                   "[shape=ascending_,layers=0]",
                                   "[north=true,east=true,south=true,west=true,up=true,down=true]"};
    for (size_t i = 0; i < COUNT_OF(paths) * COUNT_OF(endings); i++) {
        char path[128];
        snprintf(path, sizeof path, "%s%s", paths[i / COUNT_OF(endings)], endings[i % COUNT_OF(endings)]);
        const BlockType type = type_of(path);
        assert_in_range(type.light, 0, LIGHT_MAX);
        for (uint32_t box = 0; box < type.outline.count; box++) assert_true(cuboid_is_valid(type.outline.boxes[box]));
        Buffer png = {0};
        assert_true(builtin_texture_png(type.textures[FACE_POS_X], &png));
        assert_true(builtin_texture_png(type.textures[FACE_POS_Y], &png));
        buffer_free(&png);
    }
}

TEST(every_numeric_block_is_a_state_of_the_version_that_it_claims)
{
    char name[BLOCK_NAME_MAX + 1], upgraded[BLOCK_NAME_MAX + 1];
    Random random = {3};
    for (LegacyKey cell = 0; cell < 256 << 4; cell++) {
        const LegacyKey detail = (LegacyKey)random_between(&random, 0, (1 << LEGACY_DETAIL_BITS) - 1);
        const bool was_used = cell >> 4 != 253 && cell >> 4 != 254;
        assert_int_equal(legacy_state(cell | detail << 16, name), was_used);
        BlockState parsed;
        assert_ok(block_state_parse(name, &parsed));
        assert_int_equal(minecraft_is_known(parsed.family), was_used);
        for (int i = 1; i < parsed.count; i++)
            assert_true(strcmp(parsed.properties[i - 1].key, parsed.properties[i].key) < 0);
        assert_int_equal(minecraft_least_version(name), LEGACY_DATA_VERSION);
        minecraft_upgrade(name, LEGACY_DATA_VERSION, LEGACY_DATA_VERSION, upgraded);
        assert_string_equal(upgraded, name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_names_are_known_and_misspelt_ones_are_not),
        cmocka_unit_test(common_families_get_their_looks),
        cmocka_unit_test(blocks_get_the_shape_that_their_last_word_names),
        cmocka_unit_test(small_blocks_lie_where_their_state_puts_them),
        cmocka_unit_test(a_mods_block_gets_boxes_but_no_shape),
        cmocka_unit_test(a_turned_states_boxes_are_the_turned_boxes),
        cmocka_unit_test(light_and_wetness_follow_the_state),
        cmocka_unit_test(light_is_filtered_as_in_the_game),
        cmocka_unit_test(any_name_gives_valid_boxes_and_textures_that_exist),
        cmocka_unit_test(every_numeric_block_is_a_state_of_the_version_that_it_claims),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
