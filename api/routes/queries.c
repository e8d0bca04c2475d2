#include "api/routes/subjects.h"

#include "api/wire/block_names.h"
#include "api/wire/commit_json.h"
#include "api/wire/json_out.h"
#include "api/wire/query_json.h"
#include "api/wire/ray_blob.h"
#include "service/base/text.h"
#include "service/voxel/formats/npy/npy.h"

static Buffer *open_answer(Request *request)
{
    Buffer *out = reply_json(request, 200);
    out_open(out, NULL, '{');
    out_integer(out, "revision", request->view.revision);
    return out;
}

static Status get_summary(Request *request)
{
    VoxelBox box;
    TRY(field_box(&request->query, true, &box));
    TRY(request_view(request, &request->query));
    Tally tally = {0};
    uint64_t hash = 0;
    Status status = query_summary(&request->view, box, &tally, &hash);

    char digits[17] = "";
    text_put_hex(digits, hash);
    BlockCounts counts = tally_list(&tally);
    Buffer *out = open_answer(request);
    counts_to_json(out, "counts", counts, request->view.blocks);
    if (has_volumes(request->world))
        volumes_to_json(out, "cubic_metres", counts, request->view.blocks,
                        world_info(request->world)->settings.voxel_size);
    out_text(out, "hash", digits);
    out_close(out, '}');
    free(counts.items);
    tally_free(&tally);
    return status;
}

static void put_heightmap_npy(Buffer *out, const Heightmap *map)
{
    const int64_t count = map->size_x * map->size_z;
    npy_put_header(out, "<i8", (int64_t[]){2, map->size_x, map->size_z}, 3);
    for (int64_t i = 0; i < count; i++) buffer_put_u64(out, (uint64_t)(map->blocks[i] ? map->heights[i] : INT64_MIN));
    for (int64_t i = 0; i < count; i++) buffer_put_u64(out, map->blocks[i]);
}

static Status get_heightmap(Request *request)
{
    static const char *const formats[] = {"json", "npy"};
    VoxelBox box;
    int as_npy = 0;
    TRY(field_box(&request->query, true, &box));
    TRY(field_keyword(optional(&request->query, "format"), formats, COUNT_OF(formats), &as_npy));
    TRY(request_view(request, &request->query));

    bool *ignored = memory_zeroed(request->view.blocks->count, sizeof *ignored);
    Heightmap map = {0};
    Status status = block_marks_from_json(optional(&request->query, "ignore"), request->view.blocks, ignored);
    if (status == STATUS_OK) status = heightmap_read(&request->view, box, ignored, &map);
    if (status == STATUS_OK && as_npy) put_heightmap_npy(reply_bytes(request, OCTET_STREAM), &map);
    if (status == STATUS_OK && !as_npy) {
        Buffer *out = open_answer(request);
        heightmap_put_fields(out, &map);
        out_close(out, '}');
    }
    heightmap_free(&map);
    free(ignored);
    return status;
}

static Status get_map_tile(Request *request)
{
    enum { LARGE_TILE_SHIFT = 3 }; /* it is as wide as a node this many levels up */
    static const char *const sizes[] = {"32", "256"};
    int64_t lod = 0;
    int32_t x, z;
    int is_large = 0;
    TRY(field_keyword(optional(&request->query, "size"), sizes, COUNT_OF(sizes), &is_large));
    const int shift = is_large * LARGE_TILE_SHIFT, nodes = 1 << shift;
    TRY(field_integer(required(&request->path, "lod"), 0, LOD_MAX, &lod));
    TRY(field_node_coordinate(required(&request->path, "cx"), (int)lod + shift, &x));
    TRY(field_node_coordinate(required(&request->path, "cz"), (int)lod + shift, &z));
    TRY(request_view(request, &request->query));
    reply_must_revalidate(request);
    return map_tile_png(&request->view, (int)lod, x * nodes, z * nodes, nodes, reply_bytes(request, "image/png"));
}

/* Opens the view too. The caller frees `ignored`, unless it fails. */
static Status read_obstacles(Request *request, const Field *options, Obstacles *obstacles)
{
    TRY(matter_mask_from_json(optional(options, "hit"), &obstacles->matter_mask));
    TRY(request_view(request, options));
    reply_must_revalidate(request);
    const Field ignore = optional(options, "ignore");
    obstacles->ignored = ignore.value ? memory_zeroed(request->view.blocks->count, sizeof(bool)) : NULL;
    const Status status = block_marks_from_json(ignore, request->view.blocks, obstacles->ignored);
    if (status != STATUS_OK) free(obstacles->ignored);
    return status;
}

/* What rays and sweeps have in common: a list of them, the types that stop them, and a revision. */
static Status read_probes(Request *request, Field *list, size_t *count, Obstacles *obstacles)
{
    TRY(field_object(&request->json, NAMES(list->name, "hit", "ignore", "rev")));
    TRY(field_list(list, LIMIT_RAYS, count));
    const bool is_in_query = json_object_size(request->query.value) != 0;
    if (is_in_query && json_object_size(request->json.value) > 1)
        return FAIL(STATUS_INVALID, "hit, ignore and rev go in the query or in the body, not in both");
    return read_obstacles(request, is_in_query ? &request->query : &request->json, obstacles);
}

static void read_packed_rays(void *context, size_t first, size_t count, Ray *rays)
{
    ray_blob_read(buffer_bytes(&((Request *)context)->body), first, count, rays);
}

static void put_packed_hits(void *context, const RayHit *hits, size_t count)
{
    hit_blob_put(&((Request *)context)->reply.body, hits, count);
}

static Status post_packed_rays(Request *request)
{
    RayList rays = {.read_rays = read_packed_rays, .take_hits = put_packed_hits, .context = request};
    Obstacles obstacles;
    TRY(ray_blob_check(buffer_bytes(&request->body), &rays.count));
    TRY(read_obstacles(request, &request->query, &obstacles));
    hit_blob_begin(reply_bytes(request, OCTET_STREAM), rays.count, request->view.revision);
    const Status status = query_rays(&request->view, rays, obstacles);
    free(obstacles.ignored);
    return status;
}

typedef struct {
    Request *request;
    Ray *rays;
} ParsedRays;

static void read_parsed_rays(void *context, size_t first, size_t count, Ray *rays)
{
    memcpy(rays, ((ParsedRays *)context)->rays + first, count * sizeof *rays);
}

static void put_json_hits(void *context, const RayHit *hits, size_t count)
{
    Request *request = ((ParsedRays *)context)->request;
    for (size_t i = 0; i < count; i++) ray_hit_to_json(&request->reply.body, &hits[i], request->view.blocks);
}

static Status post_rays(Request *request)
{
    if (request_is_packed(request)) return post_packed_rays(request);
    Field list = required(&request->json, "rays");
    size_t count;
    Obstacles obstacles;
    TRY(read_probes(request, &list, &count, &obstacles));
    ParsedRays parsed = {request, memory_zeroed(count, sizeof(Ray))};
    Status status = STATUS_OK;
    for (size_t i = 0; i < count && status == STATUS_OK; i++) {
        const Field item = field_item(&list, i);
        status = ray_from_json(&item, &parsed.rays[i]);
    }
    Buffer *out = open_answer(request);
    out_open(out, "hits", '[');
    if (status == STATUS_OK)
        status = query_rays(&request->view, (RayList){count, read_parsed_rays, put_json_hits, &parsed}, obstacles);
    buffer_put_text(out, "]}");
    free(parsed.rays);
    free(obstacles.ignored);
    return status;
}

static Status post_sweeps(Request *request)
{
    Field list = required(&request->json, "sweeps");
    size_t count;
    Obstacles obstacles;
    TRY(read_probes(request, &list, &count, &obstacles));
    Sweep *sweeps = memory_zeroed(count, sizeof *sweeps);
    SweepHit *hits = memory_zeroed(count, sizeof *hits);
    Status status = STATUS_OK;
    for (size_t i = 0; i < count && status == STATUS_OK; i++) {
        const Field item = field_item(&list, i);
        status = sweep_from_json(&item, &sweeps[i]);
    }
    if (status == STATUS_OK) status = query_sweeps(&request->view, sweeps, count, obstacles, hits);

    Buffer *out = open_answer(request);
    out_open(out, "hits", '[');
    for (size_t i = 0; i < count && status == STATUS_OK; i++) sweep_hit_to_json(out, &hits[i], request->view.blocks);
    buffer_put_text(out, "]}");
    free(sweeps);
    free(hits);
    free(obstacles.ignored);
    return status;
}

const Route query_routes[] = {
    {"GET", WORLD_PATH "/summary", SCOPE_READ, LANE_READ, get_summary, .parameters = NAMES("min", "max", "rev"),
     .handle_quickly = route_by_box_size},
    {"GET", WORLD_PATH "/heightmap", SCOPE_READ, LANE_READ, get_heightmap,
     .parameters = NAMES("min", "max", "ignore", "format", "rev"), .handle_quickly = route_by_box_size},
    {"GET", WORLD_PATH "/map/{lod}/{cx}/{cz}.png", SCOPE_READ, LANE_READ, get_map_tile,
     .parameters = NAMES("size", "rev")},
    {"POST", WORLD_PATH "/raycasts", SCOPE_READ, LANE_READ, post_rays, .body = BODY_JSON,
     .packed_type = RAYS_MEDIA_TYPE, .parameters = NAMES("hit", "ignore", "rev")},
    {"POST", WORLD_PATH "/sweeps", SCOPE_READ, LANE_READ, post_sweeps, .body = BODY_JSON},
    {0},
};
