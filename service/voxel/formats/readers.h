/* readers.h: the reader of each format, and what they share. For this folder only.
 * A reader that fails may leave its Import half filled; import_read() frees it. */
#pragma once

#include "service/voxel/formats/import.h"

Status vox_read(Bytes file, ImportLimits limits, Import *import);
/* Takes the NBT, already unpacked. */
Status schem_read(Bytes file, ImportLimits limits, Import *import);
Status npy_read(Bytes file, ImportLimits limits, Import *import);

/* Whether a box of this size is within the limit on voxels. */
Status import_check_size(const int64_t size[3], ImportLimits limits);
/* Checks both limits, then makes the volume, all air. */
Status import_make_volume(Import *import, const int64_t size[3], ImportLimits limits);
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
