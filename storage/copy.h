/* copy.h: a store's rows into a new file, with no free pages, and each checked on its way. Threads: any. */
#pragma once

#include "storage/store.h"

/* The file must not exist, and is not synced. STATUS_DAMAGED at the first fault. */
Status copy_store(Store *store, const char *path);

/* Where rows may be missing: between two that are there. Past the last row, `until.table` is TABLE_COUNT. */
typedef struct {
    WalkPlace after, until;
    Table table;
} Gap;

/* The same from a file that may not even open, with every row that can still be read. The caller frees the gaps, also
 * after a failure. */
Status copy_sound_rows(const char *from, const char *path, Gap **gaps, size_t *gap_count);
