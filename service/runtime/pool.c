#include "service/runtime/pool.h"

#include "service/runtime/clock.h"
#include "service/runtime/thread.h"

#include <sched.h>
#include <search.h>
#include <sys/resource.h>
#include <unistd.h>

enum { YIELDING_NICENESS = 15, GIVE_WAY_EVERY_US = 200, CHORES_EVERY_US = 20000 };

/* One owner's waiting tasks. */
typedef struct Line {
    int64_t owner;
    Task *first, *last;
    size_t offered;
    struct Line *next;
} Line;

struct Pool {
    Workers *workers;
    PoolPlan plan;
    int running;
    _Atomic size_t waiting;
    void *lines;        /* a tree of tsearch(3), by owner */
    Line *first, *last; /* in the order of their turns */
};

typedef struct Worker {
    Workers *workers;
    pthread_t thread;
    pthread_cond_t called;
    Task *task; /* that it was called for */
    Pool *pool; /* whose slot it has */
    struct Worker *next_idle, *next;

    /* The thread's own. */
    int64_t patience_ends_us, gave_way_us, did_chores_us;
    const _Atomic bool *cancelled;
    bool stays;
    Status interruption;
    Chore *chores;
} Worker;

struct Workers {
    pthread_mutex_t lock; /* guards all of this, and the pools */
    pthread_cond_t drained;
    const char *name;
    bool yielding, stopping;
    _Atomic int64_t cancel_at_us;
    Worker *all, *idle; /* the one that was busy last is called first, as its caches are warm */
    int running;
    Pool pools[];
};

static _Thread_local Worker *current;

static int compare_lines(const void *a, const void *b)
{
    const int64_t left = ((const Line *)a)->owner, right = ((const Line *)b)->owner;
    return (left > right) - (left < right);
}

static void append_line(Pool *pool, Line *line)
{
    line->next = NULL;
    *(pool->first ? &pool->last->next : &pool->first) = line;
    pool->last = line;
}

static Line *line_of(Pool *pool, int64_t owner)
{
    const Line fresh = {.owner = owner};
    Line **found = tsearch(&fresh, &pool->lines, compare_lines);
    if (!found) abort();
    if (*found == &fresh) append_line(pool, *found = memory_copy(&fresh, sizeof fresh));
    return *found;
}

/* NULL if none is waiting. */
static Task *take_task(Pool *pool)
{
    Line *line = pool->first;
    if (!line) return NULL;
    Task *task = line->first;
    line->first = task->next;
    line->offered -= task->was_offered;
    pool->first = line->next;
    pool->waiting--;
    if (line->first) {
        append_line(pool, line);
    } else {
        tdelete(line, &pool->lines, compare_lines);
        free(line);
    }
    return task;
}

static void *work(void *argument);

/* Gives a slot and a task to a thread. Returns what to signal once the lock is let go. */
static pthread_cond_t *call_worker(Pool *pool, Task *task)
{
    Workers *workers = pool->workers;
    Worker *worker = workers->idle;
    if (worker) {
        workers->idle = worker->next_idle;
    } else {
        worker = workers->all =
            memory_copy(&(Worker){workers, .called = PTHREAD_COND_INITIALIZER, .next = workers->all}, sizeof *worker);
        worker->thread = thread_start(workers->name, work, worker);
    }
    worker->task = task;
    worker->pool = pool;
    pool->running++;
    workers->running++;
    return &worker->called;
}

static void renew_patience(Worker *worker, int64_t now_us)
{
    const int patience_us = worker->pool->plan.patience_us;
    worker->patience_ends_us = patience_us ? now_us + patience_us : INT64_MAX;
}

/* False if the slower pool has no slot. */
static bool move_to_slower(Worker *worker)
{
    Pool *pool = worker->pool, *slower = pool + 1;
    pthread_mutex_lock(&worker->workers->lock);
    const bool moves = slower->running < slower->plan.slots;
    if (moves) {
        worker->pool = slower;
        slower->running++;
        pool->running--;
        if (pool->first) pthread_cond_signal(call_worker(pool, take_task(pool)));
    }
    pthread_mutex_unlock(&worker->workers->lock);
    return moves;
}

static Status pass_checkpoint(void)
{
    Worker *worker = current;
    const int64_t now_us = clock_elapsed_us();
    if (!worker->interruption && ((worker->cancelled && *worker->cancelled) || now_us >= worker->workers->cancel_at_us))
        worker->interruption = STATUS_BUSY;
    if (!worker->interruption && now_us >= worker->patience_ends_us) {
        if (!move_to_slower(worker) && !worker->stays) worker->interruption = STATUS_DISPLACED;
        renew_patience(worker, now_us);
    }
    if (worker->interruption) return task_interruption();

    if (worker->pool->plan.is_slow && now_us - worker->gave_way_us >= GIVE_WAY_EVERY_US) {
        sched_yield();
        worker->gave_way_us = clock_elapsed_us();
    }
    if (now_us - worker->did_chores_us >= CHORES_EVERY_US) {
        for (Chore *chore = worker->chores; chore; chore = chore->next) chore->run(chore);
        worker->did_chores_us = now_us;
    }
    return STATUS_OK;
}

static void *work(void *argument)
{
    Worker *worker = current = argument;
    Workers *workers = worker->workers;
    if (workers->yielding) setpriority(PRIO_PROCESS, (id_t)gettid(), YIELDING_NICENESS);
    checkpoint_set_hook(pass_checkpoint);
    pthread_mutex_lock(&workers->lock);
    while (worker->task || !workers->stopping) {
        Task *task = worker->task;
        if (!task) {
            pthread_cond_wait(&worker->called, &workers->lock);
            continue;
        }
        pthread_mutex_unlock(&workers->lock);
        worker->did_chores_us = clock_elapsed_us();
        task_begin_work(NULL);
        task->run(task);
        pthread_mutex_lock(&workers->lock);
        if ((worker->task = take_task(worker->pool))) continue;
        worker->pool->running--;
        worker->next_idle = workers->idle;
        workers->idle = worker;
        if (--workers->running == 0) pthread_cond_broadcast(&workers->drained);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

Workers *workers_create(const char *name, const PoolPlan *plans, int count, bool yielding)
{
    Workers *workers = memory_alloc(sizeof *workers + (size_t)count * sizeof(Pool));
    *workers =
        (Workers){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, name, yielding, .cancel_at_us = INT64_MAX};
    for (int i = 0; i < count; i++) workers->pools[i] = (Pool){workers, .plan = plans[i]};
    return workers;
}

Pool *workers_pool(Workers *workers, int number)
{
    return &workers->pools[number];
}

void workers_cancel_after(Workers *workers, int64_t delay_us)
{
    workers->cancel_at_us = clock_elapsed_us() + delay_us;
}

void workers_drain(Workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    while (workers->running) pthread_cond_wait(&workers->drained, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
}

void workers_destroy(Workers *workers)
{
    if (!workers) return;
    workers_drain(workers);
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    for (Worker *worker = workers->all; worker; worker = worker->next) pthread_cond_signal(&worker->called);
    pthread_mutex_unlock(&workers->lock);
    for (Worker *worker = workers->all, *next; worker; worker = next) {
        next = worker->next;
        pthread_join(worker->thread, NULL);
        free(worker);
    }
    free(workers);
}

static bool enqueue(Pool *pool, Task *task, void (*run)(Task *task), bool is_offered)
{
    *task = (Task){task->owner, run, NULL, is_offered};
    pthread_cond_t *called = NULL;
    pthread_mutex_lock(&pool->workers->lock);
    Line *line = pool->running < pool->plan.slots ? NULL : line_of(pool, task->owner);
    const bool fits = !line || !is_offered || line->offered < pool->plan.capacity;
    if (!line) called = call_worker(pool, task);
    if (line && fits) {
        *(line->first ? &line->last->next : &line->first) = task;
        line->last = task;
        line->offered += is_offered;
        pool->waiting++;
    }
    pthread_mutex_unlock(&pool->workers->lock);
    if (called) pthread_cond_signal(called);
    return fits;
}

Status pool_offer(Pool *pool, Task *task, void (*run)(Task *task))
{
    if (enqueue(pool, task, run, true)) return STATUS_OK;
    return FAIL(STATUS_BUSY, "%zu requests like this one are already waiting in the %s queue; try again shortly",
                pool->plan.capacity, pool->plan.name);
}

void pool_submit(Pool *pool, Task *task, void (*run)(Task *task))
{
    enqueue(pool, task, run, false);
}

size_t pool_waiting(Pool *pool)
{
    return pool->waiting;
}

int pool_free_slots(Pool *pool)
{
    pthread_mutex_lock(&pool->workers->lock);
    const int count = pool->plan.slots - pool->running;
    pthread_mutex_unlock(&pool->workers->lock);
    return count;
}

void task_begin_work(const _Atomic bool *cancelled)
{
    if (!current) return;
    current->cancelled = cancelled;
    current->stays = false;
    current->interruption = STATUS_OK;
    renew_patience(current, clock_elapsed_us());
}

void task_stay(void)
{
    if (current) current->stays = true;
}

Status task_interruption(void)
{
    if (!current || !current->interruption) return STATUS_OK;
    return FAIL(current->interruption, "the work was cut short, as its client left or the server is stopping; nothing "
                                       "was changed, so try again shortly");
}

Pool *task_slower_pool(void)
{
    return current->pool + 1;
}

void task_add_chore(Chore *chore, void (*run)(Chore *chore))
{
    if (!current) return;
    *chore = (Chore){run, current->chores};
    current->chores = chore;
}

void task_remove_chore(Chore *chore)
{
    if (!chore->run) return;
    Chore **link = &current->chores;
    while (*link != chore) link = &(*link)->next;
    *link = chore->next;
}
