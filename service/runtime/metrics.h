/* metrics.h: the process's counters, and the time spent in each stage of work. Threads: any. */
#pragma once

#include <stdint.h>

typedef enum {
    COUNTER_CHUNKS_GENERATED,
    COUNTER_MESHES_BUILT,
    COUNTER_CHUNKS_LIT,
    COUNTER_COMMITS,
    COUNTER_VOXELS_CHANGED,
    COUNTER_DISK_COMMITS,
    COUNTER_DISK_FAILURES,
    COUNTER_GENERATED_DROPPED,
    COUNTER_SOCKET_MESSAGES,
    COUNTER_SOCKET_RESYNCS,
    COUNTER_COPIES,
    COUNTER_SCRUB_PASSES,
    COUNTER_COUNT
} Counter;

/* Applying an edit includes the generating and loading that it causes; the other stages do not overlap. */
typedef enum { STAGE_GENERATE, STAGE_LOAD, STAGE_MESH, STAGE_ENCODE, STAGE_APPLY, STAGE_COMMIT, STAGE_COUNT } Stage;

extern const char *const stage_names[STAGE_COUNT];

void metrics_count(Counter counter, uint64_t amount);
uint64_t metrics_counter(Counter counter);

/* Adds the time since `started_us`, by clock_elapsed_us(), to the process's total and to this thread's. */
void metrics_stage(Stage stage, int64_t started_us);
uint64_t metrics_stage_total_us(Stage stage);
/* This thread's microseconds in each stage since it last asked. */
void metrics_take_thread_stages(int64_t stages_us[STAGE_COUNT]);
