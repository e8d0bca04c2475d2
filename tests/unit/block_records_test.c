/* A backup may come from anywhere, so a sound checksum does not make a stored block type sound. */
#include "service/database/block_records.h"
#include "tests/unit/unit.h"

#include <math.h>

static Status read_back(double height)
{
    BlockType type = block_type_named("post");
    Writes writes = {0};
    Write row;
    type.size[1] = height;
    records_put_block(&writes, 1, BLOCK_BUILTIN_COUNT, &type);
    Reader rows = reader_over(buffer_bytes(&writes.entries));
    assert_true(writes_next(&rows, &row));
    const Status status = records_read_block(row.value, &type);
    writes_free(&writes);
    return status;
}

TEST(a_size_must_lie_within_the_voxel)
{
    assert_ok(read_back(0.5));
    assert_ok(read_back(1));
    assert_int_equal(read_back(2.5), STATUS_DAMAGED);
    assert_int_equal(read_back(-0.5), STATUS_DAMAGED);
    assert_int_equal(read_back(NAN), STATUS_DAMAGED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_size_must_lie_within_the_voxel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
