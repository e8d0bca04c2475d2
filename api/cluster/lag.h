/* lag.h: how long one party has been behind another. Private to this folder.
 *
 * It remembers when each newer sequence was first heard of, so the lag is the age of the oldest news that has not been
 * caught up with. No two machines' clocks are compared.
 * Threads: any. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LAG_SAMPLES = 1024 };

/* Starts as `{.lock = PTHREAD_MUTEX_INITIALIZER}`. */
typedef struct {
    pthread_mutex_t lock;
    struct {
        int64_t sequence, heard_us;
    } samples[LAG_SAMPLES];
    size_t first, count;
    int64_t newest;
    bool has_caught_up;
} Lag;

typedef struct {
    int64_t entries, us;
    bool has_caught_up; /* ever, with anything that it heard of */
} LagReading;

/* `reached` is the sequence that the one behind has come to. */
void lag_hear(Lag *lag, int64_t sequence, int64_t reached, int64_t now_us);
LagReading lag_read(Lag *lag, int64_t reached, int64_t now_us);
