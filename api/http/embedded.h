/* embedded.h: the files built into the binary. The build generates their table. Threads: any. */
#pragma once

#include "service/base/bytes.h"

typedef struct {
    const char *name;
    Bytes gzipped;
    size_t size; /* once unpacked */
    uint64_t hash;
} EmbeddedFile;

/* Ends with an entry that has no name. */
extern const EmbeddedFile embedded_files[];
