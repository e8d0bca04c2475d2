#include "service/voxel/formats/minecraft/minecraft.h"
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_names_are_known_and_misspelt_ones_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
