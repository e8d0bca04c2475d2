#include "tests/unit/formats_files.h"
#include "tests/unit/unit.h"

#include <stdio.h>

enum { END, BYTE, SHORT, INT, BYTE_ARRAY = 7, STRING, LIST, COMPOUND };

typedef struct {
    int version;
    bool nested;
    int size[3];
    const char *const *states; /* ends with NULL */
    uint32_t id_step;          /* state i has the id i times this */
    const uint32_t *cells;     /* indices of states, in the file's order */
    size_t cell_count;
    uint32_t block_entities;
} Plan;

static void put_number(Buffer *out, int tag, const char *name, uint64_t value)
{
    put_tag(out, tag, name);
    put_big(out, value, tag == INT ? 4 : 2);
}

static void put_blocks(Buffer *out, Plan plan)
{
    put_tag(out, COMPOUND, "Palette");
    for (uint32_t i = 0; plan.states[i]; i++) put_number(out, INT, plan.states[i], i * plan.id_step);
    put_big(out, END, 1);

    Buffer data = {0};
    for (size_t i = 0; i < plan.cell_count; i++) buffer_put_varint(&data, plan.cells[i] * plan.id_step);
    put_tag(out, BYTE_ARRAY, plan.version == 3 ? "Data" : "BlockData");
    put_big(out, data.size, 4);
    buffer_put(out, data.data, data.size);
    buffer_free(&data);

    put_tag(out, LIST, "BlockEntities");
    put_big(out, COMPOUND, 1);
    put_big(out, plan.block_entities, 4);
    for (uint32_t i = 0; i < plan.block_entities; i++) {
        put_number(out, SHORT, "Width", 99);
        put_big(out, END, 1);
    }
}

static Buffer plain_schem(Plan plan)
{
    Buffer out = {0};
    if (plan.nested) put_tag(&out, COMPOUND, "");
    put_tag(&out, COMPOUND, "Schematic");
    if (plan.version == 3) put_tag(&out, COMPOUND, "Blocks");
    put_blocks(&out, plan);
    if (plan.version == 3) put_big(&out, END, 1);
    put_number(&out, INT, "Version", (uint64_t)plan.version);
    put_number(&out, SHORT, "Width", (uint64_t)plan.size[0]);
    put_number(&out, SHORT, "Height", (uint64_t)plan.size[1]);
    put_number(&out, SHORT, "Length", (uint64_t)plan.size[2]);
    put_big(&out, END, plan.nested ? 2 : 1);
    return out;
}

static Buffer schem(Plan plan)
{
    Buffer file = plain_schem(plan);
    gzip_in_place(&file);
    return file;
}

static Plan small_plan(void)
{
    static const char *const states[] = {"minecraft:stone",    "minecraft:air",      "oak_log[axis=x]",  "mod:air",
                                         "minecraft:cave_air", "minecraft:void_air", "minecraft:unused", NULL};
    static const uint32_t cells[] = {
        1, 1, 1, 1, /**/ 1, 1, 1, 4, /* y = 0 */
        1, 0, 1, 2, /**/ 1, 1, 1, 1, /* y = 1 */
        5, 1, 1, 1, /**/ 1, 3, 1, 1, /* y = 2 */
    };
    return (Plan){2, false, {4, 3, 2}, states, 1, cells, COUNT_OF(cells), 2};
}

TEST(each_version_gives_the_same_trimmed_voxels)
{
    for (int variant = 0; variant < 6; variant++) {
        Plan plan = small_plan();
        plan.version = 1 + variant / 2;
        plan.nested = variant % 2;
        plan.id_step = variant % 3 ? 1 : 100000;
        Buffer file = variant == 2 ? plain_schem(plan) : schem(plan);
        Import import = imported(&file);
        assert_string_equal(import.format, "schem");
        assert_size(&import, 3, 2, 2);
        assert_int_equal(import.occupied, 3);
        assert_int_equal(import.palette_count, 4);
        assert_string_equal(name_at(&import, 0, 0, 0), "minecraft:stone");
        assert_string_equal(name_at(&import, 2, 0, 0), "minecraft:oak_log[axis=x]");
        assert_string_equal(name_at(&import, 0, 1, 1), "mod:air");
        assert_true(left_out_mentions(&import, "2 block entities"));
        import_free(&import);
    }
}

TEST(sizes_are_unsigned_and_palettes_may_be_large)
{
    enum { STATES = 20000, WIDTH = 40000 };
    static char names[STATES][32];
    static const char *states[STATES + 1];
    static uint32_t cells[WIDTH];
    for (int i = 0; i < STATES; i++) {
        snprintf(names[i], sizeof names[i], "mod:block[n=%d]", i);
        states[i] = names[i];
    }
    for (uint32_t i = 0; i < WIDTH; i++) cells[i] = i * 20 % STATES;
    Buffer file = schem((Plan){3, true, {WIDTH, 1, 1}, states, 1, cells, WIDTH, 0});
    Import import = imported(&file);
    assert_size(&import, WIDTH, 1, 1);
    assert_int_equal(import.palette_count, 1001);
    assert_string_equal(name_at(&import, WIDTH - 1, 0, 0), "mod:block[n=19980]");
    assert_int_equal(import.left_out_count, 0);
    import_free(&import);
}

static void assert_plan_refused(Plan plan, Status expected, const char *cause)
{
    Buffer file = schem(plan);
    assert_refused(&file, expected, cause);
}

TEST(block_data_must_match_the_size_and_the_palette)
{
    Plan plan = small_plan();
    plan.cell_count--;
    assert_plan_refused(plan, STATUS_INVALID, "fewer voxels");
    plan = small_plan();
    plan.size[1] = 2;
    assert_plan_refused(plan, STATUS_INVALID, "more voxels");
    plan = small_plan();
    plan.states = (const char *[]){"minecraft:stone", "minecraft:air", NULL};
    assert_plan_refused(plan, STATUS_INVALID, "id 4");
    plan.id_step = 0;
    assert_plan_refused(plan, STATUS_INVALID, "two states");
    plan = small_plan();
    plan.size[0] = plan.size[1] = plan.size[2] = 65535;
    assert_plan_refused(plan, STATUS_TOO_LARGE, "65535 by 65535 by 65535");
    plan = small_plan();
    plan.version = 4;
    assert_plan_refused(plan, STATUS_INVALID, "version 4");
}

TEST(a_state_keeps_its_whole_name_or_is_refused)
{
    char state_name[BLOCK_NAME_MAX + 2] = "a:";
    memset(state_name + 2, 'b', BLOCK_NAME_MAX - 2);
    Plan plan = {2, false, {1, 1, 1}, (const char *[]){state_name, NULL}, 1, (uint32_t[]){0}, 1, 0};
    Buffer file = schem(plan);
    Import import = imported(&file);
    assert_string_equal(name_at(&import, 0, 0, 0), state_name);
    import_free(&import);

    state_name[BLOCK_NAME_MAX] = 'b';
    assert_plan_refused(plan, STATUS_TOO_LARGE, "255 bytes");
    strcpy(state_name, "a:line\nbreak");
    assert_plan_refused(plan, STATUS_INVALID, "printable");
}

TEST(each_minecraft_format_is_known_by_its_fields)
{
    static const struct {
        int tag, empty_size;
        const char *field, *cause;
    } cases[] = {{BYTE_ARRAY, 4, "Blocks", ".schematic file has no valid Width"},
                 {BYTE, 1, "Version", ".schem file has version 0"},
                 {LIST, 5, "blocks", "structure has no valid size"},
                 {COMPOUND, 1, "Level", "no Sponge .schem"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer file = {0};
        put_tag(&file, COMPOUND, "Schematic");
        put_tag(&file, cases[i].tag, cases[i].field);
        put_big(&file, 0, cases[i].empty_size + 1);
        gzip_in_place(&file);
        assert_refused(&file, STATUS_INVALID, cases[i].cause);
    }
}

TEST(endless_nesting_and_lists_are_refused)
{
    Buffer file = {0};
    for (int i = 0; i < 100000; i++) put_tag(&file, COMPOUND, "");
    assert_refused(&file, STATUS_INVALID, "nested");

    put_tag(&file, COMPOUND, "");
    put_tag(&file, LIST, "Entities");
    put_big(&file, COMPOUND, 1);
    put_big(&file, INT32_MAX, 4);
    put_big(&file, END, 8);
    assert_refused(&file, STATUS_INVALID, "cut off");
}

static Buffer packed_zeros(size_t size)
{
    Buffer zeros = {memory_zeroed(size, 1), size, size};
    gzip_in_place(&zeros);
    return zeros;
}

TEST(a_file_that_unpacks_past_the_limit_is_refused)
{
    Buffer member = packed_zeros(1 << 20), bomb = {0};
    for (int i = 0; i < 4096; i++) buffer_put(&bomb, member.data, member.size);
    buffer_free(&member);
    assert_refused(&bomb, STATUS_TOO_LARGE, "unpacks past the limit of 268435456 bytes");
}

TEST(a_large_file_unpacks_up_to_exactly_the_limit)
{
    enum { PADDING = 9 << 20 };
    Buffer file = plain_schem(small_plan());
    file.size--;
    put_tag(&file, BYTE_ARRAY, "Padding");
    put_big(&file, PADDING, 4);
    memset(buffer_reserve(&file, PADDING + 1), 0, PADDING + 1);
    file.size += PADDING + 1;
    ImportLimits limits = default_limits;
    limits.unpacked_bytes = file.size;
    gzip_in_place(&file);

    Import import;
    assert_ok(import_read(buffer_bytes(&file), limits, (ImportOptions){0}, &import));
    assert_int_equal(import.occupied, 3);
    import_free(&import);
    limits.unpacked_bytes--;
    assert_int_equal(import_read(buffer_bytes(&file), limits, (ImportOptions){0}, &import), STATUS_TOO_LARGE);
    buffer_free(&file);
}

TEST(every_truncation_and_a_bad_checksum_are_refused)
{
    Buffer file = schem(small_plan());
    assert_truncations_refused(&file);
    file = plain_schem(small_plan());
    assert_truncations_refused(&file);
    file = schem(small_plan());
    file.data[file.size - 6] ^= 1;
    assert_refused(&file, STATUS_INVALID, "damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_version_gives_the_same_trimmed_voxels),
        cmocka_unit_test(sizes_are_unsigned_and_palettes_may_be_large),
        cmocka_unit_test(block_data_must_match_the_size_and_the_palette),
        cmocka_unit_test(a_state_keeps_its_whole_name_or_is_refused),
        cmocka_unit_test(each_minecraft_format_is_known_by_its_fields),
        cmocka_unit_test(endless_nesting_and_lists_are_refused),
        cmocka_unit_test(a_file_that_unpacks_past_the_limit_is_refused),
        cmocka_unit_test(a_large_file_unpacks_up_to_exactly_the_limit),
        cmocka_unit_test(every_truncation_and_a_bad_checksum_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
