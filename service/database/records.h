/* records.h: worlds and their heads as stored bytes. docs/storage.md has the layouts.
 * Readers ignore what follows the fields that they know, so new fields go at the end. Threads: any. */
#pragma once

#include "service/values/world_info.h"
#include "storage/writes.h"

/* A land's id is the hash of these bytes, so they never change for a spec that has been released. */
void records_put_spec(Buffer *bytes, const GeneratorSpec *spec);

void records_put_world(Writes *writes, const WorldInfo *info, Standing standing);
/* Leaves `info->key` 0: that is the row's key. */
Status records_read_world(Bytes value, WorldInfo *info, Standing *standing);

/* False of a store that version 1.0.0 began, until it is rebuilt. */
Status records_covers_are_current(Txn *txn, bool *are_current);
void records_put_covers_current(Writes *writes);

void records_put_head(Writes *writes, int64_t world_key, Head head);
Status records_read_head(Txn *txn, int64_t world_key, Head *head);
