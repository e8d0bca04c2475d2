/* store.h: one LMDB file of ordered tables. Threads: open and close from one; the rest from any. */
#pragma once

#include "storage/pages.h"
#include "storage/rows.h"

typedef struct {
    const char *path;
    bool create;        /* if the file does not exist; an empty or cut-off file is always refused */
    uint64_t map_bytes; /* the most that the file can grow to; it takes address space, not memory or disk */
    bool is_kept;       /* it gains the tables that it lacks; else they read as empty, and opening writes nothing */
    bool is_draft;      /* one thread has it, and nothing is durable until its owner syncs the file */
    bool is_cache;      /* a row that is missed does no harm, so nothing is proved */
    void (*on_failure)(void); /* the store is of no more use until it is opened again. May be NULL. */
} StoreOptions;

Status store_open(const StoreOptions *options, Store **store);
/* No transaction may be open. NULL is ignored. */
void store_close(Store *store);
uint64_t store_file_bytes(const Store *store);
/* Whether its pages were found damaged; fails with why it takes no writes, if it does not. */
bool store_has_damaged_pages(const Store *store);
Status store_check_writable(const Store *store);
/* Takes the pages that have been read out of the process's resident memory. The system still caches them. */
void store_let_go_of_pages(Store *store);
/* pages_walk(), over the store as it is now. Once it finds a damaged page, the store takes no more writes. */
Status store_walk(Store *store, PageWalk *walk);
