/* named_rows.h: rows that a world keeps under names that match in any ASCII letter case. Threads: the transaction's. */
#pragma once

#include "storage/writes.h"

typedef struct {
    Table table;
    const char *noun; /* as in "tag" */
    size_t most;
} NamedRows;

/* STATUS_NOT_FOUND if there is none. The value lasts as long as the transaction. */
Status named_find(const NamedRows *rows, Txn *txn, int64_t world_key, const char *name, Bytes *value);
/* Appends the values in order of name, with ARRAY_PUSH: up to `limit` of those after a name, which may be NULL. */
Status named_list(const NamedRows *rows, Txn *txn, int64_t world_key, const char *after, size_t limit, Bytes **values,
                  size_t *count);
/* Fails if the name is new and the world has its most. */
Status named_put(const NamedRows *rows, Txn *txn, int64_t world_key, const char *name, Bytes value, Writes *writes);
Status named_delete(const NamedRows *rows, Txn *txn, int64_t world_key, const char *name, Writes *writes);
