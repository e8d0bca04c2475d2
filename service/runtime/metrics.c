#include "service/runtime/metrics.h"

#include "service/runtime/clock.h"

#include <stdatomic.h>
#include <string.h>

const char *const stage_names[STAGE_COUNT] = {"generate", "load", "mesh", "encode", "apply", "commit"};

static _Atomic uint64_t counters[COUNTER_COUNT], stage_totals_us[STAGE_COUNT];
static _Thread_local int64_t thread_stages_us[STAGE_COUNT];

void metrics_count(Counter counter, uint64_t amount)
{
    atomic_fetch_add_explicit(&counters[counter], amount, memory_order_relaxed);
}

uint64_t metrics_counter(Counter counter)
{
    return counters[counter];
}

void metrics_stage(Stage stage, int64_t started_us)
{
    int64_t spent_us = clock_elapsed_us() - started_us;
    thread_stages_us[stage] += spent_us;
    atomic_fetch_add_explicit(&stage_totals_us[stage], (uint64_t)spent_us, memory_order_relaxed);
}

uint64_t metrics_stage_total_us(Stage stage)
{
    return stage_totals_us[stage];
}

void metrics_take_thread_stages(int64_t stages_us[STAGE_COUNT])
{
    memcpy(stages_us, thread_stages_us, sizeof thread_stages_us);
    memset(thread_stages_us, 0, sizeof thread_stages_us);
}
