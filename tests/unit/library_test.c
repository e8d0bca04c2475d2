#include "service/voxel/families/library.h"
#include "service/voxel/formats/minecraft/minecraft.h"
#include "service/voxel/textures/builtin_textures.h"
#include "tests/unit/unit.h"

TEST(every_type_is_found_by_its_name_and_has_its_textures)
{
    assert_true(library_count() >= 40);
    for (size_t i = 0; i < library_count(); i++) {
        const BlockType type = library_type(i);
        BlockType found;
        assert_true(library_find(type.name, &found));
        assert_true(found.color == type.color && outline_equal(&found.outline, &type.outline));
        Buffer png = {0};
        for (Face face = 0; face < FACE_COUNT; face++)
            if (!builtin_texture_png(type.textures[face], &png)) fail_msg("%s lacks a texture", type.name);
        buffer_free(&png);
    }
}

TEST(a_torch_shines_and_is_walked_through)
{
    BlockType torch;
    assert_true(library_find("Voxeld:Torch", &torch));
    assert_true(torch.light == 14 && !torch.collides);
    assert_false(library_find("torch", &torch));
}

TEST(every_type_is_exported_as_a_real_block_of_its_shape)
{
    StandIns *stand_ins = minecraft_stand_ins();
    for (size_t i = 0; i < library_count(); i++) {
        const BlockType type = library_type(i);
        assert_null(minecraft_own_state(BLOCK_BUILTIN_COUNT, &type));
        const BlockType theirs = minecraft_block_type(minecraft_nearest_state(stand_ins, &type), 0);
        BlockState parsed;
        assert_ok(block_state_parse(theirs.name, &parsed));
        if (!minecraft_is_known(parsed.family) || theirs.shape != type.shape || theirs.light != type.light ||
            theirs.outline.count != type.outline.count)
            fail_msg("%s became %s", type.name, theirs.name);
    }
    minecraft_stand_ins_free(stand_ins);
}

static void assert_exported(const char *family, const char *name, const char *expected)
{
    BlockType type;
    assert_true(library_find(family, &type));
    type = block_type_in_state(&type, name);
    StandIns *stand_ins = minecraft_stand_ins();
    assert_string_equal(minecraft_nearest_state(stand_ins, &type), expected);
    minecraft_stand_ins_free(stand_ins);
}

TEST(an_export_keeps_the_properties_of_a_state)
{
    assert_exported("voxeld:plank_stairs", "voxeld:plank_stairs[half=top,facing=east]",
                    "minecraft:oak_stairs[facing=east,half=top]");
    assert_exported("voxeld:torch", "voxeld:torch[facing=west]", "minecraft:wall_torch[facing=west]");
    assert_exported("voxeld:torch", "voxeld:torch[facing=up]", "minecraft:torch");
    assert_exported("voxeld:brick_slab", "my_ledge[type=top]", "minecraft:brick_slab[type=top]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_is_found_by_its_name_and_has_its_textures),
        cmocka_unit_test(a_torch_shines_and_is_walked_through),
        cmocka_unit_test(every_type_is_exported_as_a_real_block_of_its_shape),
        cmocka_unit_test(an_export_keeps_the_properties_of_a_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
