#include "service/voxel/codec/mesh_blob.h"

#include "service/voxel/rows/shuffle.h"

#include <lz4.h>

enum {
    BLOB_VERSION = 1,
    ENCODING_PLAIN = 0,
    ENCODING_COMPRESSED = 1,
    FLAG_OCCLUSION = 1,
    RANGE_QUADS_MAX = CHUNK_CELLS * FACE_COUNT,
    /* Fewer quads fit in one packet as they are. */
    COMPRESS_FROM_QUADS = 32,
};

typedef uint8_t Sixteen __attribute__((vector_size(16)));

/* Like bytes of different quads resemble each other far more than one quad's bytes do. Sixteen quads are 128 bytes,
 * and four rounds bring a byte's plane to the top of its place. */
static void split_into_planes(const Quad *quads, size_t count, uint8_t *restrict planes)
{
    size_t first = 0;
    for (; first + 16 <= count; first += 16) {
        Sixteen rows[8];
        for (size_t i = 0; i < 8; i++) memcpy(&rows[i], quads + first + 2 * i, sizeof *rows);
        SHUFFLE_PERFECTLY(rows, 4);
        for (size_t byte = 0; byte < 8; byte++) memcpy(planes + byte * count + first, &rows[byte], sizeof *rows);
    }
    for (; first < count; first++)
        for (size_t byte = 0; byte < 8; byte++) planes[byte * count + first] = (uint8_t)(quads[first] >> 8 * byte);
}

static bool put_compressed(Buffer *blob, const Quad *quads, size_t count)
{
    const size_t size = count * sizeof(Quad);
    uint8_t *restrict planes = memory_alloc(size);
    split_into_planes(quads, count, planes);
    int written =
        LZ4_compress_default((const char *)planes, (char *)buffer_reserve(blob, size), (int)size, (int)size - 1);
    free(planes);
    blob->size += (size_t)written;
    return written > 0;
}

void mesh_encode(const MeshHeader *header, const Mesh *mesh, Buffer *blob)
{
    const size_t start = blob->size, count = mesh_quad_count(mesh);
    const uint8_t fields[8] = {BLOB_VERSION,     ENCODING_PLAIN, header->lod,  header->occlusion ? FLAG_OCCLUSION : 0,
                               header->children, header->seen,   header->solid};
    buffer_put(blob, fields, sizeof fields);
    buffer_put(blob, mesh->counts, sizeof mesh->counts);
    if (count >= COMPRESS_FROM_QUADS && put_compressed(blob, mesh->quads, count))
        blob->data[start + 1] = ENCODING_COMPRESSED;
    else
        buffer_put(blob, mesh->quads, count * sizeof(Quad));
}

static bool read_compressed(Bytes body, Quad *quads, size_t count)
{
    const size_t size = count * sizeof(Quad);
    uint8_t *planes = memory_alloc(size);
    bool whole = body.size < size &&
                 LZ4_decompress_safe((const char *)body.data, (char *)planes, (int)body.size, (int)size) == (int)size;
    for (size_t byte = 0; whole && byte < sizeof(Quad); byte++)
        for (size_t i = 0; i < count; i++) quads[i] |= (Quad)planes[byte * count + i] << 8 * byte;
    free(planes);
    return whole;
}

Status mesh_decode(Bytes blob, MeshHeader *header, Mesh *mesh)
{
    Reader reader = reader_over(blob);
    uint8_t fields[8];
    reader_copy(&reader, fields, sizeof fields);
    reader_copy(&reader, mesh->counts, sizeof mesh->counts);
    bool valid = !reader.failed && fields[0] == BLOB_VERSION;
    for (int range = 0; range < RANGE_COUNT; range++) valid &= mesh->counts[range] <= RANGE_QUADS_MAX;
    if (!valid) return FAIL(STATUS_DAMAGED, "a mesh blob's header is cut short or of an unknown version");
    *header = (MeshHeader){fields[2], fields[3] & FLAG_OCCLUSION, fields[4], fields[5], fields[6]};

    const size_t count = mesh_quad_count(mesh);
    Quad *quads = memory_zeroed(count, sizeof *quads);
    mesh->quads = quads;
    if (fields[1] == ENCODING_COMPRESSED && read_compressed(reader_rest(&reader), quads, count)) return STATUS_OK;
    if (fields[1] == ENCODING_PLAIN && reader_left(&reader) == count * sizeof *quads) {
        reader_copy(&reader, quads, count * sizeof *quads);
        return STATUS_OK;
    }
    mesh_free(mesh);
    return FAIL(STATUS_DAMAGED, "a mesh blob is cut short or malformed");
}

void mesh_free(Mesh *mesh)
{
    free((void *)mesh->quads);
    *mesh = (Mesh){0};
}
