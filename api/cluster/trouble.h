/* trouble.h: what is wrong with something that is tried again and again. It is logged when it changes, and not at every
 * try. Private to this folder. Threads: any. */
#pragma once

#include "service/base/status.h"

#include <pthread.h>
#include <stdbool.h>

typedef struct {
    const char *failing, *recovered; /* how the log's two lines begin */
    pthread_mutex_t lock;
    bool has_tried;
    Failure failure;
} Trouble;

/* Takes the result of a try, with this thread's status_detail(). */
void trouble_note(Trouble *trouble, Status status);
/* Copies the last result. False if there has been no try yet. */
bool trouble_read(Trouble *trouble, Failure *failure);
