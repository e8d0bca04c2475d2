/* chunk_blob.h: a chunk as it is stored and sent. docs/formats.md has the layout. Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"
#include "service/voxel/grid/chunk.h"

/* Appends a sealed chunk's blob. */
void chunk_encode(const Chunk *chunk, Buffer *blob);
/* A sealed chunk, for chunk_release(). Anything but one whole, valid blob is STATUS_DAMAGED. */
Status chunk_decode(Bytes blob, Chunk **chunk);
