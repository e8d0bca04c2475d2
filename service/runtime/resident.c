#include "service/runtime/resident.h"

#include "service/base/memory.h"
#include "service/runtime/clock.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#ifdef SANITIZED
#define mallctl(...) (void)0
#else
#include <jemalloc/jemalloc.h>

/* By default, what is freed stays with the process for ten seconds. */
const char *malloc_conf = "dirty_decay_ms:2000";
#endif

enum { IDLE_SHARE_DIVISOR = 10, WORTH_BYTES = 8 << 20 };

uint64_t resident_allocated_bytes(void)
{
    size_t bytes = 0;
    mallctl("epoch", NULL, NULL, &(uint64_t){1}, sizeof(uint64_t));
    mallctl("stats.allocated", &bytes, &(size_t){sizeof bytes}, NULL, 0);
    return bytes;
}

/* 0 if it is not known. */
static uint64_t resident_bytes(void)
{
    char line[128] = "", *second_field;
    FILE *file = fopen("/proc/self/statm", "re");
    if (file && !fgets(line, sizeof line, file)) line[0] = '\0';
    if (file) fclose(file);
    strtoull(line, &second_field, 10);
    return strtoull(second_field, NULL, 10) * (uint64_t)getpagesize();
}

/* What is resident and not allocated. Unlike the sum, it says the same after a trim in the middle of a request. */
static int64_t spare_bytes(void)
{
    return (int64_t)resident_bytes() - (int64_t)resident_allocated_bytes();
}

bool resident_is_worth_trimming(Resident *resident, uint64_t needed_bytes)
{
    const int64_t elapsed_us = clock_elapsed_us(), busy_us = clock() / (CLOCKS_PER_SEC / 1000000);
    const bool is_idle = (busy_us - resident->busy_us) * IDLE_SHARE_DIVISOR < elapsed_us - resident->elapsed_us;
    resident->elapsed_us = elapsed_us;
    resident->busy_us = busy_us;
    if (!is_idle || resident_bytes() <= needed_bytes + WORTH_BYTES) return false;
    const int64_t spare = spare_bytes();
    resident->spare_bytes = LESSER(resident->spare_bytes, spare);
    return spare > resident->spare_bytes + WORTH_BYTES;
}

void resident_trim(Resident *resident)
{
    mallctl("arena.4096.purge", NULL, NULL, NULL, 0); /* that number stands for all */
    resident->spare_bytes = spare_bytes();
}
