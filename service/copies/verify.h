/* verify.h: reads a whole file of worlds, to find what is damaged. Threads: one, while nothing writes to it. */
#pragma once

#include "service/copies/offline.h"
#include "service/read/view.h"

typedef struct {
    uint64_t values, worlds, commits, chunks;
    uint64_t faults;
    void (*on_fault)(const char *detail); /* may be NULL */
} Verification;

/* Checks every page and value, every kept commit, and each world's chunks and covers. STATUS_DAMAGED if it finds
 * faults. */
Status verify_directory(const char *data_path, Verification *verification);

/* For this folder: the same for any file, which is left open in `offline`; and one commit alone. */
Status verify_file(Offline *offline, Directory *directory, const char *name, Verification *verification);
Status verify_commit(const View *view, int64_t revision);
