#include "tests/unit/formats_files.h"

#include "tests/unit/unit.h"

#include <zlib.h>

const ImportLimits default_limits = {.unpacked_bytes = 256 << 20,
                                     .voxels = 1 << 27,
                                     .chunks = 65536,
                                     .scattered_chunks = 64,
                                     .datum_bytes = 65536,
                                     .data_bytes = 1 << 20};

void vox_chunk(Buffer *chunks, const char *id, const void *content, size_t size)
{
    buffer_put_text(chunks, id);
    buffer_put_u32(chunks, (uint32_t)size);
    buffer_put_u32(chunks, 0);
    buffer_put(chunks, content, size);
}

static void finish_chunk(Buffer *chunks, const char *id, Buffer *content)
{
    vox_chunk(chunks, id, content->data, content->size);
    buffer_free(content);
}

static uint32_t count_letter(const char *text, size_t length, char letter)
{
    uint32_t count = 0;
    for (size_t i = 0; i < length; i++) count += text[i] == letter;
    return count;
}

/* Returns what follows the dictionary. */
static const char *put_dictionary(Buffer *out, const char *text)
{
    const char *end = text + strcspn(text, "|");
    buffer_put_u32(out, count_letter(text, (size_t)(end - text), '='));
    while (text < end) {
        size_t length = strcspn(text, "=;|");
        buffer_put_u32(out, (uint32_t)length);
        buffer_put(out, text, length);
        text += length + 1;
    }
    return *end ? end + 1 : end;
}

void vox_model(Buffer *chunks, int size_x, int size_y, int size_z, const uint8_t (*voxels)[4], uint32_t count)
{
    vox_chunk(chunks, "SIZE", (int32_t[]){size_x, size_y, size_z}, 12);
    Buffer content = {0};
    buffer_put_u32(&content, count);
    buffer_put(&content, voxels, count * sizeof *voxels);
    finish_chunk(chunks, "XYZI", &content);
}

static Buffer node_start(int id, const char *attributes)
{
    Buffer content = {0};
    buffer_put_u32(&content, (uint32_t)id);
    put_dictionary(&content, attributes);
    return content;
}

void vox_transform(Buffer *chunks, int id, const char *attributes, int child, int layer, const char *frames)
{
    Buffer content = node_start(id, attributes);
    int count = 1 + (int)count_letter(frames, strlen(frames), '|');
    buffer_put(&content, (int32_t[]){child, -1, layer, count}, 16);
    while (count-- > 0) frames = put_dictionary(&content, frames);
    finish_chunk(chunks, "nTRN", &content);
}

void vox_group(Buffer *chunks, int id, const int *children, uint32_t count)
{
    Buffer content = node_start(id, "");
    buffer_put_u32(&content, count);
    buffer_put(&content, children, count * sizeof *children);
    finish_chunk(chunks, "nGRP", &content);
}

void vox_shape(Buffer *chunks, int id, const int *models, const char *frames)
{
    Buffer content = node_start(id, "");
    uint32_t count = 1 + count_letter(frames, strlen(frames), '|');
    buffer_put_u32(&content, count);
    for (uint32_t i = 0; i < count; i++) {
        buffer_put_u32(&content, (uint32_t)models[i]);
        frames = put_dictionary(&content, frames);
    }
    finish_chunk(chunks, "nSHP", &content);
}

void vox_numbered(Buffer *chunks, const char *chunk_id, int id, const char *attributes)
{
    Buffer content = node_start(id, attributes);
    if (strcmp(chunk_id, "LAYR") == 0) buffer_put_u32(&content, UINT32_MAX);
    finish_chunk(chunks, chunk_id, &content);
}

void vox_wrap(Buffer *chunks, uint32_t version)
{
    Buffer file = {0};
    buffer_put_text(&file, "VOX ");
    buffer_put_u32(&file, version);
    buffer_put_text(&file, "MAIN");
    buffer_put_u32(&file, 0);
    buffer_put_u32(&file, (uint32_t)chunks->size);
    buffer_put(&file, chunks->data, chunks->size);
    buffer_free(chunks);
    *chunks = file;
}

void put_big(Buffer *out, uint64_t value, int size)
{
    for (int shift = 8 * (size - 1); shift >= 0; shift -= 8) buffer_put_u8(out, (uint8_t)(value >> shift));
}

void put_tag(Buffer *out, int tag, const char *name)
{
    put_big(out, (uint64_t)tag, 1);
    put_big(out, strlen(name), 2);
    buffer_put_text(out, name);
}

void gzip_in_place(Buffer *file)
{
    z_stream stream = {.next_in = file->data, .avail_in = (uInt)file->size};
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY), Z_OK);
    Buffer packed = {0};
    stream.avail_out = (uInt)deflateBound(&stream, file->size);
    stream.next_out = buffer_reserve(&packed, stream.avail_out);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    packed.size = stream.total_out;
    deflateEnd(&stream);
    buffer_free(file);
    *file = packed;
}

Buffer npy_file(int version, const char *header)
{
    Buffer file = {0};
    buffer_printf(&file, "\x93NUMPY%c%c", version, 0);
    buffer_put(&file, &(uint32_t){(uint32_t)strlen(header) + 1}, version == 1 ? 2 : 4);
    buffer_printf(&file, "%s\n", header);
    return file;
}

/* From an allocation of the exact size, so that AddressSanitizer sees any read past the end. */
static Status read_copy(const Buffer *file, size_t size, Import *import)
{
    uint8_t *copy = memory_copy(file->data, size);
    Status status = import_read((Bytes){copy, size}, default_limits, (ImportOptions){0}, import);
    free(copy);
    return status;
}

Import imported(Buffer *file)
{
    Import import;
    assert_ok(read_copy(file, file->size, &import));
    buffer_free(file);
    return import;
}

static void assert_prefix_refused(const Buffer *file, size_t size, Status expected, const char *cause)
{
    Import import;
    Status status = read_copy(file, size, &import);
    if (status != expected || !strstr(status_detail(), cause))
        fail_msg("%zu bytes: wanted \"%s\", got status %d: %s", size, cause, status, status ? status_detail() : "");
}

void assert_refused(Buffer *file, Status expected, const char *cause)
{
    assert_prefix_refused(file, file->size, expected, cause);
    buffer_free(file);
}

void assert_truncations_refused(Buffer *file)
{
    for (size_t size = 0; size < file->size; size++)
        assert_prefix_refused(file, size, STATUS_INVALID, size ? "cut off" : "empty");
    Import whole = imported(file);
    assert_true(whole.occupied > 0);
    import_free(&whole);
}

void assert_size(const Import *import, int64_t x, int64_t y, int64_t z)
{
    assert_int_equal(import->cells.size[0], x);
    assert_int_equal(import->cells.size[1], y);
    assert_int_equal(import->cells.size[2], z);
}

const BlockType *type_at(const Import *import, int64_t x, int64_t y, int64_t z)
{
    return import->palette[sparse_get(&import->cells, (VoxelPos){{x, y, z}})].type;
}

const char *name_at(const Import *import, int64_t x, int64_t y, int64_t z)
{
    const BlockType *type = type_at(import, x, y, z);
    return type ? type->name : "air";
}

bool left_out_mentions(const Import *import, const char *text)
{
    for (uint32_t i = 0; i < import->left_out_count; i++)
        if (strstr(import->left_out[i], text)) return true;
    return false;
}
