/* pool.h: threads, shared among pools that each run so many tasks at once.
 *
 * Two things keep one client's work from holding up another's. A pool serves its tasks' owners in turn, however many
 * tasks each has queued. And a pool has only so much patience: at its next checkpoint(), a task that has run for
 * longer goes on in the slower pool's slot, or, if that has none free, is displaced, to begin again in its queue.
 * So nobody has to guess what a task will cost.
 * Threads: any. */
#pragma once

#include "service/base/checkpoint.h"
#include "service/base/memory.h"

#include <stdbool.h>

/* Lives inside whatever it works on, which must last until `run` is called. The pool does not touch it after. */
typedef struct Task {
    int64_t owner; /* the caller's to set: a world's key, or 0 */
    void (*run)(struct Task *task);
    struct Task *next;
    bool was_offered;
} Task;

typedef struct {
    const char *name;
    int slots;
    size_t capacity; /* for each owner; see pool_offer() */
    int patience_us; /* 0 for no end to it; else the next pool is the slower one */
    bool is_slow;    /* at its checkpoints it lets other threads have the processor */
} PoolPlan;

typedef struct Workers Workers;
typedef struct Pool Pool;

/* Threads are started as they are needed. Those of `yielding` workers get little of a processor that others want. */
Workers *workers_create(const char *name, const PoolPlan *plans, int count, bool yielding);
Pool *workers_pool(Workers *workers, int number);
/* From then on, every checkpoint fails. */
void workers_cancel_after(Workers *workers, int64_t delay_us);
/* Waits until no task is queued or running. */
void workers_drain(Workers *workers);
/* Drains them first. NULL is ignored. */
void workers_destroy(Workers *workers);

/* For new work: STATUS_BUSY if `capacity` tasks that were offered are waiting for the same owner. */
Status pool_offer(Pool *pool, Task *task, void (*run)(Task *task));
/* For the next step of work that was already accepted, and so is bounded. */
void pool_submit(Pool *pool, Task *task, void (*run)(Task *task));
size_t pool_waiting(Pool *pool);
int pool_free_slots(Pool *pool);

/* The rest is about the task that the calling thread is running, and does nothing on any other thread. */

/* A piece of work begins, with all of the pool's patience. Its checkpoints fail once `cancelled`, unless NULL, is set.
 */
void task_begin_work(const _Atomic bool *cancelled);
/* The piece cannot begin again any more, so it is not displaced. */
void task_stay(void);
/* What a checkpoint of the piece has failed with, if any has: also where nobody passed that on. */
Status task_interruption(void);
/* After STATUS_DISPLACED: where to begin again. */
Pool *task_slower_pool(void);

/* What a long task does every 20 ms, at a checkpoint. */
typedef struct Chore {
    void (*run)(struct Chore *chore);
    struct Chore *next;
} Chore;

void task_add_chore(Chore *chore, void (*run)(Chore *chore));
/* One that is zeroed is ignored. */
void task_remove_chore(Chore *chore);
