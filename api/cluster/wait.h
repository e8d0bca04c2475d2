/* wait.h: one wait for what a follower does not have yet. Threads: any. */
#pragma once

#include "api/cluster/options.h"

/* Lives inside whatever waits. */
typedef struct Wait {
    const World *world;
    int64_t number; /* a revision of `world`, or else a sequence */
    uint64_t round; /* if not 0, the tracker's round that will tell the sequence */
    int64_t until_us;
    bool was_refused; /* too many were waiting */
    void (*done)(struct Wait *wait);
    struct Wait *next;
} Wait;
