/* region.h: the frame of a region file, r.X.Z.mca, which holds 32 by 32 of the game's chunks. In this folder those are
 * called columns, to tell them from ours.
 *
 * The file starts with a table of 4 bytes a column: where its record is, in sectors, and how many it takes. A record is
 * a length, a byte that names the compression, and the compressed NBT. All is big-endian.
 * Threads: any; an Unpacker belongs to one at a time. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"

enum {
    REGION_SIDE = 32,
    REGION_TABLE_BYTES = 4 * REGION_SIDE * REGION_SIDE,
    RECORD_HEAD_BYTES = 5,
    COLUMN_BYTES_MAX = 64 << 20, /* of one column's NBT, packed or not */
};

typedef enum { COMPRESSION_GZIP = 1, COMPRESSION_ZLIB, COMPRESSION_NONE, COMPRESSION_LZ4 } Compression;

/* Of a column in its dimension, or of a region. */
typedef struct {
    int32_t x, z;
} ColumnPos;

typedef struct {
    unsigned compression;
    bool is_outside; /* its bytes are all of the file c.X.Z.mcc, beside the region */
    uint32_t size;   /* of those that follow the head */
} RecordHead;

/* Where a column's record starts in the file; 0 if it has none. */
uint64_t region_record_offset(const uint8_t table[REGION_TABLE_BYTES], ColumnPos pos);
Status region_record_head(const uint8_t bytes[RECORD_HEAD_BYTES], RecordHead *head);

/* `{0}` is a new one; its owner calls unpacker_free(). */
typedef struct {
    struct libdeflate_decompressor *inflater;
} Unpacker;

/* Puts the NBT in the place of what `out` held. Past `limit` it fails with STATUS_TOO_LARGE. */
Status unpacker_run(Unpacker *unpacker, unsigned compression, Bytes packed, size_t limit, Buffer *out);
void unpacker_free(Unpacker *unpacker);
