/* lineage.h: whose worlds a data directory holds, and its part in keeping them. docs/replication.md explains the terms.
 * Threads: any; the changes wait for the disk. */
#pragma once

#include "service/state/registry.h"

enum { LINEAGE_ID_BYTES = 17 };

/* These numbers are stored. */
typedef enum {
    ROLE_PRIMARY,
    ROLE_PROMOTED, /* a primary that stays one even if it is told to follow */
    ROLE_FOLLOWER,
    ROLE_SUPERSEDED, /* a primary that has seen a later epoch */
    ROLE_COUNT
} Role;

typedef struct {
    char id[LINEAGE_ID_BYTES]; /* empty while a follower waits for its first copy */
    int64_t epoch;
    Role role;
} Lineage;

/* The lineage of a directory that is being served. */
typedef struct LineageKeeper LineageKeeper;

/* Reads it, or begins one, and settles whether the daemon follows. `data_path` is for a message. Release it with
 * free(), also after a failure. */
Status lineage_open(Registry *registry, bool may_follow, const char *data_path, LineageKeeper **opened);
Lineage lineage_of(const LineageKeeper *keeper);
/* Whether it takes its writes from a primary's journal, or will once it has a copy. */
bool lineage_follows(const LineageKeeper *keeper);
/* Epochs are microseconds, so that one from a restored backup is later than any that the backup has not heard of. */
int64_t lineage_epoch_after(int64_t epoch);

/* It takes effect even if it cannot be stored. */
Status lineage_supersede(LineageKeeper *keeper);
/* Stores a follower as the primary of a new epoch, with new ids for its worlds. Nothing may be applied after it, and
 * it shows once the service is opened again. */
Status lineage_promote(LineageKeeper *keeper, int64_t epoch);

/* For this folder. Reading leaves `id` empty if there is none. */
Status lineage_read(Store *store, Lineage *lineage);
Lineage lineage_create(void);
void lineage_put(Writes *writes, const Lineage *lineage);
/* A new epoch's history may go on differently from the one that caches and replicas have seen under the old ids. */
void lineage_put_new_ids(Writes *writes, Registry *registry);
