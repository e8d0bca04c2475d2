/* generated_store.h: chunks as generated, under a cap on their size.
 *
 * All of it can be made again, so it has a file of its own: it never holds up edits or fills backups, and a file
 * that is damaged is replaced. A "land" is a hash of everything that decides a generator's output, so forks and
 * other worlds of the same land share their chunks.
 * Threads: any. Writers wait for each other. */
#pragma once

#include "storage/directory.h"
#include "storage/writes.h"

typedef struct GeneratedStore GeneratedStore;

/* Chunks that making room must leave alone. */
typedef struct GeneratedArea {
    int64_t land;
    int32_t min[3], max[3];
    struct GeneratedArea *next;
} GeneratedArea;

/* `replaced` tells whether a damaged file was thrown away; status_detail() then says why. Close it
 * also after a failure. */
Status generated_open(const Directory *directory, uint64_t cap_bytes, GeneratedStore **opened, bool *replaced);
void generated_close(GeneratedStore *store);

/* Whether it did. Call it now and then, from one thread. */
bool generated_replace_if_damaged(GeneratedStore *store);

/* As store_let_go_of_pages(). */
void generated_let_go_of_pages(GeneratedStore *store);

/* For reading TABLE_GENERATED. Ending ignores NULL. */
Status generated_begin_read(GeneratedStore *store, Txn **txn);
void generated_end_read(GeneratedStore *store, Txn *txn);
Key generated_key(int64_t land, const int32_t position[3]);
uint64_t generated_count(GeneratedStore *store, int64_t land);

/* The area must last from one call to the other. */
void generated_protect(GeneratedStore *store, GeneratedArea *area);
void generated_unprotect(GeneratedStore *store, const GeneratedArea *area);

/* Durably stores puts to TABLE_GENERATED, dropping other chunks to stay under the cap. Fails with STATUS_TOO_LARGE,
 * storing none, if that would take protected ones. */
Status generated_add(GeneratedStore *store, const Writes *chunks);

/* Drops some thousands of chunks of a land that `wanted` refuses. `more` tells whether to call again. */
Status generated_drop_unwanted(GeneratedStore *store, bool (*wanted)(void *context, int64_t land), void *context,
                               bool *more);
