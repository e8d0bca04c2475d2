/* formats_files.h: builds .vox, NBT and .npy files byte by byte from their specifications, with none of the product's
 * writers, and checks what the importer makes of them. */
#pragma once

#include "tests/unit/formats_resolve.h"

extern const ImportLimits default_limits;

/* A .vox file is built as a list of chunks, which vox_wrap() then turns into a file. Dictionaries are written
 * "key=value;key=value". */
void vox_chunk(Buffer *chunks, const char *id, const void *content, size_t size);
void vox_model(Buffer *chunks, int size_x, int size_y, int size_z, const uint8_t (*voxels)[4], uint32_t count);
/* `frames` holds one dictionary for each keyframe, separated by '|'. */
void vox_transform(Buffer *chunks, int id, const char *attributes, int child, int layer, const char *frames);
void vox_group(Buffer *chunks, int id, const int *children, uint32_t count);
void vox_shape(Buffer *chunks, int id, const int *models, const char *frames);
/* A MATL or LAYR chunk. */
void vox_numbered(Buffer *chunks, const char *chunk_id, int id, const char *attributes);
void vox_wrap(Buffer *chunks, uint32_t version);

/* Appends `size` bytes of a number, most significant first. */
void put_big(Buffer *out, uint64_t value, int size);
void put_tag(Buffer *out, int tag, const char *name);
void gzip_in_place(Buffer *file);

/* Starts a file; the caller appends its items. */
Buffer npy_file(int version, const char *header);

/* Both free the file. */
Import imported(Buffer *file);
void assert_refused(Buffer *file, Status expected, const char *cause);
/* Every proper prefix is refused as cut off. */
void assert_truncations_refused(Buffer *file);

void assert_size(const Import *import, int64_t x, int64_t y, int64_t z);
/* NULL for air. */
const BlockType *type_at(const Import *import, int64_t x, int64_t y, int64_t z);
const char *name_at(const Import *import, int64_t x, int64_t y, int64_t z);
bool left_out_mentions(const Import *import, const char *text);
