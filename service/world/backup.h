/* backup.h: copying a data directory out while it is served, and restoring, verifying and compacting one that is not.
 * A backup is the worlds' file alone: generated chunks are made again, and the secret is not in it.
 * Threads: backup_create() from any, on LANE_BULK; the others open the directory themselves. */
#pragma once

#include "service/world/service.h"

/* A nameless file in the data directory with every world at one moment; the caller closes it. It is written at the
 * disk's pace and sent from there, because a read transaction held at a client's pace would make the database grow. */
Status backup_create(Service *service, int *file, uint64_t *size);

typedef struct {
    uint64_t values, worlds, commits, chunks;
    uint64_t faults;
    void (*on_fault)(const char *detail); /* may be NULL */
} Verification;

/* Checks every value's checksum, and that every kept commit's chunks can be read. STATUS_DAMAGED if it finds faults. */
Status backup_verify(const char *data_path, Verification *verification);

/* Verifies the backup in `source`, gives its worlds new ids, and only then puts it in place. It refuses a directory
 * that has worlds, unless `replace` is set. */
Status backup_restore(const char *data_path, int source, bool replace, Verification *verification);

/* Rewrites the worlds' file without its free pages. */
Status backup_compact(const char *data_path, uint64_t *bytes_before, uint64_t *bytes_after);
