/* Chunks, meshes and light, alone and in batches. */
#include "api/routes/subjects.h"

#include "api/routes/files.h"
#include "api/wire/json_out.h"
#include "api/wire/query_json.h"
#include "service/read/lighting.h"
#include "service/read/nodes.h"
#include "service/voxel/codec/mesh_blob.h"

enum { BATCH_VERSION = 1, BATCH_COUNT_OFFSET = 4, BATCH_BYTES_MAX = 256 << 20, ETAG_TEXT_MAX = 64 };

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

static Status read_mesh_kind(const Field *source, BlobKind *kind)
{
    bool occlusion = true;
    TRY(field_bool(optional(source, "ao"), &occlusion));
    *kind = occlusion ? BLOB_MESH : BLOB_MESH_UNSHADED;
    return STATUS_OK;
}

static Status read_mesh_request(const Request *request, Wanted *wanted)
{
    *wanted = (Wanted){0};
    TRY(read_mesh_kind(&request->query, &wanted->kind));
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

typedef struct {
    NodePos node;
    bool has_etag;
    uint64_t etag;
} BatchEntry;

static Status read_batch_entry(Field item, Field etag, BatchEntry *entry)
{
    int64_t lod = 0;
    if (json_array_size(item.value) != 4)
        return FIELD_FAIL(STATUS_INVALID, &item, "must be four whole numbers, [lod,cx,cy,cz]");
    TRY(field_integer(field_item(&item, 0), 0, LOD_MAX, &lod));
    *entry = (BatchEntry){.node.lod = (int32_t)lod};
    for (size_t axis = 0; axis < 3; axis++)
        TRY(field_node_coordinate(field_item(&item, axis + 1), (int)lod, &entry->node.pos.axis[axis]));
    if (!etag.value || json_is_null(etag.value)) return STATUS_OK;

    /* With or without its quotes, or the W/ that a compressing proxy puts before it. */
    const char *text = "";
    char *end;
    TRY(field_text(etag, ETAG_TEXT_MAX, &text));
    text += strspn(text, "W/\"");
    entry->etag = strtoull(text, &end, 16);
    entry->has_etag = end == text + 16;
    return STATUS_OK;
}

enum { BATCH_OF_CHUNKS, BATCH_OF_MESHES, BATCH_OF_LIGHT };

static Status read_batch(const Field *body, int *contents, BlobKind *kind, BatchEntry *entries, size_t *count)
{
    static const char *const kinds[] = {"chunk", "mesh", "light"};
    Field nodes = required(body, "nodes"), etags = optional(body, "etags");
    size_t etag_count;
    TRY(field_object(body, NAMES("kind", "nodes", "etags", "ao", "rev")));
    TRY(field_keyword(required(body, "kind"), kinds, COUNT_OF(kinds), contents));
    TRY(read_mesh_kind(body, kind));
    if (*contents != BATCH_OF_MESHES) *kind = BLOB_CHUNK;
    TRY(field_list(&nodes, LIMIT_BATCH_NODES, count));
    TRY(field_list(&etags, LIMIT_BATCH_NODES, &etag_count));
    if (etags.value && etag_count != *count)
        return FIELD_FAIL(STATUS_INVALID, &etags, "has %zu items for %zu nodes; give one for each, or null", etag_count,
                          *count);
    for (size_t i = 0; i < *count; i++) {
        const Field node = field_item(&nodes, i);
        TRY(read_batch_entry(node, field_item(&etags, i), &entries[i]));
        if (*contents == BATCH_OF_LIGHT && entries[i].node.lod > 0)
            return FIELD_FAIL(STATUS_INVALID, &node, "must be of level 0, as only chunks have light");
    }
    return STATUS_OK;
}

static Status get_batch(Request *request)
{
    BatchEntry entries[LIMIT_BATCH_NODES];
    int contents = 0;
    BlobKind kind;
    size_t count;
    TRY(read_batch(&request->json, &contents, &kind, entries, &count));
    TRY(request_view(request, &request->json));

    Buffer *out = reply_bytes(request, OCTET_STREAM);
    uint32_t sent = 0;
    buffer_put(out, (uint8_t[8]){BATCH_VERSION, (uint8_t)contents}, 8);
    buffer_put_u64(out, (uint64_t)request->view.revision);
    for (uint32_t i = 0; i < count; i++) {
        const Blob *blob;
        TRY(contents == BATCH_OF_LIGHT ? lighting_read_blob(&request->view, entries[i].node.pos, &blob)
                                       : blob_read(&request->view, kind, entries[i].node, &blob));
        if (!entries[i].has_etag || entries[i].etag != blob->etag) {
            buffer_put_u32(out, i);
            buffer_put(out, &entries[i].node, sizeof(NodePos));
            buffer_put_u64(out, blob->etag);
            buffer_put_u32(out, (uint32_t)blob->size);
            buffer_put(out, blob->bytes, blob->size);
            sent++;
        }
        shared_release(blob);
        if (out->size > BATCH_BYTES_MAX)
            return FAIL(STATUS_TOO_LARGE, "these nodes come to more than %d MiB; ask for fewer at a time",
                        BATCH_BYTES_MAX >> 20);
    }
    memcpy(out->data + BATCH_COUNT_OFFSET, &sent, sizeof sent);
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
    {"POST", WORLD_PATH "/batch", SCOPE_READ, LANE_READ, get_batch, .body = BODY_JSON},
    {0},
};
