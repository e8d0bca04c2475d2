#include "api/ws/errands.h"

#include "service/base/memory.h"

#include <pthread.h>

struct Errands {
    void (*wake)(void *context);
    void *context;
    _Atomic int out;
    pthread_mutex_t lock; /* guards the list */
    Errand *first, *last;
};

Errands *errands_create(void (*wake)(void *context), void *context)
{
    return memory_copy(&(Errands){wake, context, .lock = PTHREAD_MUTEX_INITIALIZER}, sizeof(Errands));
}

void errand_begin(Errands *errands, Errand *errand)
{
    errand->errands = errands;
    errands->out++;
}

/* The shard may stop as soon as it has the last errand back, so it is woken before the lock is let go. */
void errand_return(Errand *errand)
{
    Errands *errands = errand->errands;
    errand->next = NULL;
    pthread_mutex_lock(&errands->lock);
    *(errands->first ? &errands->last->next : &errands->first) = errand;
    errands->last = errand;
    errands->wake(errands->context);
    pthread_mutex_unlock(&errands->lock);
}

Errand *errands_take(Errands *errands)
{
    pthread_mutex_lock(&errands->lock);
    Errand *first = errands->first;
    errands->first = NULL;
    pthread_mutex_unlock(&errands->lock);
    for (const Errand *errand = first; errand; errand = errand->next) errands->out--;
    return first;
}

int errands_out(const Errands *errands)
{
    return errands->out;
}
