#include "service/voxel/formats/common/export.h"
#include "service/voxel/formats/common/gzip.h"
#include "service/voxel/formats/npy/npy.h"
#include "service/voxel/formats/schematics/schematics.h"
#include "service/voxel/formats/vox/vox.h"
#include "tests/unit/formats_files.h"
#include "tests/unit/unit.h"

#include <stdio.h>

typedef enum { VOX, SCHEM, NPY, FORMAT_COUNT } Format;

/* The built-in types, some awkward ones, and then `colors` more in a gradient. */
static BlockTable *make_blocks(uint32_t colors)
{
    static const char *const names[] = {"minecraft:stone", "minecraft:air", "a \"näme\", 🧱", "twin", "mist"};
    BlockTable *table = block_table_create(BLOCK_BUILTIN_COUNT);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        BlockType type = block_type_named(names[i]);
        if (i == 2) type.size[1] = type.opacity = type.speed = 0.1;
        if (i == 4) type.matter = MATTER_GAS;
        assert_ok(block_table_add(table, &type, NULL));
    }
    for (uint32_t i = 0; i < colors; i++) {
        BlockType type = block_type_named("");
        snprintf(type.name, sizeof type.name, "shade%u", i);
        type.color = i % 32 * 8 << 16 | i / 32 * 8;
        assert_ok(block_table_add(table, &type, NULL));
    }
    return table;
}

/* Two opposite corners are filled, so that trimming leaves it whole. */
static Volume random_volume(const int64_t size[3], uint32_t types)
{
    Random random = {7};
    Volume volume = volume_create(size[0], size[1], size[2]);
    size_t count = volume_cell_count(&volume);
    for (size_t i = 0; i < count; i++)
        if (random_next(&random) % 3) volume.cells[i] = (BlockId)random_between(&random, 0, types - 1);
    volume.cells[0] = volume.cells[count - 1] = BLOCK_STONE;
    return volume;
}

static Export export_as(Format format, const Volume *volume, const BlockTable *blocks)
{
    Export export = {0};
    if (format == VOX) export_vox(volume, blocks, &export);
    if (format == SCHEM) assert_ok(export_schem(volume, blocks, &(SchemData){0}, &export));
    if (format == NPY) export_npy(volume, &export);
    return export;
}

/* Gives block ids of `blocks`. */
static Volume import_into(Buffer *file, BlockTable *blocks)
{
    Import import = imported(file);
    Volume volume;
    assert_true(resolve(&import, blocks, &volume));
    import_free(&import);
    return volume;
}

static void assert_round_trip(Format format, const Volume *volume, BlockTable *blocks)
{
    uint32_t types_before = blocks->count;
    Export export = export_as(format, volume, blocks);
    Volume back = import_into(&export.file, blocks);
    assert_memory_equal(back.size, volume->size, sizeof back.size);
    assert_memory_equal(back.cells, volume->cells, volume_cell_count(volume) * sizeof(BlockId));
    assert_int_equal(blocks->count, types_before);
    volume_free(&back);
}

TEST(export_then_import_gives_the_same_ids_at_255_256_and_257_wide)
{
    BlockTable *blocks = make_blocks(200);
    for (int axis = 0; axis < 3; axis++)
        for (int64_t width = 255; width <= 257; width++) {
            int64_t size[3] = {3, 4, 5};
            size[axis] = width;
            Volume volume = random_volume(size, blocks->count);
            for (Format format = 0; format < FORMAT_COUNT; format++) assert_round_trip(format, &volume, blocks);
            volume_free(&volume);
        }
    block_table_release(blocks);
}

TEST(a_vox_with_empty_tiles_keeps_its_distances)
{
    BlockTable *blocks = make_blocks(0);
    Volume volume = volume_create(600, 2, 515);
    volume.cells[0] = BLOCK_SAND;
    volume.cells[volume_index(&volume, 599, 1, 514)] = BLOCK_GLASS;
    assert_round_trip(VOX, &volume, blocks);
    assert_round_trip(SCHEM, &volume, blocks);
    volume_free(&volume);
    block_table_release(blocks);
}

TEST(another_world_gets_the_same_types)
{
    BlockTable *blocks = make_blocks(0);
    Volume volume = random_volume((int64_t[]){9, 9, 9}, blocks->count);
    for (Format format = VOX; format <= SCHEM; format++) {
        BlockTable *other = block_table_create(BLOCK_BUILTIN_COUNT);
        Export export = export_as(format, &volume, blocks);
        Volume back = import_into(&export.file, other);
        assert_int_equal(other->count, blocks->count);
        for (size_t i = 0; i < volume_cell_count(&volume); i++) {
            const BlockType *got = other->types[back.cells[i]], *wanted = blocks->types[volume.cells[i]];
            assert_string_equal(got->name, wanted->name);
            assert_true(got->matter == wanted->matter && got->color == wanted->color &&
                        got->size[1] == wanted->size[1]);
            assert_true(got->opacity == wanted->opacity && got->speed == wanted->speed);
        }
        volume_free(&back);
        block_table_release(other);
    }
    volume_free(&volume);
    block_table_release(blocks);
}

TEST(a_vox_takes_nearest_colours_only_past_255_and_says_so)
{
    BlockTable *blocks = make_blocks(1024);
    Volume volume = volume_create(1, 1, 255);
    for (int i = 0; i < 255; i++) volume.cells[i] = (BlockId)(i + 1);
    Export export = export_as(VOX, &volume, blocks);
    assert_string_equal(export.note, "");
    buffer_free(&export.file);
    assert_round_trip(VOX, &volume, blocks);
    volume_free(&volume);

    volume = volume_create(1, 4, 256);
    for (uint32_t i = 0; i < 1024; i++) volume.cells[i] = (BlockId)(blocks->count - 1024 + i);
    assert_round_trip(SCHEM, &volume, blocks);
    export = export_as(VOX, &volume, blocks);
    assert_non_null(strstr(export.note, "769 of the 1024"));
    Volume back = import_into(&export.file, blocks);
    for (int i = 0; i < 1024; i++) {
        int got = (int)blocks->types[back.cells[i]]->color, wanted = (int)blocks->types[volume.cells[i]]->color;
        assert_true(abs((got >> 16) - (wanted >> 16)) <= 16 && abs((got & 0xff) - (wanted & 0xff)) <= 16);
    }
    volume_free(&back);
    volume_free(&volume);
    block_table_release(blocks);
}

static void replace(Buffer *file, const char *old, const char *new)
{
    uint8_t *found = memmem(file->data, file->size, old, strlen(old));
    assert_non_null(found);
    for (size_t i = 0; new[i]; i++) found[i] = (uint8_t) new[i];
}

TEST(what_another_tool_changed_wins_over_our_notes)
{
    BlockTable *blocks = make_blocks(32);
    Volume volume = volume_create(2, 1, 1);
    volume.cells[0] = BLOCK_DIRT;
    volume.cells[1] = (BlockId)(blocks->count - 12);

    Export export = export_as(SCHEM, &volume, blocks);
    assert_non_null(strstr(export.note, "lacks 1 "));
    Buffer plain = {0};
    assert_ok(gzip_unpack(buffer_bytes(&export.file), 1 << 20, &plain));
    buffer_free(&export.file);
    replace(&plain, "minecraft:dirt", "minecraft:clay");
    Import import = imported(&plain);
    assert_string_equal(name_at(&import, 0, 0, 0), "minecraft:clay");
    assert_string_equal(name_at(&import, 1, 0, 0), "minecraft:red_concrete");
    import_free(&import);

    export = export_as(VOX, &volume, blocks);
    replace(&export.file, "\x7d\x5a\x3c\xff", "\x11\x22\x33");
    import = imported(&export.file);
    assert_string_equal(name_at(&import, 0, 0, 0), "vox_112233");
    assert_string_equal(name_at(&import, 1, 0, 0), "shade20");
    import_free(&import);
    volume_free(&volume);
    block_table_release(blocks);
}

TEST(a_box_of_air_is_a_valid_file)
{
    BlockTable *blocks = make_blocks(0);
    Volume volume = volume_create(300, 2, 2);
    for (Format format = 0; format < FORMAT_COUNT; format++) {
        Export export = export_as(format, &volume, blocks);
        Import import = imported(&export.file);
        assert_int_equal(import.occupied, 0);
        import_free(&import);
    }
    volume_free(&volume);
    block_table_release(blocks);
}

TEST(a_schem_holds_sides_up_to_65535)
{
    BlockTable *blocks = make_blocks(0);
    Volume volume = random_volume((int64_t[]){1, 1, 65535}, 9);
    assert_round_trip(SCHEM, &volume, blocks);
    volume_free(&volume);
    volume = volume_create(1, 1, 65536);
    Export export = {0};
    assert_int_equal(export_schem(&volume, blocks, &(SchemData){0}, &export), STATUS_TOO_LARGE);
    volume_free(&volume);
    block_table_release(blocks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(export_then_import_gives_the_same_ids_at_255_256_and_257_wide),
        cmocka_unit_test(a_vox_with_empty_tiles_keeps_its_distances),
        cmocka_unit_test(another_world_gets_the_same_types),
        cmocka_unit_test(a_vox_takes_nearest_colours_only_past_255_and_says_so),
        cmocka_unit_test(what_another_tool_changed_wins_over_our_notes),
        cmocka_unit_test(a_box_of_air_is_a_valid_file),
        cmocka_unit_test(a_schem_holds_sides_up_to_65535),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
