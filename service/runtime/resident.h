/* resident.h: when and how to give memory back to the system. Threads: one at a time for each Resident. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* It starts zeroed. */
typedef struct {
    int64_t elapsed_us, busy_us;
    int64_t spare_bytes; /* the least since the last trim */
} Resident;

/* Whether the process has been nearly idle since the last call, holds a good deal more than `needed_bytes`, and has a
 * good deal more to spare than after the last trim. */
bool resident_is_worth_trimming(Resident *resident, uint64_t needed_bytes);
/* malloc() keeps what was freed between blocks that are in use, until it is told to. */
void resident_trim(Resident *resident);
