/* journal_writing.h: the side of journal.h that the writer and a follower's replayer use. Private to this folder.
 * Threads: the transaction's. */
#pragma once

#include "service/world/journal.h"
#include "service/world/writer.h"

Status journal_open(Service *service);
/* NULL is ignored. */
void journal_close(Journal *journal);

/* Adds entries for the jobs from `first` up to, not including, `end`, and makes room. Unless `position` is
 * left alone, pass it to journal_advance() once the transaction is durable. */
Status journal_record(Service *service, Txn *txn, const WriteJob *first, const WriteJob *end, Position *position);
void journal_advance(Service *service, Position position);
void journal_put_position(Writes *writes, Position position);
