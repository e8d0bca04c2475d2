/* output.h: a file that appears whole or not at all.
 *
 * The bytes go to a draft beside it, which is flushed to disk and then renamed over it. "-", pipes and devices cannot
 * be replaced, and are written as the bytes come.
 * Threads: the main one. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"

#include <limits.h>
#include <sys/types.h>

typedef struct {
    const char *name; /* for messages */
    int descriptor;
    uint64_t size;
    char path[PATH_MAX], draft_path[PATH_MAX + 32]; /* empty where there is no draft */
} Output;

/* "-" is stdout. `path` must outlive the output. A new file gets `mode`, less the umask; a replaced one keeps its own.
 * Call output_close() after a success. */
Status output_open(const char *path, mode_t mode, Output *output);
Status output_write(Output *output, Bytes bytes);
/* Keeps the file if `status`, the result of writing it, is a success, and otherwise leaves what was there before.
 * Returns the first failure. */
Status output_close(Output *output, Status status);
