/* Chunks, meshes and light, alone and in batches. */
#include "api/routes/subjects.h"

#include "api/routes/files.h"
#include "api/wire/batch_request.h"
#include "api/wire/json_out.h"
#include "api/wire/query_json.h"
#include "service/read/lighting.h"
#include "service/read/nodes.h"
#include "service/voxel/codec/mesh_blob.h"

enum { BATCH_VERSION = 1, BATCH_COUNT_OFFSET = 4, BATCH_BYTES_MAX = 256 << 20 };
/* What a network thread takes on. A longer reply must count against the memory for requests. */
enum { QUICK_BATCH_NODES = 256, QUICK_BATCH_BYTES = 256 << 10 };

enum { FORMAT_BLOB, CHUNK_FORMAT_RAW = 1, MESH_FORMAT_JSON = 1, MESH_FORMAT_GLB };
static const char *const chunk_formats[] = {"blob", "raw"}, *const mesh_formats[] = {"blob", "json", "glb"};

typedef struct {
    NodePos node;
    BlobKind kind;
    int format;
} Wanted;

static Status read_chunk_request(const Request *request, Wanted *wanted)
{
    *wanted = (Wanted){.kind = BLOB_CHUNK};
    TRY(field_keyword(optional(&request->query, "format"), chunk_formats, COUNT_OF(chunk_formats), &wanted->format));
    return request_node(request, &wanted->node);
}

static BlobKind mesh_kind(bool occlusion)
{
    return occlusion ? BLOB_MESH : BLOB_MESH_UNSHADED;
}

static Status read_mesh_request(const Request *request, Wanted *wanted)
{
    bool occlusion = true;
    TRY(field_bool(optional(&request->query, "ao"), &occlusion));
    *wanted = (Wanted){.kind = mesh_kind(occlusion)};
    TRY(field_keyword(optional(&request->query, "format"), mesh_formats, COUNT_OF(mesh_formats), &wanted->format));
    return request_node(request, &wanted->node);
}

static Status reply_if_cached(Request *request, const Wanted *wanted)
{
    int64_t revision;
    TRY(request_revision(request, &request->query, &revision));
    const Blob *blob =
        wanted->format == FORMAT_BLOB ? blob_cached(request->world, revision, wanted->kind, wanted->node) : NULL;
    if (blob) reply_blob(request, blob);
    return STATUS_OK;
}

static Status get_cached_chunk(Request *request)
{
    Wanted wanted;
    TRY(read_chunk_request(request, &wanted));
    return reply_if_cached(request, &wanted);
}

static Status get_cached_mesh(Request *request)
{
    Wanted wanted;
    TRY(read_mesh_request(request, &wanted));
    return reply_if_cached(request, &wanted);
}

static Status reply_raw_chunk(Request *request, NodePos node)
{
    const Chunk *chunk;
    TRY(nodes_read(&request->view, node, &chunk));
    Buffer *out = reply_bytes(request, OCTET_STREAM);
    chunk_read(chunk, 0, CHUNK_CELLS, (BlockId *)(void *)buffer_reserve(out, CHUNK_CELLS * sizeof(BlockId)));
    out->size = CHUNK_CELLS * sizeof(BlockId);
    chunk_release(chunk);
    return STATUS_OK;
}

static Status get_chunk(Request *request)
{
    Wanted wanted;
    const Blob *blob;
    TRY(read_chunk_request(request, &wanted));
    TRY(request_view(request, &request->query));
    if (wanted.format == CHUNK_FORMAT_RAW) return reply_raw_chunk(request, wanted.node);
    TRY(blob_read(&request->view, BLOB_CHUNK, wanted.node, &blob));
    reply_blob(request, blob);
    return STATUS_OK;
}

static Status get_light(Request *request)
{
    Wanted wanted;
    TRY(read_chunk_request(request, &wanted));
    TRY(request_view(request, &request->query));
    if (wanted.format == FORMAT_BLOB) {
        const Blob *blob;
        TRY(lighting_read_blob(&request->view, wanted.node.pos, &blob));
        reply_blob(request, blob);
        return STATUS_OK;
    }
    const Chunk *light;
    TRY(lighting_read(&request->view, wanted.node.pos, &light));
    Buffer *out = reply_bytes(request, OCTET_STREAM);
    for (int cell = 0; cell < CHUNK_CELLS; cell++) buffer_put_u8(out, (uint8_t)chunk_get(light, cell));
    chunk_release(light);
    return STATUS_OK;
}

static Status reply_mesh_json(Request *request, const Mesh *mesh)
{
    Buffer *out = reply_json(request, 200);
    out_open(out, NULL, '{');
    mesh_put_fields(out, mesh);
    out_close(out, '}');
    return STATUS_OK;
}

static Status get_mesh(Request *request)
{
    Wanted wanted;
    const Blob *blob;
    TRY(read_mesh_request(request, &wanted));
    TRY(request_view(request, &request->query));
    TRY(blob_read(&request->view, wanted.kind, wanted.node, &blob));
    if (wanted.format == FORMAT_BLOB) {
        reply_blob(request, blob);
        return STATUS_OK;
    }
    MeshHeader header;
    Mesh mesh;
    Status status = mesh_decode(blob_bytes(blob), &header, &mesh);
    shared_release(blob);
    TRY(status);
    status = wanted.format == MESH_FORMAT_GLB ? reply_mesh_file(request, wanted.node, &mesh)
                                              : reply_mesh_json(request, &mesh);
    mesh_free(&mesh);
    return status;
}

static Status get_surface(Request *request)
{
    NodePos node;
    TRY(request_node(request, &node));
    TRY(request_view(request, &request->query));
    ChunkSurface *surface = memory_alloc(sizeof *surface);
    Status status = query_surface(&request->view, node.pos, surface);
    if (status == STATUS_OK) {
        Buffer *out = reply_json(request, 200);
        out_open(out, NULL, '{');
        out_integer(out, "revision", request->view.revision);
        surface_put_fields(out, surface);
        out_close(out, '}');
    }
    free(surface);
    return status;
}

static Status read_batch(Request *request, BatchRequest *batch)
{
    TRY(request_is_packed(request) ? batch_request_from_blob(buffer_bytes(&request->body), batch)
                                   : batch_request_from_json(&request->json, batch));
    return request_expect_revision(request, batch->revision);
}

static BlobKind blob_kind_of(const BatchRequest *batch, const BatchEntry *entry)
{
    return entry->kind == BATCH_OF_MESHES ? mesh_kind(batch->occlusion) : BLOB_CHUNK;
}

static Buffer *begin_batch(Request *request, BatchKind kind, int64_t revision)
{
    Buffer *out = reply_bytes(request, OCTET_STREAM);
    request->reply.revision = revision;
    buffer_put(out, (uint8_t[8]){BATCH_VERSION, (uint8_t)kind}, 8);
    buffer_put_u64(out, (uint64_t)revision);
    return out;
}

/* Takes the reference. */
static void put_unless_held(Buffer *out, const BatchRequest *batch, uint32_t index, const Blob *blob)
{
    const BatchEntry *entry = &batch->entries[index];
    if (!entry->etag || entry->etag != blob->etag) {
        uint32_t count;
        memcpy(&count, out->data + BATCH_COUNT_OFFSET, sizeof count);
        memcpy(out->data + BATCH_COUNT_OFFSET, &(uint32_t){count + 1}, sizeof count);
        buffer_put_u32(out, index);
        buffer_put(out, &entry->node, sizeof entry->node);
        buffer_put_u64(out, blob->etag);
        buffer_put_u32(out, (uint32_t)blob->size);
        buffer_put(out, blob->bytes, blob->size);
    }
    shared_release(blob);
}

static Status get_cached_batch(Request *request)
{
    BatchRequest batch;
    if (!request_is_packed(request)) return STATUS_OK;
    TRY(read_batch(request, &batch));
    if (batch.count > QUICK_BATCH_NODES) return STATUS_OK;
    TRY(world_resolve_revision(request->world, &batch.revision));
    Buffer *out = begin_batch(request, batch.kind, batch.revision);
    for (uint32_t i = 0; i < batch.count; i++) {
        const BatchEntry *entry = &batch.entries[i];
        const Blob *blob = entry->kind == BATCH_OF_LIGHT
                               ? lighting_cached(request->world, batch.revision, entry->node.pos)
                               : blob_cached(request->world, batch.revision, blob_kind_of(&batch, entry), entry->node);
        if (blob) put_unless_held(out, &batch, i, blob);
        if (!blob || out->size > QUICK_BATCH_BYTES) {
            reply_free(&request->reply);
            break;
        }
    }
    return STATUS_OK;
}

static Status get_batch(Request *request)
{
    BatchRequest batch;
    TRY(read_batch(request, &batch));
    TRY(view_open(request->world, batch.revision, &request->view));
    Buffer *out = begin_batch(request, batch.kind, request->view.revision);
    for (uint32_t i = 0; i < batch.count; i++) {
        const BatchEntry *entry = &batch.entries[i];
        const Blob *blob;
        TRY(entry->kind == BATCH_OF_LIGHT ? lighting_read_blob(&request->view, entry->node.pos, &blob)
                                          : blob_read(&request->view, blob_kind_of(&batch, entry), entry->node, &blob));
        put_unless_held(out, &batch, i, blob);
        if (out->size > BATCH_BYTES_MAX)
            return FAIL(STATUS_TOO_LARGE, "these nodes come to more than %d MiB; ask for fewer at a time",
                        BATCH_BYTES_MAX >> 20);
    }
    return STATUS_OK;
}

const Route node_routes[] = {
    {"GET", WORLD_PATH "/chunks/{cx}/{cy}/{cz}", SCOPE_READ, LANE_READ, get_chunk,
     .parameters = NAMES("lod", "format", "rev"), .handle_quickly = get_cached_chunk},
    {"GET", WORLD_PATH "/meshes/{cx}/{cy}/{cz}", SCOPE_READ, LANE_READ, get_mesh,
     .parameters = NAMES("lod", "ao", "format", "rev"), .handle_quickly = get_cached_mesh},
    {"GET", WORLD_PATH "/chunks/{cx}/{cy}/{cz}/surface", SCOPE_READ, LANE_READ, get_surface,
     .parameters = NAMES("rev")},
    {"GET", WORLD_PATH "/light/{cx}/{cy}/{cz}", SCOPE_READ, LANE_READ, get_light, .parameters = NAMES("format", "rev")},
    {"POST", WORLD_PATH "/batch", SCOPE_READ, LANE_READ, get_batch, .body = BODY_JSON, .packed_type = NODES_MEDIA_TYPE,
     .handle_quickly = get_cached_batch},
    {0},
};
