/* writer.h: the one thread that writes worlds to disk.
 *
 * It commits whatever is waiting as one transaction, so many edits share the cost of one flush. A job is durable
 * whole or not at all. If a group fails, its jobs are tried one by one, so none fails for another's sake.
 * Threads: any. */
#pragma once

#include "service/database/journal.h"
#include "storage/directory.h"

typedef struct Writer Writer;

typedef enum {
    WRITE_ORDINARY,
    WRITE_FREEING, /* it may pass the cap on the database, and spend the disk's reserve */
    WRITE_LOCAL,   /* likewise, and it stays out of the journal: this daemon's own role, or what it follows */
} WriteKind;

typedef struct {
    WriteKind kind;
    const WorldInfo *world; /* whose rows they are, or NULL; never those of two */
    WorldEvent event;
} WriteNote;

/* Jobs that build on each other: once one has failed, so do the rest. Its owner may clear it while none is waiting. */
typedef struct {
    Failure failure;
} WriteSeries;

typedef struct WriteJob {
    const Writes *writes;
    WriteNote note;
    void (*done)(struct WriteJob *job); /* on the writer's thread, so it must be brief */
    WriteSeries *series;                /* or NULL */
    Failure failure;                    /* the result, for `done` */
    struct WriteJob *next;
} WriteJob;

/* The size of map that leaves room, above a cap on the data, for free pages and for deleting. */
uint64_t writer_map_bytes(uint64_t cap_bytes);

/* `cap_bytes` is the cap on the worlds, without the journal. */
Writer *writer_start(Directory *directory, Store *store, Journal *journal, uint64_t cap_bytes);
/* Finishes what is waiting. NULL is ignored. */
void writer_stop(Writer *writer);

/* The job and its writes must last until `done`. */
void writer_submit(Writer *writer, WriteJob *job);
/* Waits until the writes are durable, and frees them either way. */
Status writer_write(Writer *writer, Writes *writes, WriteNote note);
bool writer_found_no_room(const Writer *writer);
