/* scene.h: what a reader of any format makes of a file, and what the readers share.
 * A reader that fails may leave its Import half filled, for import_free(). Threads: one at a time for each Import. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"
#include "service/voxel/blocks/block_type.h"
#include "service/voxel/edit/sparse.h"
#include "service/voxel/grid/datum.h"

typedef struct {
    uint64_t unpacked_bytes;   /* of a gzipped file */
    uint64_t voxels;           /* in a file that stores its whole box, and in all of a scene's instances together */
    uint64_t chunks;           /* that hold something, if the box is within `voxels` and has no gaps */
    uint64_t scattered_chunks; /* the same for any other */
    uint64_t datum_bytes, data_bytes;
} ImportLimits;

typedef struct {
    bool keeps_box;  /* that the file declares; else it is trimmed to what is not air */
    bool writes_air; /* so air must be told from gaps */
    /* Appends text as compact JSON, or gives false if it is not JSON. Without it, data comes only from NBT. */
    bool (*tidy_json)(Bytes text, Buffer *compact);
} ImportOptions;

/* What the cells with one palette index are made of. */
typedef struct {
    BlockType *type; /* to find by name or else add; it has no guid */
    BlockId id;      /* if `type` is NULL: an id that the world must already have */
} ImportBlock;

typedef struct {
    const char *format;   /* its usual extension */
    Sparse cells;         /* palette indices; every side is 0 if there are none */
    DataList data;        /* at the cells' own positions */
    bool replaces_data;   /* the format can hold data, so a voxel that it gives none has none */
    ImportBlock *palette; /* entry 0 is air; others need not be in use */
    uint32_t palette_count;
    uint64_t occupied;
    char **left_out; /* a sentence for each thing that the file holds and the import does not */
    uint32_t left_out_count;
} Import;

void import_free(Import *import);

/* Whether a box of this size is within the limit on voxels. */
Status import_check_size(const int64_t size[3], ImportLimits limits);
/* Each gives the new entry's palette index, or 0 for air. The caller adds at most 65,535. */
BlockId import_add_type(Import *import, const BlockType *type);
BlockId import_add_id(Import *import, BlockId id);
void import_leave_out(Import *import, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool bytes_start_with(Bytes bytes, const char *prefix)
{
    return bytes.size >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

static inline bool bytes_spell(Bytes bytes, const char *text)
{
    return bytes.size == strlen(text) && bytes_start_with(bytes, text);
}

/* Copies and terminates. False, leaving "", if it does not fit or holds a zero byte. */
static inline bool bytes_to_text(Bytes bytes, char *text, size_t capacity)
{
    text[0] = '\0';
    if (bytes.size == 0) return true;
    if (bytes.size >= capacity || memchr(bytes.data, 0, bytes.size)) return false;
    memcpy(text, bytes.data, bytes.size);
    text[bytes.size] = '\0';
    return true;
}

static inline const char *plural(uint64_t count, const char *one, const char *many)
{
    return count == 1 ? one : many;
}
