/* database.h: one file of worlds, with the parts that write to it.
 * Threads: open and close from one; the fields do not change in between, and each part says who may call it. */
#pragma once

#include "service/database/pictures.h"

typedef struct {
    Directory *directory; /* borrowed */
    Store *store;
    Journal *journal;
    Writer *writer;
    Pictures *pictures;
} Database;

typedef struct {
    uint64_t world_bytes;   /* on worlds and their history */
    uint64_t journal_bytes; /* 0 to keep no journal */
} DatabaseCaps;

/* The directory's worlds, made if there are none. The database starts zeroed, and is closed also after a failure.
 * `on_failure` is as in StoreOptions. */
Status database_open(Database *database, Directory *directory, DatabaseCaps caps, void (*on_failure)(void));
/* Any file of worlds that the directory already has, for a command. It keeps no journal. */
Status database_open_file(Database *database, Directory *directory, const char *name);
/* Finishes the writes that are waiting, and leaves it zeroed. */
void database_close(Database *database);
