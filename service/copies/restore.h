/* restore.h: replacing the worlds of a directory that is not being served. Threads: one. */
#pragma once

#include "service/copies/verify.h"

typedef struct {
    bool replaces;  /* else it refuses a directory that has worlds */
    bool separates; /* gives it a lineage of its own, so that it does not take over from the daemon that it came from */
} RestoreOptions;

/* Verifies the backup in `source`, begins an epoch with new ids, and only then puts it in place. */
Status restore_backup(const char *data_path, int source, RestoreOptions options, Verification *verification);

/* Rewrites the worlds' file without its free pages. */
Status restore_compacted(const char *data_path, uint64_t *bytes_before, uint64_t *bytes_after);
