/* import.h: reads a .vox, .schem or .npy file, known by its content. See docs/files.md.
 *
 * Files are hostile until proven otherwise: time and memory stay in proportion to the limits, whatever a file claims.
 * Threads: any; an Import belongs to one at a time. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"
#include "service/voxel/blocks/block_type.h"
#include "service/voxel/grid/volume.h"

typedef struct {
    uint64_t unpacked_bytes; /* of a gzipped file */
    uint64_t voxels;         /* in the box, and in all of a scene's instances together */
    uint64_t chunks;         /* that the box touches when its corner lies on a chunk's */
} ImportLimits;

/* What the cells with one palette index are made of. */
typedef struct {
    BlockType *type; /* to find by name or else add; it has no guid */
    BlockId id;      /* if `type` is NULL: an id that the world must already have */
} ImportBlock;

typedef struct {
    const char *format;   /* "vox", "schem" or "npy" */
    Volume volume;        /* palette indices: the occupied box, or a whole array; every side is 0 if there is none */
    ImportBlock *palette; /* entry 0 is air, and every other one is in use */
    uint32_t palette_count;
    uint64_t occupied;
    char **left_out; /* a sentence for each thing that the file holds and the volume does not */
    uint32_t left_out_count;
} Import;

/* The import does not point into `file`. On success the caller calls import_free(); failure leaves nothing to free. */
Status import_read(Bytes file, ImportLimits limits, Import *import);
void import_free(Import *import);
