#include "service/read/lighting.h"

#include "service/base/hash.h"
#include "service/generated/scratch.h"
#include "service/read/sky.h"
#include "service/read/versions.h"
#include "service/runtime/metrics.h"
#include "service/values/cache_keys.h"
#include "service/voxel/codec/chunk_blob.h"

typedef struct {
    const View *view;
    ChunkPos pos;
    struct {
        bool exists;
        ChunkPos pos;
        Stamp stamp;
    } around[NEIGHBOURHOOD_SIZE];
    const Skyline *skylines[9];
    LightInput input;
} Lighting;

static Status load(Lighting *lighting, int i)
{
    if (!lighting->around[i].exists || lighting->input.chunks[i]) return STATUS_OK;
    return versions_load_stamped(lighting->view, CHANNEL_VOXELS, lighting->around[i].pos, lighting->around[i].stamp,
                                 &lighting->input.chunks[i]);
}

/* The land has only types that its world began with, so most chunks need not be generated to tell. */
static Status find_sources(Lighting *lighting, bool *has_sources)
{
    const BlockTable *blocks = lighting->view->blocks;
    *has_sources = false;
    for (int i = 0; i < NEIGHBOURHOOD_SIZE && !*has_sources; i++) {
        if (!lighting->around[i].exists || (!lighting->around[i].stamp.revision && !blocks->land_may_glow)) continue;
        TRY(load(lighting, i));
        *has_sources = chunk_may_hold(lighting->input.chunks[i], &blocks->glowing);
    }
    return STATUS_OK;
}

static bool is_all_sky(const Lighting *lighting)
{
    for (int column = 0; column < CHUNK_AREA; column++)
        if (lighting->skylines[4]->lowest[column] > (int64_t)lighting->pos.y * CHUNK_SIDE) return false;
    return true;
}

/* `*level` is left -1 unless the whole chunk has one, which shows without the chunks around it. */
static Status find_even_light(Lighting *lighting, int *level)
{
    bool has_sources;
    uint64_t any_sky = 0;
    for (int x = 0; x < WINDOW_SIDE; x++) any_sky |= lighting->input.under_sky[x];
    TRY(find_sources(lighting, &has_sources));
    *level = has_sources ? -1 : !any_sky ? 0 : is_all_sky(lighting) ? FULL_SKY : -1;
    if (*level >= 0) return STATUS_OK;
    TRY(load(lighting, NEIGHBOURHOOD_CENTRE));
    if (!chunk_may_hold(lighting->input.chunks[NEIGHBOURHOOD_CENTRE], &lighting->view->blocks->lit)) *level = 0;
    return STATUS_OK;
}

static Status make_blob(void *context, const void **object)
{
    Lighting *lighting = context;
    int level;
    TRY(find_even_light(lighting, &level));
    for (int i = 0; i < NEIGHBOURHOOD_SIZE && level < 0; i++) TRY(load(lighting, i));
    const Chunk *light =
        level < 0 ? lighter_build(scratch_lighter(), &lighting->input) : chunk_create_uniform((BlockId)level);
    metrics_count(COUNTER_CHUNKS_LIT, level < 0);
    Buffer bytes = {0};
    chunk_encode(light, &bytes);
    *object = blob_create(buffer_bytes(&bytes));
    buffer_free(&bytes);
    chunk_release(light);
    return STATUS_OK;
}

/* Working out a light's key takes 27 lookups, and all who stand near an edit ask for the same revision. */
typedef struct {
    Shared shared;
    int64_t revision;
    CacheKey key;
} LastLight;

static CacheKey last_light_key(const World *world, ChunkPos pos)
{
    return cache_key(CACHED_LAST_LIGHT, world_key(world), 0, 0, pos);
}

const Blob *lighting_cached(World *world, int64_t revision, ChunkPos pos)
{
    const CacheKey key = last_light_key(world, pos);
    const LastLight *last = cache_get(world_cache(world), &key);
    const Blob *blob = last && last->revision == revision ? cache_get(world_cache(world), &last->key) : NULL;
    shared_release(last);
    return blob;
}

static void keep_last_light(const View *view, ChunkPos pos, CacheKey light_key)
{
    const CacheKey key = last_light_key(view->world, pos);
    LastLight *last = shared_create(sizeof *last);
    last->revision = view->revision;
    last->key = light_key;
    cache_put(world_cache(view->world), &key, last);
    shared_release(last);
}

/* The light follows from the versions of the 27 chunks, and from where the sky comes in at the top. */
static Status read_blob(Lighting *lighting, const Blob **blob)
{
    const View *view = lighting->view;
    int64_t revision = 0;
    for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) {
        NodePos node;
        const int dy = i / 3 % 3 - 1;
        if (!node_neighbour((NodePos){0, lighting->pos}, i / 9 - 1, dy, i % 3 - 1, &node)) continue;
        lighting->around[i].exists = true;
        lighting->around[i].pos = node.pos;
        TRY(versions_stamp(view, CHANNEL_VOXELS, node.pos, view->revision, &lighting->around[i].stamp));
        revision = GREATER(revision, lighting->around[i].stamp.revision);
        if (dy == 0) TRY(sky_read(view, node.pos.x, node.pos.z, &lighting->skylines[i / 9 * 3 + i % 3]));
    }
    uint64_t *under_sky = lighting->input.under_sky;
    skyline_mask(lighting->skylines, ((int64_t)lighting->pos.y + 1) * CHUNK_SIDE - 1 + LIGHT_REACH, under_sky);
    CacheKey key = cache_key(CACHED_LIGHT, world_key(world_owner(view->world, revision)), revision, 0, lighting->pos);
    key.owner = hash_bytes(under_sky, sizeof lighting->input.under_sky, key.owner);
    const void *object = NULL;
    TRY(cache_get_or_make(world_cache(view->world), &key, make_blob, lighting, &object));
    keep_last_light(view, lighting->pos, key);
    *blob = object;
    return STATUS_OK;
}

Status lighting_read_blob(const View *view, ChunkPos pos, const Blob **blob)
{
    TRY(checkpoint());
    if ((*blob = lighting_cached(view->world, view->revision, pos))) return STATUS_OK;
    Lighting lighting = {.view = view, .pos = pos, .input.blocks = view->blocks};
    const Status status = read_blob(&lighting, blob);
    for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) chunk_release(lighting.input.chunks[i]);
    for (size_t i = 0; i < COUNT_OF(lighting.skylines); i++) shared_release(lighting.skylines[i]);
    return status;
}

Status lighting_read(const View *view, ChunkPos pos, const Chunk **light)
{
    const Blob *blob;
    Chunk *decoded = NULL;
    TRY(lighting_read_blob(view, pos, &blob));
    const Status status = chunk_decode(blob_bytes(blob), &decoded);
    shared_release(blob);
    *light = decoded;
    return status;
}
