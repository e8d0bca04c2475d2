#include "service/voxel/formats/npy/npy.h"
#include "tests/unit/formats_files.h"
#include "tests/unit/unit.h"

#include <stdio.h>

/* Past one tile of the reader on two axes. */
enum { SIZE_X = 67, SIZE_Y = 3, SIZE_Z = 70 };

static uint64_t value_at(int x, int y, int z, int item_size)
{
    return x == 0 ? 0 : (uint64_t)(x * 7 + y * 31 + z * 3) % (item_size == 1 ? 128 : 600);
}

static BlockId id_at(const Import *import, int x, int y, int z)
{
    return import->palette[sparse_get(&import->cells, (VoxelPos){{x, y, z}})].id;
}

static void check_array(char order, char kind, int item_size, bool fortran)
{
    char header[128];
    snprintf(header, sizeof header, "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (%d, %d, %d), }  ", order, kind,
             item_size, fortran ? "True" : "False", SIZE_X, SIZE_Y, SIZE_Z);
    Buffer file = npy_file(1 + item_size % 3, header);
    uint64_t occupied = 0;
    for (int i = 0; i < SIZE_X * SIZE_Y * SIZE_Z; i++) {
        uint64_t value = fortran ? value_at(i % SIZE_X, i / SIZE_X % SIZE_Y, i / SIZE_X / SIZE_Y, item_size)
                                 : value_at(i / SIZE_Z / SIZE_Y, i / SIZE_Z % SIZE_Y, i % SIZE_Z, item_size);
        occupied += value != 0;
        if (order == '>')
            put_big(&file, value, item_size);
        else
            buffer_put(&file, &value, (size_t)item_size);
    }
    Import import = imported(&file);
    assert_size(&import, SIZE_X, SIZE_Y, SIZE_Z);
    assert_int_equal(import.occupied, occupied);
    for (int x = 0; x < SIZE_X; x++)
        for (int y = 0; y < SIZE_Y; y++)
            for (int z = 0; z < SIZE_Z; z++) {
                uint64_t value = value_at(x, y, z, item_size);
                assert_int_equal(id_at(&import, x, y, z), kind == 'b' && value ? BLOCK_STONE : value);
            }
    import_free(&import);
}

TEST(every_integer_type_and_order_gives_the_whole_array)
{
    for (int fortran = 0; fortran < 2; fortran++) {
        check_array('|', 'b', 1, fortran);
        for (int item_size = 1; item_size <= 8; item_size *= 2)
            for (int variant = 0; variant < 4; variant++)
                check_array("<>"[variant & 1], "iu"[variant >> 1], item_size, fortran);
    }
}

TEST(a_header_may_be_written_any_way_python_reads)
{
    Buffer file = npy_file(1, "{\"shape\":(1L,2L,1L,),\n \"fortran_order\" : False,\"descr\":\"u1\"}");
    buffer_put(&file, "\0\3more", 6);
    Import import = imported(&file);
    assert_size(&import, 1, 2, 1);
    assert_int_equal(id_at(&import, 0, 1, 0), BLOCK_GRASS);
    assert_true(left_out_mentions(&import, "first array"));
    import_free(&import);
}

static Buffer array_of(const char *descr, const char *shape, const void *items, size_t size)
{
    char header[160];
    snprintf(header, sizeof header, "{'descr': %s, 'fortran_order': False, 'shape': %s}", descr, shape);
    Buffer file = npy_file(1, header);
    buffer_put(&file, items, size);
    return file;
}

TEST(an_array_that_is_no_volume_of_ids_is_refused_by_cause)
{
    static const struct {
        const char *descr, *shape;
        Status status;
        const char *cause;
    } cases[] = {
        {"'<f8'", "(1, 1, 1)", STATUS_INVALID, "measurements"},
        {"'<f2'", "(1, 1, 1)", STATUS_INVALID, "5.9604645e-08 at [0, 0, 0]"},
        {"'<f16'", "(1, 1, 1)", STATUS_INVALID, "dtype is <f16"},
        {"'|O'", "(1, 1, 1)", STATUS_INVALID, "dtype is |O"},
        {"[('a', '<i4')]", "(1, 1, 1)", STATUS_INVALID, "record"},
        {"'<u2'", "(2, 2)", STATUS_INVALID, "2 dimensions"},
        {"'<u2'", "(1, 1, 1, 4)", STATUS_INVALID, "4 dimensions"},
        {"'<u2'", "(1, -1, 1)", STATUS_INVALID, "header is damaged"},
        {"'<i2'", "(1, 1, 2)", STATUS_INVALID, "-2 at [0, 0, 1]"},
        {"'<u4'", "(1, 1, 1)", STATUS_INVALID, "4294836225 at [0, 0, 0]"},
        {"'|u1'", "(512, 512, 512)", STATUS_INVALID, "cut off"},
        {"'|u1'", "(512, 513, 512)", STATUS_TOO_LARGE, "limit of 134217728"},
        {"'|u1'", "(4294967296, 4294967296, 99999999999999999999)", STATUS_TOO_LARGE, "limit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer file = array_of(cases[i].descr, cases[i].shape, (int16_t[]){1, -2, 0, 0}, 8);
        assert_refused(&file, cases[i].status, cases[i].cause);
    }
}

TEST(every_truncation_is_refused)
{
    Buffer file = array_of("'<u2'", "(1, 2, 2)", (uint16_t[]){1, 2, 3, 4}, 8);
    assert_truncations_refused(&file);
}

TEST(a_header_is_written_as_numpy_writes_it)
{
    static const char dict[] = "{'descr': '<i8', 'fortran_order': False, 'shape': (7,), }";
    Buffer file = {0};
    npy_put_header(&file, "<i8", (int64_t[]){7}, 1);
    assert_int_equal(file.size, 128);
    assert_memory_equal(file.data, "\x93NUMPY\x01\x00\x76\x00", 10);
    assert_memory_equal(file.data + 10, dict, strlen(dict));
    assert_int_equal(file.data[127], '\n');
    buffer_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_integer_type_and_order_gives_the_whole_array),
        cmocka_unit_test(a_header_may_be_written_any_way_python_reads),
        cmocka_unit_test(an_array_that_is_no_volume_of_ids_is_refused_by_cause),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(a_header_is_written_as_numpy_writes_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
