#include "service/runtime/latch.h"
#include "service/runtime/pool.h"
#include "tests/unit/unit.h"

#include <string.h>

/* Only a hang takes this long. */
enum { HANG_MS = 30000 };

typedef struct {
    Task task;
    char name;
    bool stays;
    _Atomic bool cancelled;
    Latch started, released, ended;
    Status status, interruption;
    int beginnings, chores;
    Chore chore;
} Job;

#define JOB(...) ((Job){.started = LATCH_CLOSED, .released = LATCH_CLOSED, .ended = LATCH_CLOSED, __VA_ARGS__})

static Workers *workers;
static Pool *quick, *slow;
static char order[16];

static int set_up(void **state)
{
    (void)state;
    const PoolPlan plans[] = {{"quick", 1, 2, 1000, false}, {"slow", 1, 2, 0, true}};
    workers = workers_create("test", plans, COUNT_OF(plans), false);
    quick = workers_pool(workers, 0);
    slow = workers_pool(workers, 1);
    memset(order, 0, sizeof order);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    workers_destroy(workers);
    return 0;
}

static void await(Latch *latch)
{
    if (!latch_wait_for(latch, HANG_MS)) abort();
}

static Job *job_of(Task *task)
{
    return CONTAINER_OF(task, Job, task);
}

static void sign(Task *task)
{
    order[strlen(order)] = job_of(task)->name;
    latch_open(&job_of(task)->ended);
}

/* Keeps its slot, as it passes no checkpoint. */
static void block(Task *task)
{
    latch_open(&job_of(task)->started);
    await(&job_of(task)->released);
}

static void count_chore(Chore *chore)
{
    Job *job = CONTAINER_OF(chore, Job, chore);
    if (++job->chores == 2) latch_open(&job->started);
}

/* Passes checkpoints until one fails or it is released. It counts as started after two chores, long past patience. */
static void toil(Task *task)
{
    Job *job = job_of(task);
    job->beginnings++;
    task_begin_work(&job->cancelled);
    if (job->stays) task_stay();
    task_add_chore(&job->chore, count_chore);
    while ((job->status = checkpoint()) == STATUS_OK && !latch_wait_for(&job->released, 1)) continue;
    task_remove_chore(&job->chore);
    job->interruption = task_interruption();
    if (job->status == STATUS_DISPLACED)
        pool_submit(task_slower_pool(), task, toil);
    else
        latch_open(&job->ended);
}

static void start(Pool *pool, Job *job, void (*run)(Task *task))
{
    pool_submit(pool, &job->task, run);
    await(&job->started);
}

static void release(Job *job)
{
    latch_open(&job->released);
}

TEST(owners_take_turns_and_each_keeps_its_order)
{
    Job blocker = JOB(), jobs[7];
    start(quick, &blocker, block);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        jobs[i] = JOB(.task.owner = i < 4 ? 9 : i < 6 ? 3 : 5, .name = "abcdMN1"[i]);
        pool_submit(quick, &jobs[i].task, sign);
    }
    assert_int_equal(pool_waiting(quick), COUNT_OF(jobs));
    release(&blocker);
    workers_drain(workers);
    assert_string_equal(order, "aM1bNcd");
    assert_int_equal(pool_waiting(quick), 0);
}

TEST(capacity_is_each_owners_own_and_counts_only_what_was_offered)
{
    Job blocker = JOB(), jobs[6];
    for (size_t i = 0; i < COUNT_OF(jobs); i++) jobs[i] = JOB(.task.owner = i < 5, .name = "abcdeZ"[i]);
    start(quick, &blocker, block);
    for (size_t i = 0; i < 2; i++) pool_submit(quick, &jobs[i].task, sign);
    for (size_t i = 2; i < COUNT_OF(jobs); i++)
        assert_int_equal(pool_offer(quick, &jobs[i].task, sign), i == 4 ? STATUS_BUSY : STATUS_OK);
    release(&blocker);
    workers_drain(workers);
    assert_string_equal(order, "aZbcd");
}

TEST(long_work_goes_on_in_the_slower_pool_and_frees_its_slot)
{
    Job toiler = JOB(), brief = JOB(.name = 'q'), later = JOB(.name = 's');
    pool_submit(quick, &toiler.task, toil);
    pool_submit(quick, &brief.task, sign);
    await(&brief.ended);
    pool_submit(slow, &later.task, sign);
    assert_int_equal(pool_waiting(slow), 1);
    release(&toiler);
    workers_drain(workers);
    assert_string_equal(order, "qs");
    assert_int_equal(toiler.beginnings, 1);
    assert_int_equal(toiler.status, STATUS_OK);
}

TEST(long_work_begins_again_if_the_slower_pool_is_full)
{
    Job blocker = JOB(), toiler = JOB(), brief = JOB();
    start(slow, &blocker, block);
    pool_submit(quick, &toiler.task, toil);
    pool_submit(quick, &brief.task, sign);
    await(&brief.ended);
    assert_int_equal(toiler.interruption, STATUS_DISPLACED);
    assert_int_equal(pool_waiting(slow), 1);
    release(&toiler);
    release(&blocker);
    workers_drain(workers);
    assert_int_equal(toiler.beginnings, 2);
    assert_int_equal(toiler.interruption, STATUS_OK);
}

TEST(work_that_must_stay_is_not_displaced_and_moves_once_there_is_room)
{
    Job blocker = JOB(), toiler = JOB(.stays = true), brief = JOB();
    start(slow, &blocker, block);
    start(quick, &toiler, toil);
    pool_submit(quick, &brief.task, sign);
    assert_int_equal(pool_waiting(quick), 1);
    release(&blocker);
    await(&brief.ended);
    release(&toiler);
    workers_drain(workers);
    assert_int_equal(toiler.beginnings, 1);
    assert_int_equal(toiler.status, STATUS_OK);
}

TEST(cancelling_ends_that_work_and_not_the_next_on_its_thread)
{
    Job unwanted = JOB(), next = JOB();
    start(slow, &unwanted, toil);
    pool_submit(slow, &next.task, toil);
    unwanted.cancelled = true;
    await(&next.started);
    release(&next);
    workers_drain(workers);
    assert_int_equal(unwanted.status, STATUS_BUSY);
    assert_int_equal(unwanted.interruption, STATUS_BUSY);
    assert_int_equal(next.status, STATUS_OK);
}

TEST(a_stop_cancels_all_work_but_only_after_its_delay)
{
    Job running = JOB(.stays = true), waiting = JOB();
    workers_cancel_after(workers, INT64_C(1000) * HANG_MS);
    start(slow, &running, toil);
    pool_submit(slow, &waiting.task, toil);
    workers_cancel_after(workers, 0);
    await(&waiting.ended);
    workers_drain(workers);
    assert_int_equal(running.status, STATUS_BUSY);
    assert_int_equal(waiting.status, STATUS_BUSY);
    assert_int_equal(checkpoint(), STATUS_OK);
}

#define WITH_POOLS(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_POOLS(owners_take_turns_and_each_keeps_its_order),
        WITH_POOLS(capacity_is_each_owners_own_and_counts_only_what_was_offered),
        WITH_POOLS(long_work_goes_on_in_the_slower_pool_and_frees_its_slot),
        WITH_POOLS(long_work_begins_again_if_the_slower_pool_is_full),
        WITH_POOLS(work_that_must_stay_is_not_displaced_and_moves_once_there_is_room),
        WITH_POOLS(cancelling_ends_that_work_and_not_the_next_on_its_thread),
        WITH_POOLS(a_stop_cancels_all_work_but_only_after_its_delay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
