#include "service/voxel/blocks/block_type.h"
#include "service/voxel/textures/builtin_textures.h"
#include "service/voxel/textures/painting.h"
#include "tests/unit/unit.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    uint8_t rgba[SIDE][SIDE][4];
} Picture;

static Picture picture_of(const char *name)
{
    Buffer png = {0};
    if (!builtin_texture_png(name, &png)) fail_msg("there is no texture named %s", name);
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&image, png.data, png.size));
    assert_int_equal(image.width, SIDE);
    assert_int_equal(image.height, SIDE);
    image.format = PNG_FORMAT_RGBA;
    Picture picture;
    assert_true(png_image_finish_read(&image, NULL, picture.rgba, 0, NULL));
    buffer_free(&png);
    return picture;
}

static int average(const Picture *picture, int channel)
{
    int total = 0;
    for (int i = 0; i < SIDE * SIDE; i++) total += picture->rgba[i / SIDE][i % SIDE][channel];
    return total / (SIDE * SIDE);
}

/* How much the green of a column differs from that of the next one, which for the last column is the first. */
static int step_after_column(const Picture *picture, int x)
{
    int total = 0;
    for (int y = 0; y < SIDE; y++) total += abs(picture->rgba[y][x][1] - picture->rgba[y][(x + 1) % SIDE][1]);
    return total;
}

TEST(every_built_in_face_has_a_texture_that_is_clear_only_on_glass)
{
    for (int id = BLOCK_STONE; id < BLOCK_BUILTIN_COUNT; id++) {
        BlockType type = block_type_builtin(id);
        for (Face face = 0; face < FACE_COUNT; face++) {
            Picture picture = picture_of(type.textures[face]);
            if (id == BLOCK_GLASS)
                assert_in_range(average(&picture, 3), 50, 100);
            else
                assert_int_equal(average(&picture, 3), 255);
        }
    }
}

TEST(textures_average_to_the_colour_of_their_block)
{
    for (int id = BLOCK_STONE; id < BLOCK_BUILTIN_COUNT; id++) {
        BlockType type = block_type_builtin(id);
        bool is_trunk = strcmp(type.textures[FACE_POS_Y], "wood_end") == 0;
        Picture picture = picture_of(type.textures[is_trunk ? FACE_POS_X : FACE_POS_Y]);
        for (int channel = 0; channel < 3; channel++) {
            int miss = average(&picture, channel) - (int)(type.color >> (16 - 8 * channel) & 255);
            if (abs(miss) > 8) fail_msg("channel %d of %s is off by %d", channel, type.name, miss);
        }
    }
}

TEST(textures_are_not_flat_and_show_no_seam_when_tiled)
{
    for (int id = BLOCK_STONE; id < BLOCK_BUILTIN_COUNT; id++) {
        BlockType type = block_type_builtin(id);
        Picture picture = picture_of(type.textures[FACE_POS_X]);
        int greatest = 0;
        for (int x = 0; x < SIDE - 1; x++)
            if (step_after_column(&picture, x) > greatest) greatest = step_after_column(&picture, x);
        assert_true(greatest > SIDE);
        if (step_after_column(&picture, SIDE - 1) > greatest * 5 / 4) fail_msg("%s has a seam", type.name);
    }
}

TEST(a_material_takes_the_colour_in_its_name)
{
    for (const Recipe *recipe = material_recipes; recipe->name; recipe++) {
        if (recipe->mixed) continue;
        char name[TEXTURE_NAME_MAX + 1];
        snprintf(name, sizeof name, "%s.735532", recipe->name);
        Picture picture = picture_of(name);
        for (int channel = 0; channel < 3; channel++) {
            int miss = average(&picture, channel) - (0x735532 >> (16 - 8 * channel) & 255);
            if (abs(miss) > 8) fail_msg("channel %d of %s is off by %d", channel, name, miss);
        }
    }
    Picture own = picture_of("planks"), named = picture_of("planks.b58a54"), black = picture_of("planks.000000");
    assert_memory_equal(&own, &named, sizeof own);
    assert_int_equal(average(&black, 0), 0);
}

TEST(plants_are_cut_out_and_their_clear_pixels_are_not_dark)
{
    for (const Recipe *recipe = plant_recipes; recipe->name; recipe++) {
        Picture picture = picture_of(recipe->name);
        assert_in_range(average(&picture, 3), 10, 200);
        for (int i = 0; i < SIDE * SIDE; i++) {
            const uint8_t *pixel = picture.rgba[i / SIDE][i % SIDE];
            assert_true(pixel[3] == 0 || pixel[3] == 255);
            assert_true(pixel[0] + pixel[1] + pixel[2] > 100);
        }
    }
}

TEST(an_unknown_name_appends_nothing)
{
    Buffer png = {0};
    const char *const names[] = {"granite",       "granite.735532", "planks.",        "planks.73553",   "plank.735532",
                                 "planks.73553g", ".735532",        "planks.7355321", "planks.735532.", ""};
    for (size_t i = 0; i < COUNT_OF(names); i++) assert_false(builtin_texture_png(names[i], &png));
    assert_int_equal(png.size, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_built_in_face_has_a_texture_that_is_clear_only_on_glass),
        cmocka_unit_test(textures_average_to_the_colour_of_their_block),
        cmocka_unit_test(textures_are_not_flat_and_show_no_seam_when_tiled),
        cmocka_unit_test(a_material_takes_the_colour_in_its_name),
        cmocka_unit_test(plants_are_cut_out_and_their_clear_pixels_are_not_dark),
        cmocka_unit_test(an_unknown_name_appends_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
