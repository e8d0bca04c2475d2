/* guard.h: LMDB follows what its pages say without checking, so a damaged one can make it fault or fail an assertion.
 * Inside a guard that is a result like any other. It takes over the process's handlers of those signals, and passes on
 * whatever is raised outside a guard. Threads: any. */
#pragma once

#include <limits.h>

enum { GUARD_FAULT = INT_MIN };

/* The result of `call`, or GUARD_FAULT if it was abandoned. Guards do not nest. */
int guard_call(int (*call)(void *context), void *context);
/* Abandons the guarded call, if this thread is in one. */
void guard_abandon(void);

/* If the process dies of a fault or an abort all the same, it first makes this file. NULL for none. */
void guard_note_crash_in(const char *path);
