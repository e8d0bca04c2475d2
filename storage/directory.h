/* directory.h: the data directory, held by one process at a time.
 * Threads: the reserve is for one at a time; paths may be asked for by any. */
#pragma once

#include "service/base/status.h"
#include "storage/store.h"

#define WORLDS_FILE "worlds.mdb"
#define GENERATED_FILE "generated.mdb"

enum { PATH_BYTES_MAX = 4096, RESERVE_BYTES = 1 << 20 };

typedef struct {
    char text[PATH_BYTES_MAX];
} Path;

typedef struct Directory Directory;

/* Makes the directory and its parents if `create` is set, and locks it. */
Status directory_open(const char *path, bool create, Directory **directory);
/* NULL is ignored. */
void directory_close(Directory *directory);

/* errno as a failure. `action` follows "cannot". */
Status directory_failure(const char *action);

Path directory_path(const Directory *directory, const char *name);
bool directory_has(const Directory *directory, const char *name);
/* 0 if there is no such file. */
uint64_t directory_file_bytes(const Directory *directory, const char *name);
/* Also removes LMDB's lock file of that name. */
void directory_remove(const Directory *directory, const char *name);
/* Durably renames a file that is itself durable, over any other. */
Status directory_replace(const Directory *directory, const char *from, const char *to);
/* Durably gives a file a second name, in place of any other file of that name. */
Status directory_link(const Directory *directory, const char *from, const char *to);
uint64_t directory_free_bytes(const Directory *directory);

/* Opens a store, first making it if there is none. A crash while making it leaves no half-made file. */
Status directory_open_store(const Directory *directory, const char *name, StoreOptions options, Store **store);
/* Makes a file's contents durable. */
Status directory_sync_file(const Directory *directory, const char *name);
/* pages_walk(), over a file that nothing is writing. */
Status directory_walk_file(const Directory *directory, const char *name, PageWalk *walk);

/* Even deleting needs a few free pages. The reserve is a file that is given up for that when the disk is full.
 * Keeping it makes it if there is room, and tells whether it is there. */
bool directory_keep_reserve(Directory *directory);
/* Whether there was one to give up. */
bool directory_spend_reserve(Directory *directory);
