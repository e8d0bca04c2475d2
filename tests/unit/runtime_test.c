#include "service/base/bytes.h"
#include "service/base/memory.h"
#include "service/runtime/cache.h"
#include "service/runtime/clock.h"
#include "service/runtime/latch.h"
#include "service/runtime/pool.h"
#include "service/runtime/resident.h"
#include "service/runtime/thread.h"
#include "storage/key.h"
#include "tests/unit/scratch_folder.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

TEST(the_cache_stays_within_its_budget_and_keeps_what_is_used)
{
    enum { BUDGET = 1 << 20, OBJECT_BYTES = 2000 };
    Cache *cache = cache_create(BUDGET);
    const CacheKey favourite = {.revision = 0}, neglected = {.revision = 1};
    for (int64_t i = 0; i < 20000; i++) {
        void *object = shared_create(OBJECT_BYTES);
        cache_put(cache, &(CacheKey){.revision = i}, object);
        shared_release(object);
        const void *kept = cache_get(cache, &favourite);
        assert_non_null(kept);
        shared_release(kept);
    }
    const CacheStats stats = cache_stats(cache);
    assert_in_range(stats.entries * OBJECT_BYTES, BUDGET / 2, BUDGET);
    assert_null(cache_get(cache, &neglected));
    cache_destroy(cache);
}

static bool holds(Cache *cache, int64_t number)
{
    const void *object = cache_get_in_passing(cache, &(CacheKey){.revision = number});
    shared_release(object);
    return object;
}

TEST(objects_in_passing_push_out_only_each_other_unless_they_are_put_to_another_use)
{
    enum { BUDGET = 1 << 20, OBJECT_BYTES = 2000, KEPT = 50, USED = KEPT, GLANCED_AT, COUNT = 5000 };
    Cache *cache = cache_create(BUDGET);
    for (int64_t i = 0; i < COUNT; i++) {
        const CacheKey key = {.revision = i};
        void *object = shared_create(OBJECT_BYTES);
        (i < KEPT ? cache_put : cache_put_in_passing)(cache, &key, object);
        shared_release(object);
        assert_true(holds(cache, i));
        if (i == USED) shared_release(cache_get(cache, &key));
    }
    for (int64_t i = 0; i <= USED; i++) assert_true(holds(cache, i));
    assert_false(holds(cache, GLANCED_AT));
    assert_in_range(cache_stats(cache).bytes, BUDGET / 2, BUDGET * 3 / 4);
    cache_destroy(cache);
}

enum { ASKERS = 8, ANSWERED = -1 };

typedef struct {
    Cache *cache;
    _Atomic int made, failures_left, served, started;
    _Atomic pid_t askers[ASKERS]; /* each thread's id while it asks; 0 before, and ANSWERED after */
} Race;

static bool is_asleep(pid_t thread)
{
    char path[64], line[128] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    FILE *file = fopen(path, "r");
    if (!file) return false;
    const bool sleeps = fgets(line, sizeof line, file) && strstr(line, ") S ");
    fclose(file);
    return sleeps;
}

static Status make_once_all_wait(void *context, const void **object)
{
    Race *race = context;
    for (size_t i = 0; i < ASKERS; i++)
        for (pid_t asker; (asker = race->askers[i]) != ANSWERED && asker != gettid() && !is_asleep(asker);) usleep(100);
    if (race->failures_left-- > 0) return FAIL(STATUS_DAMAGED, "on purpose");
    race->made++;
    *object = shared_create(64);
    return STATUS_OK;
}

static void *ask(void *context)
{
    Race *race = context;
    _Atomic pid_t *asker = &race->askers[race->started++];
    const void *object = NULL;
    *asker = gettid();
    race->served += cache_get_or_make(race->cache, &(CacheKey){0}, make_once_all_wait, race, &object) == STATUS_OK;
    *asker = ANSWERED;
    shared_release(object);
    return NULL;
}

TEST(many_askers_make_one_object_and_a_failure_strands_none)
{
    Race race = {.cache = cache_create(1 << 20), .failures_left = 1};
    pthread_t threads[ASKERS];
    for (size_t i = 0; i < ASKERS; i++) threads[i] = thread_start("asker", ask, &race);
    for (size_t i = 0; i < ASKERS; i++) pthread_join(threads[i], NULL);
    assert_int_equal(race.made, 1);
    assert_int_equal(race.served, ASKERS - 1);
    cache_destroy(race.cache);
}

static Latch started = LATCH_CLOSED, released = LATCH_CLOSED;
static int tasks_run;

static void block(Task *task)
{
    (void)task;
    latch_open(&started);
    latch_wait(&released);
}

static void count(Task *task)
{
    (void)task;
    tasks_run++;
}

TEST(a_full_pool_refuses_new_work_and_finishes_the_old)
{
    Task tasks[5] = {{0}};
    Workers *workers = workers_create("test", &(PoolPlan){"test", 1, .capacity = 2}, 1, false);
    Pool *pool = workers_pool(workers, 0);
    assert_ok(pool_offer(pool, &tasks[0], block));
    latch_wait(&started);
    assert_ok(pool_offer(pool, &tasks[1], count));
    assert_ok(pool_offer(pool, &tasks[2], count));
    assert_int_equal(pool_offer(pool, &tasks[3], count), STATUS_BUSY);
    pool_submit(pool, &tasks[4], count);
    latch_open(&released);
    workers_destroy(workers);
    assert_int_equal(tasks_run, 3);
}

static bool is_worth_trimming_when_idle(Resident *resident)
{
    resident_is_worth_trimming(resident, 0);
    usleep(100000);
    return resident_is_worth_trimming(resident, 0);
}

TEST(memory_that_is_freed_after_a_trim_is_worth_another)
{
    enum { BLOCKS = 1024, BLOCK_BYTES = 48 << 10, KEEP_EVERY = 32 };
    static void *blocks[BLOCKS];
    Resident resident = {0};
    for (size_t i = 0; i < BLOCKS; i++) blocks[i] = memset(memory_alloc(BLOCK_BYTES), 1, BLOCK_BYTES);
    /* A sanitizer's allocator keeps no such books. */
    const bool is_counted = resident_allocated_bytes() >= (size_t)BLOCKS * BLOCK_BYTES;
    resident_trim(&resident);
    assert_false(is_worth_trimming_when_idle(&resident));
    for (size_t i = 0; i < BLOCKS; i++)
        if ((i + 1) % KEEP_EVERY) free(blocks[i]);
    if (is_counted) assert_true(is_worth_trimming_when_idle(&resident));
    resident_trim(&resident);
    assert_false(is_worth_trimming_when_idle(&resident));
    for (size_t i = KEEP_EVERY - 1; i < BLOCKS; i += KEEP_EVERY) free(blocks[i]);
}

static void write_file(const char *folder, const char *name, const char *text)
{
    char path[512];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    for (char *slash = strchr(path + strlen(folder) + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    fputs(text, file);
    fclose(file);
}

TEST(the_tightest_cgroup_quota_limits_the_cores)
{
    char *folder = scratch_folder_create(), membership[512];
    snprintf(membership, sizeof membership, "%s/membership", folder);
    write_file(folder, "membership", "0::/outer/inner\n");
    write_file(folder, "outer/inner/cpu.max", "max 100000\n");
    assert_int_equal(thread_cgroup_cores(membership, folder), 0);
    write_file(folder, "outer/cpu.max", "250000 100000\n");
    assert_int_equal(thread_cgroup_cores(membership, folder), 3);
    write_file(folder, "cpu.max", "50000 100000\n");
    assert_int_equal(thread_cgroup_cores(membership, folder), 1);

    /* Version 1, as a container sees it: its own group is mounted at the top, under a path that is not there. */
    write_file(folder, "membership", "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n");
    write_file(folder, "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    write_file(folder, "cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(thread_cgroup_cores(membership, folder), 0);
    write_file(folder, "cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
    assert_int_equal(thread_cgroup_cores(membership, folder), 4);
    scratch_folder_remove(folder);
}

TEST(times_are_read_in_any_zone_and_impossible_ones_refused)
{
    static const char *const same[] = {"2024-02-29T12:00:00.250Z", "2024-02-29t13:30:00.25+01:30",
                                       "2024-02-29 07:00:00.2509-05:00", "2024-02-29T13:00:00.250 01:00"};
    static const char *const wrong[] = {
        "",           "2023-02-29T12:00:00Z",  "2024-02-29T24:00:00Z", "2024-02-29T12:60:00Z", "2024-02-29T12:00:00",
        "2024-02-29", "2024-02-29T12:00:00.Z", "2024-02-29T12:00:00Zx"};
    int64_t time_ms;
    char text[TIME_TEXT_BYTES];
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        assert_true(clock_parse(same[i], &time_ms));
        assert_int_equal(time_ms, 1709208000250);
    }
    for (size_t i = 0; i < COUNT_OF(wrong); i++) assert_false(clock_parse(wrong[i], &time_ms));
    clock_format(1709208000250, text);
    assert_string_equal(text, same[0]);
}

TEST(keys_sort_as_their_numbers_do)
{
    Random random = {1};
    for (int round = 0; round < 200000; round++) {
        const int64_t a = (int64_t)random_next(&random) >> random_between(&random, 0, 63);
        const int64_t b =
            round % 2 ? (int64_t)((uint64_t)a + 1) : (int64_t)random_next(&random) >> random_between(&random, 0, 63);
        const Key first = KEY(a), second = KEY(b);
        const int order = memcmp(first.bytes, second.bytes, LESSER(first.size, second.size));
        assert_int_equal((order > 0) - (order < 0), (a > b) - (a < b));
        Reader reader = reader_over(key_bytes(&first));
        assert_int_equal(key_read(&reader), a);
        assert_int_equal(reader_left(&reader), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cache_stays_within_its_budget_and_keeps_what_is_used),
        cmocka_unit_test(objects_in_passing_push_out_only_each_other_unless_they_are_put_to_another_use),
        cmocka_unit_test(many_askers_make_one_object_and_a_failure_strands_none),
        cmocka_unit_test(a_full_pool_refuses_new_work_and_finishes_the_old),
        cmocka_unit_test(memory_that_is_freed_after_a_trim_is_worth_another),
        cmocka_unit_test(the_tightest_cgroup_quota_limits_the_cores),
        cmocka_unit_test(times_are_read_in_any_zone_and_impossible_ones_refused),
        cmocka_unit_test(keys_sort_as_their_numbers_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
