/* Rounds that are applied while the one before them is on its way to the disk. The test holds the database's one
 * write transaction, which keeps the writer from committing. */
#include "service/runtime/metrics.h"
#include "tests/unit/sample_service.h"
#include "tests/unit/unit.h"

#include <unistd.h>

enum { FOLLOWERS = 8, LARGE_DATA = 15 };

static const VoxelPos origin;

typedef struct {
    _Atomic bool is_answered;
    Status status;
    int64_t revision, conflict_revision;
    bool replayed;
} Answer;

static void keep_answer(void *context, Status status, const Receipt *receipt)
{
    Answer *answer = context;
    answer->status = status;
    answer->revision = receipt->revision;
    answer->conflict_revision = receipt->conflict.revision;
    answer->replayed = receipt->replayed;
    answer->is_answered = true;
}

/* Returns once they are applied. */
static void apply_round(const SampleService *sample, World *world, Edit **edits, int count, Answer *answers)
{
    const uint64_t applying_us = metrics_stage_total_us(STAGE_APPLY);
    for (int i = 0; i < count; i++)
        assert_ok(sequencer_submit(service_sequencer(sample->service), world, edits[i], keep_answer, &answers[i]));
    while (metrics_stage_total_us(STAGE_APPLY) == applying_us) usleep(1000);
}

/* The first edit, and then the others while that one is not yet durable. */
static void overlap(const SampleService *sample, World *world, Edit *edits[1 + FOLLOWERS], Answer *answers)
{
    Txn *txn;
    assert_ok(txn_begin_write(sample_store(sample), &txn));
    apply_round(sample, world, edits, 1, answers);
    apply_round(sample, world, edits + 1, FOLLOWERS, answers + 1);
    for (int i = 0; i <= FOLLOWERS; i++) assert_false(answers[i].is_answered);
    assert_int_equal(world_revision(world), 0);
    txn_end(txn);
    sample_take_turn(world);
    sample_end_turn(world);
    for (int i = 0; i <= FOLLOWERS; i++) assert_true(answers[i].is_answered);
}

static Edit *plank_at(int x)
{
    return sample_set_edit((VoxelPos){{x, 0, 0}}, BLOCK_PLANKS);
}

static Edit *keyed(Edit *edit)
{
    edit->ops[0].sets_data = true;
    edit->ops[0].data = memory_copy_text("1");
    edit_set_key(edit, "someone", "once", 7);
    return edit;
}

static Edit *expecting(Edit *edit, Expectation expectation)
{
    *ARRAY_PUSH(edit->expectations, edit->expectation_count) = expectation;
    return edit;
}

TEST(a_round_sees_the_blocks_data_commits_and_keys_of_one_that_is_not_yet_durable)
{
    SampleService sample = sample_service_open();
    World *world = sample_world(&sample, "overlapping", GENERATOR_EMPTY);
    Edit *edits[] = {
        keyed(plank_at(0)),
        keyed(plank_at(0)),
        expecting(plank_at(1), (Expectation){origin, .block = BLOCK_PLANKS}),
        expecting(plank_at(2), (Expectation){origin, .block = BLOCK_AIR}),
        expecting(plank_at(3), (Expectation){origin, BLOCK_PLANKS, .checks_data = true, .data_revision = 1}),
        plank_at(4),
        plank_at(0),
        plank_at(5),
        plank_at(6)};
    edits[5]->unchanged_box = (VoxelBox){origin, origin};
    edits[5]->unchanged_since = 0;
    Answer answers[COUNT_OF(edits)] = {0};
    overlap(&sample, world, edits, answers);

    static const int64_t revisions[] = {1, 1, 2, 0, 3, 0, 3, 4, 5};
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        assert_int_equal(answers[i].status, revisions[i] ? STATUS_OK : STATUS_EXPECTATION_FAILED);
        if (revisions[i]) assert_int_equal(answers[i].revision, revisions[i]);
        assert_int_equal(answers[i].replayed, i == 1);
    }
    assert_int_equal(answers[5].conflict_revision, 1);
    assert_int_equal(world_revision(world), 5);
    world_release(world);
    sample_service_close(&sample);
}

static Edit *large_edit(void)
{
    Edit *edit = sample_fill_edit(shape_box((VoxelBox){{{-1, 0, 0}}, origin}), BLOCK_PLANKS);
    for (int i = 0; i < LARGE_DATA; i++) {
        Op *op = edit_add_op(edit, OP_DATA);
        op->fill.shape = shape_box((VoxelBox){{{0, 1, i}}, {{0, 1, i}}});
        op->sets_data = true;
        op->data = memset(memory_zeroed(LIMIT_DATUM_BYTES, 1), '1', LIMIT_DATUM_BYTES - 1);
    }
    return edit;
}

static void assert_fails_with_the_first(bool writes)
{
    SampleService sample = sample_service_open();
    sample.options.database_bytes = LARGE_DATA * LIMIT_DATUM_BYTES / 2;
    sample_service_reopen(&sample);
    World *world = sample_world(&sample, "capped", GENERATOR_EMPTY);
    Edit *edits[1 + FOLLOWERS] = {large_edit()};
    Answer answers[1 + FOLLOWERS] = {0};
    for (int i = 1; i <= FOLLOWERS; i++) edits[i] = plank_at(writes ? i : 0);
    overlap(&sample, world, edits, answers);
    /* On a slow machine, the second round may have ended before the rest. */
    for (int i = 0; i < 2; i++) assert_int_equal(answers[i].status, STATUS_DISK_FULL);

    int64_t revision = 0;
    for (int i = 0; i <= FOLLOWERS; i++)
        if (answers[i].status == STATUS_OK) revision = answers[i].revision;
    assert_int_equal(sample_submit(world, plank_at(-1)), 1);
    assert_int_equal(world_revision(world), revision + 1);
    world_release(world);
    sample_service_close(&sample);
}

TEST(a_round_fails_with_one_that_it_built_on_and_the_next_starts_afresh)
{
    assert_fails_with_the_first(true);
    assert_fails_with_the_first(false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_round_sees_the_blocks_data_commits_and_keys_of_one_that_is_not_yet_durable),
        cmocka_unit_test(a_round_fails_with_one_that_it_built_on_and_the_next_starts_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
