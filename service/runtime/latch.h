/* latch.h: lets one thread wait until another has finished something. Threads: one opens, one waits. */
#pragma once

#include "service/runtime/thread.h"

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t opened;
    bool open;
} Latch;

#define LATCH_CLOSED                                               \
    {                                                              \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false \
    }

/* The waiter may free the latch at once, so this is the opener's last use of it. */
static inline void latch_open(Latch *latch)
{
    pthread_mutex_lock(&latch->lock);
    latch->open = true;
    pthread_cond_signal(&latch->opened);
    pthread_mutex_unlock(&latch->lock);
}

static inline void latch_wait(Latch *latch)
{
    pthread_mutex_lock(&latch->lock);
    while (!latch->open) pthread_cond_wait(&latch->opened, &latch->lock);
    pthread_mutex_unlock(&latch->lock);
}

/* Whether it opened in that time. If not, it must still be waited for. */
static inline bool latch_wait_for(Latch *latch, int timeout_ms)
{
    const struct timespec due = condition_deadline(timeout_ms);
    pthread_mutex_lock(&latch->lock);
    while (!latch->open)
        if (!condition_wait(&latch->opened, &latch->lock, &due)) break;
    const bool open = latch->open;
    pthread_mutex_unlock(&latch->lock);
    return open;
}
