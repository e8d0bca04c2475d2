/* gzip.h: gzip streams in memory, through zlib. Both take less than 4 GiB. Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"

/* Fills an empty buffer, which the caller frees even on failure. A stream that is cut off, damaged or unpacks past
 * `limit` is refused before it has cost more than a few MiB of memory. */
Status gzip_unpack(Bytes packed, uint64_t limit, Buffer *out);
/* Appends; the same bytes every time. */
/* Fails only at a checkpoint. */
Status gzip_pack(Bytes plain, Buffer *out);
