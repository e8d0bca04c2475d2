/* thread.h: starting threads, and knowing how many are worth starting. Threads: any. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Aborts if the system refuses. The name shows in `top` and in profiles, cut to 15 bytes. */
pthread_t thread_start(const char *name, void *(*run)(void *), void *argument);

/* The cores that this process may use: its affinity mask, and every cgroup quota above it, rounded up. */
int thread_usable_cores(void);
/* The cgroup part of that, given the paths of /proc/self/cgroup and /sys/fs/cgroup. 0 if there is no quota. */
int thread_cgroup_cores(const char *membership_file, const char *mount);

/* Waiting that ignores changes to the time of day. False once the deadline has passed. */
struct timespec condition_deadline(int after_ms);
bool condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, const struct timespec *deadline);

/* Calls a function over and over, with a pause between calls. */
typedef struct Ticker Ticker;
Ticker *ticker_start(const char *name, int pause_ms, void (*tick)(void *context), void *context);
/* Cuts the pause short. */
void ticker_wake(Ticker *ticker);
/* Waits for a call in progress, and frees the ticker. NULL is ignored. */
void ticker_stop(Ticker *ticker);
