/* backup.h: a served directory's worlds on their way out, or a primary's on their way in.
 * A backup is the worlds' file alone: generated chunks are made again, and the secret is not in it.
 * Threads: backup_create() from any that may take long; a follower's copy from one at a time. */
#pragma once

#include "service/copies/lineage.h"

typedef struct Backups Backups;

/* Both are borrowed. Release it with free(). */
Backups *backups_create(Database *database, LineageKeeper *lineage);

/* A nameless file in the data directory with every world at one moment, and no damaged value; the caller closes it. It
 * is written at the disk's pace and sent from there, because a read transaction held at a client's pace would make the
 * database grow. */
Status backup_create(Backups *backups, int *file, uint64_t *size);

/* A follower starts from its primary's backup. It writes that to the file that the first of these opens, and passes the
 * result of doing so to the second, which closes it. If that finds it whole and of the expected lineage and epoch, it
 * replaces the worlds when the service is next opened. The old ones stay, as superseded-EPOCH-SEQUENCE.mdb, if they may
 * hold more than the copy: because they are a primary's or of another epoch, or the caller knows that they `diverge`.
 */
Status backup_begin_copy(Backups *backups, int *file);
Status backup_finish_copy(Backups *backups, int file, Status status, const Lineage *expected, bool diverge);
/* Before the worlds are opened. A daemon that does not follow throws the copy away. */
Status backup_install_copy(const Directory *directory, bool may_follow);
