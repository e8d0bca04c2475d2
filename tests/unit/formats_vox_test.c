#include "tests/unit/formats_files.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>

/* Colour indices of the default palette. */
enum { WHITE = 1, RED = 216, GREEN = 226, BLUE = 236 };

/* A corner, and arms of 1, 2 and 3 along x, y and z. */
static const uint8_t arms[][4] = {{0, 0, 0, WHITE}, {1, 0, 0, RED},  {0, 1, 0, GREEN}, {0, 2, 0, GREEN},
                                  {0, 0, 1, BLUE},  {0, 0, 2, BLUE}, {0, 0, 3, BLUE}};

static void put_dot(Buffer *file, uint8_t color)
{
    vox_model(file, 1, 1, 1, (const uint8_t[][4]){{0, 0, 0, color}}, 1);
}

/* A red dot and a green one, under nodes 2 and 4, which the caller adds. */
static Buffer two_dots(void)
{
    Buffer file = {0};
    put_dot(&file, RED);
    put_dot(&file, GREEN);
    vox_transform(&file, 0, "", 1, -1, "");
    vox_group(&file, 1, (int[]){2, 4}, 2);
    vox_shape(&file, 3, (int[]){0}, "");
    vox_shape(&file, 5, (int[]){1}, "");
    return file;
}

static Import scene(Buffer *chunks)
{
    vox_wrap(chunks, 150);
    return imported(chunks);
}

static void assert_scene_refused(Buffer *chunks, Status expected, const char *cause)
{
    vox_wrap(chunks, 150);
    assert_refused(chunks, expected, cause);
}

TEST(a_model_is_turned_to_y_up_and_keeps_its_handedness)
{
    Buffer file = {0};
    vox_model(&file, 9, 8, 7, arms, COUNT_OF(arms));
    Import import = scene(&file);
    assert_string_equal(import.format, "vox");
    assert_size(&import, 2, 4, 3);
    assert_int_equal(import.occupied, 7);
    assert_int_equal(types_in_use(&import), 4);
    assert_string_equal(name_at(&import, 0, 0, 2), "vox_ffffff");
    assert_string_equal(name_at(&import, 1, 0, 2), "vox_ee0000");
    assert_string_equal(name_at(&import, 0, 0, 0), "vox_00ee00");
    assert_string_equal(name_at(&import, 0, 3, 2), "vox_0000ee");
    assert_int_equal(import.left_out_count, 0);
    import_free(&import);
}

TEST(the_default_palette_is_the_specified_one)
{
    static const struct {
        uint8_t index;
        uint32_t color;
    } known[] = {{2, 0xffffcc},   {7, 0xffccff},   {37, 0xccffff}, {215, 0x000033},
                 {225, 0x110000}, {246, 0xeeeeee}, {255, 0x111111}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        Buffer file = {0};
        put_dot(&file, known[i].index);
        Import import = scene(&file);
        assert_int_equal(type_at(&import, 0, 0, 0)->color, known[i].color);
        import_free(&import);
    }
}

/* Applies a rotation byte as a matrix, in floating point. */
static void rotate(int code, double *point)
{
    int columns[3] = {code & 3, code >> 2 & 3, 3 - (code & 3) - (code >> 2 & 3)};
    double before[3] = {point[0], point[1], point[2]};
    for (int row = 0; row < 3; row++) point[row] = (code >> (4 + row) & 1 ? -1 : 1) * before[columns[row]];
}

static void check_nested_rotations(int outer, int inner)
{
    static const int size[3] = {3, 4, 5}, inner_shift[3] = {9, -20, 13};
    char frame[48];
    Buffer file = {0};
    vox_model(&file, size[0], size[1], size[2], arms, COUNT_OF(arms));
    put_dot(&file, 255);
    vox_transform(&file, 0, "", 1, -1, "");
    vox_group(&file, 1, (int[]){2, 6}, 2);
    snprintf(frame, sizeof frame, "_r=%d", outer);
    vox_transform(&file, 2, "", 3, 0, frame);
    vox_group(&file, 3, (int[]){4}, 1);
    snprintf(frame, sizeof frame, "_r=%d;_t=9 -20 13", inner);
    vox_transform(&file, 4, "", 5, 0, frame);
    vox_shape(&file, 5, (int[]){0}, "");
    /* This dot is the least corner, and so fixes where the arms must be. */
    vox_transform(&file, 6, "", 7, 0, "_t=-30 29 -30");
    vox_shape(&file, 7, (int[]){1}, "");
    Import import = scene(&file);

    for (size_t i = 0; i < COUNT_OF(arms); i++) {
        double point[3];
        for (int axis = 0; axis < 3; axis++) point[axis] = arms[i][axis] + 0.5 - floor(size[axis] / 2.0);
        rotate(inner, point);
        for (int axis = 0; axis < 3; axis++) point[axis] += inner_shift[axis];
        rotate(outer, point);
        const char *name =
            name_at(&import, (int)floor(point[0]) + 30, (int)floor(point[2]) + 30, (int)floor(-point[1]) + 30);
        uint8_t color = arms[i][3];
        assert_string_equal(name, color == WHITE   ? "vox_ffffff"
                                  : color == RED   ? "vox_ee0000"
                                  : color == GREEN ? "vox_00ee00"
                                                   : "vox_0000ee");
    }
    import_free(&import);
}

static bool is_rotation(int code)
{
    return (code & 3) != 3 && (code >> 2 & 3) != 3 && (code & 3) != (code >> 2 & 3);
}

TEST(all_48_rotations_nest_and_act_on_voxel_centres)
{
    for (int outer = 0; outer < 128; outer++)
        for (int inner = outer % 5; inner < 128 && is_rotation(outer); inner += 5)
            if (is_rotation(inner)) check_nested_rotations(outer, inner);
}

TEST(the_last_instance_wins_before_version_200_and_the_first_after)
{
    for (uint32_t version = 150; version <= 200; version += 50) {
        Buffer file = two_dots();
        vox_transform(&file, 2, "", 3, 0, "");
        vox_transform(&file, 4, "", 5, 0, "");
        vox_wrap(&file, version);
        Import import = imported(&file);
        assert_string_equal(name_at(&import, 0, 0, 0), version == 150 ? "vox_00ee00" : "vox_ee0000");
        assert_int_equal(types_in_use(&import), 1);
        assert_int_equal(import.occupied, 1);
        import_free(&import);
    }
}

TEST(hiding_passes_down_from_nodes_and_layers)
{
    for (int by_layer = 0; by_layer < 2; by_layer++) {
        Buffer file = two_dots();
        vox_transform(&file, 2, "_hidden=0", 3, 0, "_t=5 0 0");
        vox_transform(&file, 4, by_layer ? "" : "_name=attic;_hidden=1", 6, 3, "");
        vox_group(&file, 6, (int[]){7}, 1);
        vox_transform(&file, 7, "", 5, 0, "");
        vox_numbered(&file, "LAYR", 3, by_layer ? "_hidden=1" : "");
        Import import = scene(&file);
        assert_size(&import, 1, 1, 1);
        assert_string_equal(name_at(&import, 0, 0, 0), "vox_ee0000");
        assert_true(left_out_mentions(&import, "1 hidden object"));
        import_free(&import);
    }
}

TEST(an_animation_gives_its_earliest_keyframes)
{
    Buffer file = two_dots();
    vox_transform(&file, 2, "", 3, 0, "");
    vox_transform(&file, 4, "", 6, 0, "_f=9;_t=50 0 0|_f=0;_t=2 0 0");
    vox_shape(&file, 6, (int[]){0, 1}, "_f=3|_f=0");
    Import import = scene(&file);
    assert_size(&import, 3, 1, 1);
    assert_string_equal(name_at(&import, 2, 0, 0), "vox_00ee00");
    assert_true(left_out_mentions(&import, "frames"));
    import_free(&import);

    vox_chunk(&file, "PACK", &(int32_t){2}, 4);
    put_dot(&file, RED);
    put_dot(&file, GREEN);
    import = scene(&file);
    assert_string_equal(name_at(&import, 0, 0, 0), "vox_ee0000");
    assert_true(left_out_mentions(&import, "frames"));
    import_free(&import);
}

TEST(colours_come_from_the_palette_and_glass_is_see_through)
{
    uint8_t palette[256][4] = {{0x12, 0x34, 0x56, 0}, {0x12, 0x34, 0x56, 255}, {1, 2, 3, 255}, {4, 5, 6, 255}};
    Buffer file = {0};
    vox_chunk(&file, "rLIT", "skipped", 7);
    vox_model(&file, 4, 1, 1,
              (const uint8_t[][4]){{0, 0, 0, 1}, {1, 0, 0, 2}, {2, 0, 0, 3}, {3, 0, 0, 4}, {4, 0, 0, 4}}, 5);
    vox_chunk(&file, "RGBA", palette, sizeof palette);
    vox_numbered(&file, "MATL", 2, "_type=_glass;_alpha=0.55;_ior=0.3");
    vox_numbered(&file, "MATL", 3, "_type=_metal;_alpha=0.55");
    vox_chunk(&file, "MATT", (uint32_t[]){4, 2, 0x3e800000 /* 0.25 */, 0}, 16);
    Import import = scene(&file);
    assert_size(&import, 4, 1, 1);
    assert_string_equal(name_at(&import, 0, 0, 0), "vox_123456");
    assert_string_equal(name_at(&import, 1, 0, 0), "vox_123456_glass45");
    assert_true(type_at(&import, 1, 0, 0)->opacity == 0.45);
    assert_true(type_at(&import, 2, 0, 0)->opacity == 1);
    assert_true(type_at(&import, 3, 0, 0)->opacity == 0.75);
    assert_true(left_out_mentions(&import, "1 voxel outside"));
    import_free(&import);
}

TEST(an_empty_model_gives_no_voxels)
{
    Buffer file = {0};
    vox_model(&file, 40, 40, 40, NULL, 0);
    Import import = scene(&file);
    assert_size(&import, 0, 0, 0);
    assert_int_equal(import.occupied, 0);
    import_free(&import);
}

TEST(a_broken_graph_is_refused_by_cause)
{
    static const struct {
        int child;
        const char *frame, *cause;
    } cases[] = {
        {1, "", "cycle"},  {4, "", "cycle"}, {99, "", "node 99"}, {5, "_r=0", "rotation"}, {5, "_t=1 2", "translation"},
        {6, "", "model 7"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer file = two_dots();
        vox_transform(&file, 2, "", 3, 0, "");
        vox_transform(&file, 4, "", cases[i].child, 0, cases[i].frame);
        vox_shape(&file, 6, (int[]){7}, "");
        assert_scene_refused(&file, STATUS_INVALID, cases[i].cause);
    }
}

/* Each group holds the next one `fan` times. */
static void put_tower(Buffer *file, int levels, uint32_t fan)
{
    for (int id = 0; id < levels; id++) vox_group(file, id, (int[]){id + 1, id + 1}, fan);
    vox_shape(file, levels, (int[]){0}, "");
}

TEST(a_scene_that_multiplies_or_sprawls_is_refused)
{
    Buffer file = {0};
    put_dot(&file, RED);
    put_tower(&file, 80, 2);
    assert_scene_refused(&file, STATUS_TOO_LARGE, "multiplies");

    put_dot(&file, RED);
    put_tower(&file, 50000, 1);
    assert_scene_refused(&file, STATUS_TOO_LARGE, "deep");

    static uint8_t many[4096][4];
    memset(many, 1, sizeof many);
    vox_model(&file, 2, 2, 2, (const void *)many, COUNT_OF(many));
    put_tower(&file, 16, 2);
    assert_scene_refused(&file, STATUS_TOO_LARGE, "multiply to 268435456 voxels");

    put_dot(&file, RED);
    int children[65];
    for (int i = 0; i < 65; i++) {
        char frame[48];
        snprintf(frame, sizeof frame, "_t=%d %d %d", 100 * i, 100 * i, 100 * i);
        vox_transform(&file, children[i] = 2 + i, "", 1, 0, frame);
    }
    vox_group(&file, 0, children, COUNT_OF(children));
    vox_shape(&file, 1, (int[]){0}, "");
    assert_scene_refused(&file, STATUS_TOO_LARGE, "over 64 chunks");
}

TEST(a_scene_is_limited_by_what_it_holds_and_not_by_its_box)
{
    Buffer file = two_dots();
    vox_transform(&file, 2, "", 3, 0, "_t=-2147483648 -2147483648 -2147483648");
    vox_transform(&file, 4, "", 5, 0, "_t=2147483647 2147483647 2147483647");
    vox_wrap(&file, 150);
    Import import = imported(&file);
    const int64_t last = UINT32_MAX;
    assert_size(&import, last + 1, last + 1, last + 1);
    assert_int_equal(import.cells.positions.count, 2);
    assert_true(type_at(&import, 0, 0, last) && type_at(&import, last, last, 0));
    import_free(&import);
}

TEST(a_chunk_that_lies_about_its_contents_is_refused)
{
    Buffer file = {0};
    vox_chunk(&file, "SIZE", (int32_t[]){1, 1, 1}, 12);
    vox_chunk(&file, "XYZI", (uint32_t[]){0x40000001, 0x01000000}, 8);
    assert_scene_refused(&file, STATUS_INVALID, "XYZI chunk is shorter");
    vox_chunk(&file, "XYZI", (uint32_t[]){0}, 4);
    assert_scene_refused(&file, STATUS_INVALID, "no SIZE");
}

TEST(other_formats_with_the_extension_are_named)
{
    Buffer file = {0};
    vox_chunk(&file, "SIZE", (int32_t[]){1, 1, 1}, 12);
    vox_chunk(&file, "TDCZ", (int32_t[]){1, 1, 1, 0}, 16);
    assert_scene_refused(&file, STATUS_INVALID, "Teardown");

    /* Its first byte here is also NBT's. */
    buffer_put(&file, (int32_t[]){10, 2, 3}, 12);
    for (int i = 0; i < 60 + 768; i++) buffer_put_u8(&file, 7);
    assert_refused(&file, STATUS_INVALID, "Slab6");
}

TEST(every_truncation_is_refused)
{
    Buffer file = two_dots();
    vox_transform(&file, 2, "", 3, 0, "_t=1 2 3");
    vox_transform(&file, 4, "", 5, 0, "");
    vox_numbered(&file, "MATL", RED, "_type=_glass");
    vox_wrap(&file, 200);
    assert_truncations_refused(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_is_turned_to_y_up_and_keeps_its_handedness),
        cmocka_unit_test(the_default_palette_is_the_specified_one),
        cmocka_unit_test(all_48_rotations_nest_and_act_on_voxel_centres),
        cmocka_unit_test(the_last_instance_wins_before_version_200_and_the_first_after),
        cmocka_unit_test(hiding_passes_down_from_nodes_and_layers),
        cmocka_unit_test(an_animation_gives_its_earliest_keyframes),
        cmocka_unit_test(colours_come_from_the_palette_and_glass_is_see_through),
        cmocka_unit_test(an_empty_model_gives_no_voxels),
        cmocka_unit_test(a_broken_graph_is_refused_by_cause),
        cmocka_unit_test(a_scene_that_multiplies_or_sprawls_is_refused),
        cmocka_unit_test(a_scene_is_limited_by_what_it_holds_and_not_by_its_box),
        cmocka_unit_test(a_chunk_that_lies_about_its_contents_is_refused),
        cmocka_unit_test(other_formats_with_the_extension_are_named),
        cmocka_unit_test(every_truncation_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
