#include "service/runtime/thread.h"

#include "service/base/memory.h"
#include "service/base/text.h"
#include "service/runtime/log.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Kernels and codecs keep a few hundred kilobytes on the stack; not every C library's default allows that. */
enum { STACK_BYTES = 4 << 20, PATH_BYTES = 4096 };

pthread_t thread_start(const char *name, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    if (error) {
        log_message(LOG_ERROR, "cannot start the thread %s: %s", name, strerror(error));
        abort();
    }
    char short_name[16];
    text_copy(short_name, sizeof short_name, name);
    pthread_setname_np(thread, short_name);
    return thread;
}

/* The leading numbers of a file's first line; zeros where there are none, as for "max". */
static void read_numbers(const char *folder, const char *file, long long numbers[2])
{
    char path[PATH_BYTES * 2], line[64] = "", *end;
    snprintf(path, sizeof path, "%s/%s", folder, file);
    FILE *stream = fopen(path, "re");
    if (stream && !fgets(line, sizeof line, stream)) line[0] = '\0';
    if (stream) fclose(stream);
    numbers[0] = strtoll(line, &end, 10);
    numbers[1] = strtoll(end, NULL, 10);
}

static int quota_in(const char *folder)
{
    long long quota[2], period[2];
    read_numbers(folder, "cpu.max", quota);
    if (quota[0] <= 0) {
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    return quota[0] > 0 && quota[1] > 0 ? (int)((quota[0] + quota[1] - 1) / quota[1]) : 0;
}

int thread_cgroup_cores(const char *membership_file, const char *mount)
{
    FILE *stream = fopen(membership_file, "re");
    if (!stream) return 0;
    int least = 0;
    /* Each line is "number:controllers:path". Version 2 lists no controllers, and is mounted at the top. */
    for (char line[PATH_BYTES / 2]; fgets(line, sizeof line, stream);) {
        char *rest = line, folder[PATH_BYTES];
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *path = strsep(&rest, "\n");
        if (!path) continue;
        size_t top = (size_t)snprintf(folder, sizeof folder, "%s/%s", mount, controllers);
        if (top >= sizeof folder) continue;
        snprintf(folder + top, sizeof folder - top, "%s", path);
        for (char *cut = folder + strlen(folder); cut; cut = strrchr(folder + top, '/')) {
            *cut = '\0';
            int quota = quota_in(folder);
            if (quota && (!least || quota < least)) least = quota;
        }
    }
    fclose(stream);
    return least;
}

int thread_usable_cores(void)
{
    cpu_set_t allowed;
    int cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : (int)sysconf(_SC_NPROCESSORS_ONLN);
    int quota = thread_cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup");
    return quota && quota < cores ? quota : GREATER(cores, 1);
}

bool condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, const struct timespec *deadline)
{
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, deadline) == 0;
}

struct timespec condition_deadline(int after_ms)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t due_ns = now.tv_nsec + after_ms * INT64_C(1000000);
    return (struct timespec){now.tv_sec + due_ns / 1000000000, due_ns % 1000000000};
}

struct Ticker {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool woken, stopping;
    int pause_ms;
    void (*tick)(void *context);
    void *context;
};

static void *run_ticker(void *argument)
{
    Ticker *ticker = argument;
    for (;;) {
        const struct timespec due = condition_deadline(ticker->pause_ms);
        pthread_mutex_lock(&ticker->lock);
        while (!ticker->woken && !ticker->stopping)
            if (!condition_wait(&ticker->changed, &ticker->lock, &due)) break;
        bool stopping = ticker->stopping;
        ticker->woken = false;
        pthread_mutex_unlock(&ticker->lock);
        if (stopping) return NULL;
        ticker->tick(ticker->context);
    }
}

Ticker *ticker_start(const char *name, int pause_ms, void (*tick)(void *context), void *context)
{
    Ticker *ticker = memory_alloc(sizeof *ticker);
    *ticker = (Ticker){.lock = PTHREAD_MUTEX_INITIALIZER, .pause_ms = pause_ms, .tick = tick, .context = context};
    pthread_cond_init(&ticker->changed, NULL);
    ticker->thread = thread_start(name, run_ticker, ticker);
    return ticker;
}

static void raise_flag(Ticker *ticker, bool *flag)
{
    pthread_mutex_lock(&ticker->lock);
    *flag = true;
    pthread_cond_signal(&ticker->changed);
    pthread_mutex_unlock(&ticker->lock);
}

void ticker_wake(Ticker *ticker)
{
    raise_flag(ticker, &ticker->woken);
}

void ticker_stop(Ticker *ticker)
{
    if (!ticker) return;
    raise_flag(ticker, &ticker->stopping);
    pthread_join(ticker->thread, NULL);
    pthread_cond_destroy(&ticker->changed);
    free(ticker);
}
