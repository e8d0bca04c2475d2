/* clock_reset.h: the way back from a clock that was wrong, while no daemon has the directory. Threads: one. */
#pragma once

#include "service/base/status.h"

#include <stdint.h>

/* Believes the system's clock from now on, and gives its time to every commit that claims a later one, of which there
 * were `moved`. If there were any, followers start over. */
Status clock_reset(const char *data_path, uint64_t *moved);
