/* resident.h: what the allocator holds, and when to give it back to the system.
 *
 * The allocator is jemalloc, as an edit's blocks are mostly freed by another thread than took them, which is slow in
 * glibc's. A sanitizer brings its own, and then all counts here are 0.
 *
 * Threads: any, but one at a time for each Resident. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* It starts zeroed. */
typedef struct {
    int64_t elapsed_us, busy_us;
    int64_t spare_bytes; /* the least since the last trim */
} Resident;

uint64_t resident_allocated_bytes(void);
/* Whether the process has been nearly idle since the last call, holds a good deal more than `needed_bytes`, and has a
 * good deal more to spare than after the last trim. */
bool resident_is_worth_trimming(Resident *resident, uint64_t needed_bytes);
/* malloc() gives back what was freed only little by little, and only while it is being called. */
void resident_trim(Resident *resident);
