/* salvage_rows.h: puts back, or stands in for, what the worlds need in order to load at all. Threads: one. */
#pragma once

#include "service/copies/salvage_state.h"

/* In the write transaction of `view`. It sets `next_key`, and drops all covers and ticks. */
Status salvage_mend_rows(Salvage *salvage);
