/* A blob is cached under a revision that it holds for, and the world that made that revision, so it is never wrong.
 * For an old revision that is the last one which changed the node or its surroundings: all later ones find the same.
 *
 * Looking that up takes the store, so each node also has two ranges of revisions in the cache, which lead straight to
 * a blob: that of the last old revision asked for, and the newest. The newest is open until a commit that can change
 * the node closes it, so an edit rebuilds only the meshes that it touches.
 *
 * A range that begins at revision R must not be opened if a later commit has already gone by. So it enters the cache
 * UNDECIDED, good for R alone; then the builder checks that nothing after R is announced; then it swaps UNDECIDED for
 * OPEN. A commit announces itself first and closes ranges second. Whichever way the two interleave, either the builder
 * sees the announcement, or the commit finds the range and closes it. It looks only for the kinds and levels that the
 * world has noted, which a builder does first of all. */
#include "service/read/blobs.h"

#include "service/base/hash.h"
#include "service/generated/scratch.h"
#include "service/read/edited_nodes.h"
#include "service/read/nodes.h"
#include "service/read/versions.h"
#include "service/runtime/clock.h"
#include "service/runtime/metrics.h"
#include "service/values/cache_keys.h"
#include "service/voxel/codec/chunk_blob.h"
#include "service/voxel/codec/mesh_blob.h"

#define UNDECIDED INT64_C(-1)
#define OPEN INT64_MAX

typedef struct {
    Shared shared;
    int64_t from;
    _Atomic int64_t until;
} Range;

const Blob *blob_create(Bytes bytes)
{
    Blob *blob = shared_create(sizeof *blob + bytes.size);
    blob->etag = hash_bytes(bytes.data, bytes.size, 0);
    blob->size = bytes.size;
    memcpy(blob->bytes, bytes.data, bytes.size);
    return blob;
}

static CacheKey blob_key(const World *world, int64_t revision, BlobKind kind, NodePos node)
{
    return cache_key(CACHED_BLOB + (int)kind, world_key(world_owner(world, revision)), revision, node.lod, node.pos);
}

static CacheKey range_key(const World *world, CachedKind which, BlobKind kind, NodePos node)
{
    return cache_key((int)which + (int)kind, world_key(world), 0, node.lod, node.pos);
}

static const Blob *blob_in_range(World *world, CachedKind which, int64_t revision, BlobKind kind, NodePos node)
{
    CacheKey key = range_key(world, which, kind, node);
    const Range *range = cache_get(world_cache(world), &key);
    const bool holds = range && (revision == range->from || (revision > range->from && revision <= range->until));
    if (holds) key = blob_key(world, range->from, kind, node);
    shared_release(range);
    return holds ? cache_get(world_cache(world), &key) : NULL;
}

const Blob *blob_cached(World *world, int64_t revision, BlobKind kind, NodePos node)
{
    const Blob *blob = blob_in_range(world, CACHED_NEWEST_RANGE, revision, kind, node);
    return blob ? blob : blob_in_range(world, CACHED_PAST_RANGE, revision, kind, node);
}

static uint64_t ranged_bit(BlobKind kind, int lod)
{
    _Static_assert(BLOB_KIND_COUNT * LOD_COUNT <= 64, "each has a bit");
    return UINT64_C(1) << (kind * LOD_COUNT + lod);
}

void blobs_expire(const World *world, int lod, const PosMap *nodes, int64_t last_revision)
{
    for (BlobKind kind = 0; kind < BLOB_KIND_COUNT; kind++)
        for (uint32_t i = 0; i < nodes->count && world_ranged_blobs(world) & ranged_bit(kind, lod); i++) {
            const CacheKey key = range_key(world, CACHED_NEWEST_RANGE, kind, (NodePos){lod, nodes->positions[i]});
            Range *range = (Range *)cache_get(world_cache(world), &key);
            if (!range) continue;
            int64_t until = UNDECIDED;
            if (!atomic_compare_exchange_strong(&range->until, &until, range->from) && until == OPEN)
                range->until = last_revision;
            shared_release(range);
        }
}

/* `until` is UNDECIDED for the newest. */
static void put_range(World *world, BlobKind kind, NodePos node, int64_t from, int64_t until)
{
    const CacheKey key = range_key(world, until == UNDECIDED ? CACHED_NEWEST_RANGE : CACHED_PAST_RANGE, kind, node);
    Range *range = shared_create(sizeof *range);
    range->from = from;
    atomic_init(&range->until, until);
    if (until == UNDECIDED) world_add_ranged_blobs(world, ranged_bit(kind, node.lod));
    cache_put(world_cache(world), &key, range);
    if (until == UNDECIDED && world_announced_revision(world) == from)
        atomic_compare_exchange_strong(&range->until, &until, OPEN);
    shared_release(range);
}

static Mesh build_mesh(const MeshInput *input, Octants *octants)
{
    const int64_t started_us = clock_elapsed_us();
    Mesh mesh = mesher_build(scratch_mesher(), input, octants);
    metrics_stage(STAGE_MESH, started_us);
    metrics_count(COUNTER_MESHES_BUILT, 1);
    return mesh;
}

/* Once the blob is cached, the chunks that it was made from are seldom wanted, and each is over ten times its size. */
static Status read_in_passing(const View *view, NodePos node, const Chunk **chunk)
{
    if (node.lod > 0) return nodes_read(view, node, chunk);
    Stamp stamp;
    TRY(versions_stamp(view, CHANNEL_VOXELS, node.pos, view->revision, &stamp));
    if (stamp.revision > 0) return versions_load_stamped(view, CHANNEL_VOXELS, node.pos, stamp, chunk);
    TRY(checkpoint());
    return land_chunk_in_passing(world_land(view->world), node.pos, chunk);
}

/* Neighbours that cannot affect the mesh are not loaded, and stand as air. Each may cost a generated chunk. */
static Status gather(const View *view, NodePos node, MeshInput *input)
{
    TRY(read_in_passing(view, node, &input->chunks[NEIGHBOURHOOD_CENTRE]));
    for (int steps = 1; steps <= 3; steps++)
        for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) {
            const int dx = i / 9 - 1, dy = i / 3 % 3 - 1, dz = i % 3 - 1;
            if (abs(dx) + abs(dy) + abs(dz) != steps) continue;
            NodePos neighbour;
            bool needed = (steps == 1 && node.lod > 0) || mesher_needs_neighbour(input, dx, dy, dz);
            if (needed && node_neighbour(node, dx, dy, dz, &neighbour))
                TRY(read_in_passing(view, neighbour, &input->chunks[i]));
            else
                input->chunks[i] = land_air(world_land(view->world));
        }
    return STATUS_OK;
}

static Status describe_children(const View *view, NodePos node, Octants octants, MeshHeader *header)
{
    for (int i = 0; i < 8; i++) {
        const NodePos child = node_child(node, i);
        bool marked;
        TRY(edited_nodes_has(view, child, &marked));
        bool may = marked || generator_may_have_surface(world_land(view->world)->generator, scratch_generator(), child);
        header->children |= (uint8_t)(may << i);
        header->seen |= (uint8_t)(marked << i & ~octants.solid);
    }
    header->seen |= octants.seen & header->children;
    header->solid = octants.solid;
    return STATUS_OK;
}

static Status encode_mesh(const View *view, NodePos node, bool occlusion, Buffer *bytes)
{
    MeshInput input = {.blocks = view->blocks, .occlusion = occlusion, .skirts = true};
    MeshHeader header = {.lod = (uint8_t)node.lod, .occlusion = occlusion};
    Status status = gather(view, node, &input);
    if (status == STATUS_OK) {
        Octants octants = {0};
        Mesh mesh = {0};
        if (node.lod > 0 || !chunk_is_all(input.chunks[NEIGHBOURHOOD_CENTRE], BLOCK_AIR))
            mesh = build_mesh(&input, node.lod > 0 ? &octants : NULL);
        if (node.lod > 0) status = describe_children(view, node, octants, &header);
        const int64_t started_us = clock_elapsed_us();
        mesh_encode(&header, &mesh, bytes);
        metrics_stage(STAGE_ENCODE, started_us);
    }
    for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) chunk_release(input.chunks[i]);
    return status;
}

static Status encode_chunk(const View *view, NodePos node, Buffer *bytes)
{
    const Chunk *chunk;
    TRY(read_in_passing(view, node, &chunk));
    const int64_t started_us = clock_elapsed_us();
    chunk_encode(chunk, bytes);
    metrics_stage(STAGE_ENCODE, started_us);
    chunk_release(chunk);
    return STATUS_OK;
}

typedef struct {
    const View *view;
    BlobKind kind;
    NodePos node;
} Wanted;

static Status make_blob(void *context, const void **object)
{
    const Wanted *wanted = context;
    Buffer bytes = {0};
    Status status = wanted->kind == BLOB_CHUNK
                        ? encode_chunk(wanted->view, wanted->node, &bytes)
                        : encode_mesh(wanted->view, wanted->node, wanted->kind == BLOB_MESH, &bytes);
    if (status == STATUS_OK) *object = blob_create(buffer_bytes(&bytes));
    buffer_free(&bytes);
    return status;
}

Status blob_read(const View *view, BlobKind kind, NodePos node, const Blob **blob)
{
    *blob = blob_cached(view->world, view->revision, kind, node);
    if (*blob) return STATUS_OK;

    TRY(checkpoint());
    World *world = view->world;
    int64_t from = view->revision;
    const bool is_old = world_announced_revision(world) != from;
    if (is_old) TRY(nodes_last_change(view, node, kind != BLOB_CHUNK, &from));
    const CacheKey key = blob_key(world, from, kind, node);
    const void *object;
    TRY(cache_get_or_make(world_cache(world), &key, make_blob, &(Wanted){view, kind, node}, &object));
    put_range(world, kind, node, from, !is_old && world_announced_revision(world) == from ? UNDECIDED : view->revision);
    *blob = object;
    return STATUS_OK;
}
