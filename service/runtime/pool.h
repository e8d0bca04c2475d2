/* pool.h: threads that run tasks in the order they came. Threads: any. */
#pragma once

#include "service/base/memory.h"
#include "service/base/status.h"

#include <stdbool.h>
#include <stddef.h>

/* Lives inside whatever it works on, which must last until `run` is called. The pool does not touch it after. */
typedef struct Task {
    void (*run)(struct Task *task);
    struct Task *next;
} Task;

typedef struct Pool Pool;

/* The threads of a `yielding` pool get little of a processor that others want. */
Pool *pool_create(const char *name, int threads, size_t capacity, bool yielding);
/* Runs what is queued, and whatever that queues. NULL is ignored. */
void pool_destroy(Pool *pool);

/* For new work: STATUS_BUSY if `capacity` tasks are waiting. */
Status pool_offer(Pool *pool, Task *task, void (*run)(Task *task));
/* For the next step of work that was already accepted, and so is bounded. */
void pool_submit(Pool *pool, Task *task, void (*run)(Task *task));
size_t pool_waiting(Pool *pool);
