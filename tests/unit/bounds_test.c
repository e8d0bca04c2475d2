/* Bounds that would take gigabytes, or millions of commits, to reach from outside. */
#include "service/read/changes.h"
#include "service/write/revert.h"
#include "tests/unit/sample_service.h"
#include "tests/unit/unit.h"

static SampleService sample;

static int set_up(void **state)
{
    (void)state;
    sample = sample_service_open();
    sample.options.generated_bytes = 1 << 20;
    sample_service_reopen(&sample);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    sample_service_close(&sample);
    return 0;
}

static void count_conflict(void *context, Status status, const Receipt *receipt)
{
    (void)receipt;
    *(_Atomic int *)context += status == STATUS_EXPECTATION_FAILED;
}

/* Its expectation fails, so the cells are never touched. */
static Edit *paste_of_100_megabytes(void)
{
    Edit *edit = edit_create();
    Sparse *cells = &edit_add_op(edit, OP_PASTE)->paste.cells;
    *cells = (Sparse){.size = {500, 500, 200}};
    const ChunkBox chunks = {{{0, 0, 0}}, {{15, 15, 5}}};
    FOR_EACH_CHUNK (pos, chunks) sparse_put(cells, pos, chunk_create(CHUNK_WIDE));
    *ARRAY_PUSH(edit->expectations, edit->expectation_count) = (Expectation){.block = BLOCK_STONE};
    return edit;
}

TEST(large_edits_of_all_worlds_wait_in_512_mebibytes_which_they_give_back)
{
    World *worlds[] = {sample_world(&sample, "left", GENERATOR_EMPTY), sample_world(&sample, "right", GENERATOR_EMPTY)};
    for (int round = 0; round < 2; round++) {
        _Atomic int answered = 0;
        Status statuses[6];
        for (int i = 0; i < 2; i++) sample_take_turn(worlds[i]);
        for (int i = 0; i < 6; i++)
            statuses[i] = sequencer_submit(service_sequencer(sample.service), worlds[i % 2], paste_of_100_megabytes(),
                                           count_conflict, (void *)&answered);
        for (int i = 0; i < 2; i++) {
            sample_end_turn(worlds[i]);
            sample_take_turn(worlds[i]);
            sample_end_turn(worlds[i]);
        }
        for (int i = 0; i < 6; i++) assert_int_equal(statuses[i], i < 5 ? STATUS_OK : STATUS_BUSY);
        assert_int_equal(answered, 5);
    }
    for (int i = 0; i < 2; i++) world_release(worlds[i]);
}

/* The view claims revisions that the log lacks, so a scan that is let through finds damage at its first step. */
TEST(a_range_of_too_many_commits_is_refused_before_any_is_read)
{
    World *world = sample_world(&sample, "long", GENERATOR_EMPTY);
    const Edit revert_all = {.revert = &(Revert){.select = commit_filter_all()}};
    View view;
    assert_ok(view_open(world, REVISION_NEWEST, &view));
    for (int excess = 0; excess <= 1; excess++) {
        const Status expected = excess ? STATUS_TOO_LARGE : STATUS_DAMAGED;
        Receipt receipt = {0};
        view.revision = LIMIT_COMMITS_SCANNED + excess;
        assert_int_equal(changes_visit(&view, 0, view.revision, &revert_all.revert->select, NULL), expected);
        assert_int_equal(revert_apply(&view, &revert_all, NULL, &receipt), expected);
        receipt_clear(&receipt);
    }
    view_close(&view);
    world_release(world);
}

static Status store_chunks(int64_t land, ChunkBox box)
{
    static const uint8_t filling[8000];
    Writes writes = {0};
    FOR_EACH_CHUNK (pos, box) {
        const Key key = generated_key(land, pos.axis);
        writes_put(&writes, TABLE_GENERATED, &key, (Bytes){filling, sizeof filling});
    }
    const Status status = generated_add(sample_generated(&sample), &writes);
    writes_free(&writes);
    return status;
}

static int count_stored(int64_t land, ChunkBox box)
{
    Txn *txn;
    int count = 0;
    must(generated_begin_read(sample_generated(&sample), &txn));
    FOR_EACH_CHUNK (pos, box) {
        const Key key = generated_key(land, pos.axis);
        Bytes stored;
        must(txn_get(txn, TABLE_GENERATED, &key, &stored));
        count += stored.data != NULL;
    }
    generated_end_read(sample_generated(&sample), txn);
    return count;
}

/* Several times the cap, on both sides of the chunks under test in the order of the keys. */
static void crowd_the_store(int64_t land)
{
    for (int x = 10; x < 20; x++)
        for (int side = -1; side <= 1; side += 2)
            assert_ok(store_chunks(land, (ChunkBox){{{x * side, 0, 0}}, {{x * side, 0, 39}}}));
}

TEST(making_room_spares_the_area_of_a_job_and_nothing_else)
{
    World *world = sample_world(&sample, "pregenerated", GENERATOR_EMPTY), *other = sample_find(&sample, "main");
    const int64_t land = world_land(world)->id;
    const ChunkBox inside = {{{0, -2, 5}}, {{0, -1, 7}}}, around = {{{-1, -3, 4}}, {{1, 0, 8}}};
    GeneratedArea area = {.land = land, .min = {0, -2, 5}, .max = {0, -1, 7}};
    assert_ok(store_chunks(land, around));
    assert_ok(store_chunks(world_land(other)->id, inside));

    generated_protect(sample_generated(&sample), &area);
    crowd_the_store(land);
    generated_unprotect(sample_generated(&sample), &area);
    assert_int_equal(count_stored(land, inside), 6);
    assert_int_equal(count_stored(land, around), 6);
    assert_int_equal(count_stored(world_land(other)->id, inside), 0);

    crowd_the_store(land);
    assert_int_equal(count_stored(land, inside), 0);
    world_release(world);
    world_release(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_edits_of_all_worlds_wait_in_512_mebibytes_which_they_give_back),
        cmocka_unit_test(a_range_of_too_many_commits_is_refused_before_any_is_read),
        cmocka_unit_test(making_room_spares_the_area_of_a_job_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
