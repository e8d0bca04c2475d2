/* fields.h: what the readers of records share. Private to this folder. Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"

/* A varint that must be below `end`. */
static inline uint32_t read_below(Reader *reader, uint32_t end)
{
    uint64_t value = reader_varint(reader);
    if (value >= end) reader->failed = true;
    return reader->failed ? 0 : (uint32_t)value;
}

static inline Status finished(const Reader *reader, const char *what)
{
    return reader->failed ? FAIL(STATUS_DAMAGED, "the stored record of %s is malformed", what) : STATUS_OK;
}
