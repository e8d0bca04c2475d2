/* clock.h: the time of day, and elapsed time. Threads: any. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TIME_TEXT_BYTES = 32 };

/* Since 1970, in UTC. It may be set backwards. */
int64_t clock_now_ms(void);
/* From an arbitrary start; never runs backwards. */
int64_t clock_elapsed_us(void);

/* RFC 3339 in UTC, to the millisecond. */
void clock_format(int64_t time_ms, char text[TIME_TEXT_BYTES]);
/* RFC 3339 with any offset. Digits past the millisecond are dropped. */
bool clock_parse(const char *text, int64_t *time_ms);
