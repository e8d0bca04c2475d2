/* Other people's files, with the answers that two independent readers agree on. They are not part of the project:
 * SAMPLE_FILES names a folder that holds them and their expected.json. */
#include "tests/unit/formats_files.h"
#include "tests/unit/unit.h"

#include <jansson.h>
#include <stdio.h>

static Buffer read_file(const char *folder, const char *name)
{
    enum { STEP = 65536 };
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    Buffer contents = {0};
    FILE *file = fopen(path, "rb");
    if (!file) return contents;
    for (size_t got; (got = fread(buffer_reserve(&contents, STEP), 1, STEP, file)) > 0;) contents.size += got;
    fclose(file);
    return contents;
}

TEST(every_sample_gives_its_expected_count_and_size)
{
    const char *folder = getenv("SAMPLE_FILES");
    if (!folder) folder = "build/samples";
    Buffer list = read_file(folder, "expected.json");
    if (list.size == 0) {
        print_message("There are no sample files in %s.\n", folder);
        skip();
    }
    json_t *samples = json_loadb((const char *)list.data, list.size, 0, NULL), *sample;
    assert_true(json_array_size(samples) > 0);
    size_t index;
    json_array_foreach (samples, index, sample) {
        const char *name;
        int occupied, size[3], states = -1;
        assert_int_equal(json_unpack(sample, "{s:s, s:i, s:[iii], s?i}", "file", &name, "occupied", &occupied,
                                     "size_y_up", &size[0], &size[1], &size[2], "block_states", &states),
                         0);
        print_message("%s\n", name);
        Buffer file = read_file(folder, name);
        Import import = imported(&file);
        assert_int_equal(import.occupied, occupied);
        assert_size(&import, size[0], size[1], size[2]);
        if (states >= 0) assert_int_equal(types_in_use(&import), states);
        import_free(&import);
    }
    json_decref(samples);
    buffer_free(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_gives_its_expected_count_and_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
