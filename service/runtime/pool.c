#include "service/runtime/pool.h"

#include "service/base/memory.h"
#include "service/runtime/thread.h"

#include <sys/resource.h>
#include <unistd.h>

enum { YIELDING_NICENESS = 15 };

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Task *first, *last;
    size_t waiting, capacity;
    bool yielding, stopping;
    const char *name;
    int thread_count;
    pthread_t threads[];
};

static void *work(void *argument)
{
    Pool *pool = argument;
    if (pool->yielding) setpriority(PRIO_PROCESS, (id_t)gettid(), YIELDING_NICENESS);
    pthread_mutex_lock(&pool->lock);
    while (pool->first || !pool->stopping) {
        Task *task = pool->first;
        if (!task) {
            pthread_cond_wait(&pool->changed, &pool->lock);
            continue;
        }
        pool->first = task->next;
        pool->waiting--;
        pthread_mutex_unlock(&pool->lock);
        task->run(task);
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

Pool *pool_create(const char *name, int threads, size_t capacity, bool yielding)
{
    Pool *pool = memory_alloc(sizeof *pool + (size_t)threads * sizeof(pthread_t));
    *pool = (Pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                   .changed = PTHREAD_COND_INITIALIZER,
                   .capacity = capacity,
                   .yielding = yielding,
                   .name = name,
                   .thread_count = threads};
    for (int i = 0; i < threads; i++) pool->threads[i] = thread_start(name, work, pool);
    return pool;
}

void pool_destroy(Pool *pool)
{
    if (!pool) return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->thread_count; i++) pthread_join(pool->threads[i], NULL);
    free(pool);
}

static bool enqueue(Pool *pool, Task *task, void (*run)(Task *task), size_t capacity)
{
    *task = (Task){run, NULL};
    pthread_mutex_lock(&pool->lock);
    bool fits = pool->waiting < capacity;
    if (fits) {
        *(pool->first ? &pool->last->next : &pool->first) = task;
        pool->last = task;
        pool->waiting++;
    }
    pthread_mutex_unlock(&pool->lock);
    if (fits) pthread_cond_signal(&pool->changed);
    return fits;
}

Status pool_offer(Pool *pool, Task *task, void (*run)(Task *task))
{
    if (enqueue(pool, task, run, pool->capacity)) return STATUS_OK;
    return FAIL(STATUS_BUSY, "%zu requests are already waiting in the %s queue; try again shortly", pool->capacity,
                pool->name);
}

void pool_submit(Pool *pool, Task *task, void (*run)(Task *task))
{
    enqueue(pool, task, run, SIZE_MAX);
}

size_t pool_waiting(Pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    size_t waiting = pool->waiting;
    pthread_mutex_unlock(&pool->lock);
    return waiting;
}
