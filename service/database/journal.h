/* journal.h: every write to the worlds, numbered in the order in which they became durable, for followers to repeat.
 *
 * An entry is stored in the transaction that it describes. The journal is bounded: once it is full the oldest entries
 * go, whether or not they were published. A daemon that keeps none skips a number, so that no follower carries on over
 * what it wrote.
 * Threads: any, but what takes a transaction is for the writer's. */
#pragma once

#include "service/database/journal_entry.h"

typedef struct Journal Journal;

/* With a cap of 0 it keeps no entries. */
Status journal_open(Store *store, uint64_t cap_bytes, Journal **journal);
/* NULL is ignored. */
void journal_close(Journal *journal);

/* The newest durable write; on a follower, the newest that its readers see. */
JournalPosition journal_newest(Journal *journal);
/* Returns once there is a write after `sequence`, or the time is up. */
void journal_wait(Journal *journal, int64_t sequence, int timeout_ms);

/* The position just before the oldest entry that is kept. */
Status journal_start(Journal *journal, JournalPosition *position);
/* Replaces the contents of `entry` with a copy, or with nothing if it is not kept. */
Status journal_read(Journal *journal, int64_t sequence, Buffer *entry);
/* The entries up to here have been published, and may go before the journal is full. */
void journal_release(Journal *journal, int64_t sequence);

/* A transaction begins at journal_newest(), appends an entry for each of its writes, which moves `position` on, and
 * then seals the journal there. Once it is durable, journal_advance() shows that. `world` may be NULL. */
Status journal_append(Journal *journal, Txn *txn, const WorldInfo *world, WorldEvent event, const Writes *writes,
                      JournalPosition *position);
Status journal_seal(Journal *journal, Txn *txn, JournalPosition position);
void journal_advance(Journal *journal, JournalPosition position);
/* For a follower, which stores where it has come to, but no entries. */
void journal_put_position(Writes *writes, JournalPosition position);
