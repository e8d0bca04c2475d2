/* backup.h: copying a data directory out while it is served, and restoring, verifying and compacting one that is not.
 * A backup is the worlds' file alone: generated chunks are made again, and the secret is not in it.
 * Threads: backup_create() from any, on LANE_BULK; a follower's copy from one at a time; the others open the directory
 * themselves. */
#pragma once

#include "service/world/lineage.h"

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

typedef struct {
    bool replaces;  /* else it refuses a directory that has worlds */
    bool separates; /* gives it a lineage of its own, so that it does not take over from the daemon that it came from */
} RestoreOptions;

/* Verifies the backup in `source`, begins an epoch with new ids, and only then puts it in place. */
Status backup_restore(const char *data_path, int source, RestoreOptions options, Verification *verification);

/* A follower starts from its primary's backup. It writes that to the file that the first of these opens, and passes the
 * result of doing so to the second, which closes it. If that finds it whole and of the expected lineage and epoch, it
 * replaces the worlds when the service is next opened. The old ones stay, as superseded-EPOCH-SEQUENCE.mdb, if they may
 * hold more than the copy: because they are a primary's or of another epoch, or the caller knows that they `diverge`.
 */
Status backup_begin_copy(Service *service, int *file);
Status backup_finish_copy(Service *service, int file, Status status, const Lineage *expected, bool diverge);
/* For service.c. */
Status backup_install_copy(Service *service);

/* Rewrites the worlds' file without its free pages. */
Status backup_compact(const char *data_path, uint64_t *bytes_before, uint64_t *bytes_after);
