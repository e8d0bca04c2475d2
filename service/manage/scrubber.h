/* scrubber.h: reads the worlds' file slowly in the background, over and over, to find the damage that no read sees.
 * Threads: any. */
#pragma once

#include "storage/store.h"

typedef struct Scrubber Scrubber;

Scrubber *scrubber_start(Store *store);
/* NULL is ignored. */
void scrubber_stop(Scrubber *scrubber);
/* STATUS_UNSOUND, with the first fault and what to do, once it has found any. */
Status scrubber_verdict(const Scrubber *scrubber);
