/* errands.h: work that leaves a shard's thread, such as an edit or a reading of the log, and comes back to it.
 * Private to this folder. Threads: errand_return() from any; the rest on the shard's. */
#pragma once

#include "service/runtime/pool.h"

typedef struct Errands Errands;

/* Lives inside whatever it is about. */
typedef struct Errand {
    Errands *errands;
    struct Peer *peer;
    void (*come_back)(
        struct Errand *errand); /* on the shard's thread, also if the socket has closed; frees the errand */
    struct Errand *next;
    Task task;
} Errand;

/* `wake` is called when one has come back. Release it with free(). */
Errands *errands_create(void (*wake)(void *context), void *context);
void errand_begin(Errands *errands, Errand *errand);
void errand_return(Errand *errand);
/* Those that have come back, as a list in that order. */
Errand *errands_take(Errands *errands);
/* How many have begun and not been taken. */
int errands_out(const Errands *errands);
