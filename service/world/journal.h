/* journal.h: every write to the worlds, numbered in the order in which they became durable, for followers to repeat.
 *
 * An entry (entry.h) is stored in the transaction that it describes, and holds the hash of the one before, so a
 * Position stands for a whole history. The journal is bounded: once it is full the oldest entries go, whether or not
 * they were published. A daemon that keeps none skips a number, so that no follower carries on over what it wrote.
 * Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/world/service.h"

typedef struct {
    int64_t sequence;
    uint64_t hash;
} Position;

/* The newest durable write; on a follower, the newest that its readers see. */
Position journal_newest(Service *service);
/* Returns once there is a write after `sequence`, or the time is up. */
void journal_wait(Service *service, int64_t sequence, int timeout_ms);

/* The position just before the oldest entry that is kept. */
Status journal_start(Service *service, Position *position);
/* Replaces the contents of `entry` with a copy, or with nothing if it is not kept. */
Status journal_read(Service *service, int64_t sequence, Buffer *entry);
/* The entries up to here have been published, and may go before the journal is full. */
void journal_release(Service *service, int64_t sequence);
