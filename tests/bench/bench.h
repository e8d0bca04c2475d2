/* bench.h: times contenders in turn, round after round, so that a busy machine slows them all alike. */
#pragma once

typedef struct {
    const char *name;
    void (*run)(void *context); /* one round of work; best between 1 and 100 ms */
    void *context;
    double seconds; /* set by bench_compare(): the median round */
    double ratio;   /* likewise: the median, over rounds, of the first contender's time over this one's */
} Contender;

double bench_now_seconds(void);
double bench_median(double *values, int count);

/* Prints a row for each: microseconds for one of the `items` that a round handles, and its speed against the first. */
void bench_compare(const char *title, Contender *contenders, int count, int rounds, double items);
/* From here on, times only what the calling thread itself runs, which other processes disturb far less. */
void bench_use_thread_time(void);
/* Prints whether a figure meets its target. A miss does not fail the run. */
void bench_at_least(const char *claim, double figure, double target);
void bench_at_most(const char *claim, double figure, double target);
