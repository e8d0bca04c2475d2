#include "tests/bench/bench.h"

#include "service/base/memory.h"

#include <stdio.h>
#include <time.h>

static clockid_t clock_in_use = CLOCK_MONOTONIC;

void bench_use_thread_time(void)
{
    clock_in_use = CLOCK_THREAD_CPUTIME_ID;
}

double bench_now_seconds(void)
{
    struct timespec now;
    clock_gettime(clock_in_use, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int compare_doubles(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double bench_median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return values[count / 2];
}

void bench_compare(const char *title, Contender *contenders, int count, int rounds, double items)
{
    double *seconds = memory_zeroed((size_t)count * rounds, sizeof *seconds);
    double *ratios = memory_zeroed((size_t)count * rounds, sizeof *ratios);
    for (int i = 0; i < count; i++) contenders[i].run(contenders[i].context);
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < count; i++) {
            double start = bench_now_seconds();
            contenders[i].run(contenders[i].context);
            seconds[i * rounds + round] = bench_now_seconds() - start;
            ratios[i * rounds + round] = seconds[round] / seconds[i * rounds + round];
        }

    printf("\n%s\n", title);
    for (int i = 0; i < count; i++) {
        contenders[i].seconds = bench_median(seconds + i * rounds, rounds);
        contenders[i].ratio = bench_median(ratios + i * rounds, rounds);
        printf("  %-44s %10.2f us %8.2fx\n", contenders[i].name, contenders[i].seconds * 1e6 / items,
               contenders[i].ratio);
    }
    free(seconds);
    free(ratios);
}

void bench_at_least(const char *claim, double figure, double target)
{
    printf("  %s  %s: %.2f (target: at least %g)\n", figure >= target ? "met " : "MISS", claim, figure, target);
}

void bench_at_most(const char *claim, double figure, double target)
{
    printf("  %s  %s: %.2f (target: at most %g)\n", figure <= target ? "met " : "MISS", claim, figure, target);
}
