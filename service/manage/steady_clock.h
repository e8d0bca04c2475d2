/* steady_clock.h: the time of day as far as it is believed, for whatever is deleted by its age.
 *
 * It follows the system's clock, but for a leap ahead of more than an hour, which it makes up for at an eighth of the
 * time that passes. A daemon that was stopped for long cannot tell that from a wrong clock, and treats it alike: either
 * way, history is only kept for longer. Once it matters, it is stored, so a restart does not end the doubt.
 * Threads: upkeep's. */
#pragma once

#include "service/database/database.h"

enum { CLOCK_LEAP_MS = 3600000 };

/* Only this module changes it. */
typedef struct {
    int64_t believed_ms, elapsed_ms, stored_ms;
} SteadyClock;

SteadyClock steady_clock_open(const Database *database);
/* Given the system's two clocks. It is never after the first of them. */
int64_t steady_clock_read(SteadyClock *clock, int64_t now_ms, int64_t elapsed_ms);
/* Writes it every ten minutes, from the first time that it `matters`. */
Status steady_clock_keep(SteadyClock *clock, const Database *database, bool matters);
void steady_clock_put(Writes *writes, int64_t time_ms);
