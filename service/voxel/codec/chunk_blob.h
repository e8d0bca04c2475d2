/* chunk_blob.h: a chunk as it is stored and sent. docs/formats.md has the layout. Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"
#include "service/voxel/grid/tally.h"

/* Appends a sealed chunk's blob. */
void chunk_encode(const Chunk *chunk, Buffer *blob);
/* The same, but lz4 is tried only where the blob would be large. */
void chunk_encode_quickly(const Chunk *chunk, Buffer *blob);
/* A sealed chunk, for chunk_release(). Anything but one whole, valid blob is STATUS_DAMAGED. */
Status chunk_decode(Bytes blob, Chunk **chunk);

/* A valid blob, and how many cells it has of each block; one may be listed twice. Its owner calls counted_blob_free().
 */
typedef struct {
    Buffer bytes;
    Bytes rest; /* borrowed; it follows them */
    BlockCounts counts;
} CountedBlob;

/* Borrows the blob, or refuses it as chunk_decode() would. For most blobs it makes no cells. */
Status counted_blob_make(Bytes blob, CountedBlob *counted);
/* It may be asked about blocks that no cell has. */
typedef BlockId BlockMapper(const void *context, BlockId block);
/* The same cells with other blocks, which takes only another palette. `blob` is as it was made. */
CountedBlob counted_blob_map(const CountedBlob *blob, BlockMapper *map, const void *context);
/* All of it, in one piece that it owns. */
Bytes counted_blob_join(CountedBlob *blob);
void counted_blob_free(CountedBlob *blob);
