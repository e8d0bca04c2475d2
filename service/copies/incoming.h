/* incoming.h: a file of worlds on its way into the data directory: from a backup, a primary or the directory itself.
 * Private to this folder. Threads: one at a time for each directory. */
#pragma once

#include "service/copies/lineage.h"

#define INCOMING_FILE "incoming.mdb"

/* Whether a copy of the store fits. One that filled the disk would fail the edits that are being written meanwhile. */
Status incoming_check_room(const Directory *directory, Store *store);

Status incoming_open(const Directory *directory, int *file);
/* Closes the file, and makes it durable if `status`, the result of writing it, allows. */
Status incoming_close(int file, Status status);
/* All of the above, with what can be read from a descriptor. */
Status incoming_pour(const Directory *directory, int source);

/* Gives the file a lineage, along with `writes`, which it frees. The journal goes: it is that of another daemon. */
Status incoming_take_role(Store *store, const Lineage *lineage, Writes *writes);
/* The same as a primary in a new epoch, with new ids for its worlds: their history may go on differently. */
Status incoming_begin_epoch(Registry *registry, Lineage lineage);
/* Renames the file if `status` is STATUS_OK, and else removes it. */
Status incoming_put_in_place(const Directory *directory, const char *name, Status status);
