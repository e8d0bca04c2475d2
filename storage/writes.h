/* writes.h: a list of puts and deletions, gathered on any thread and applied in one transaction later.
 * Threads: one at a time. */
#pragma once

#include "storage/store.h"

/* `{0}` is an empty one; its owner calls writes_free(). */
typedef struct Writes {
    Buffer entries;
    Buffer scratch; /* for whoever adds an entry, to make its value in */
} Writes;

typedef struct {
    Table table;
    bool deletes;
    Bytes key, value;
} Write;

void writes_put(Writes *writes, Table table, const Key *key, Bytes value);
/* The value is one varint. */
void writes_put_number(Writes *writes, Table table, const Key *key, uint64_t number);
void writes_delete(Writes *writes, Table table, Bytes key);
/* For a row of an old table that holds something new. See schema.h. */
void writes_need_format(Writes *writes, int format);
void writes_free(Writes *writes);

/* Steps through a list, given a reader over its entries. False at the end, or if the reader fails. */
bool writes_next(Reader *reader, Write *write);
/* The oldest format that can hold all of a list's entries. */
int writes_format(Bytes entries);
Status writes_apply(const Writes *writes, Txn *txn);

/* Reads what writes_put_number() stored, and leaves `number` alone if there is nothing. */
Status txn_get_number(Txn *txn, Table table, const Key *key, int64_t *number);
