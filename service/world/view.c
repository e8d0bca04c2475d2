#include "service/world/view.h"

#include "service/world/cache_keys.h"
#include "service/world/land.h"
#include "service/world/marks.h"
#include "service/world/versions.h"

/* The transaction begins after the revision is known to be durable, so it holds it; and before the revision is
 * checked against pruning, which raises `oldest` before it deletes anything. */
Status view_open(World *world, int64_t revision, View *view)
{
    *view = (View){.world = world};
    for (;;) {
        view->revision = revision;
        TRY(world_resolve_revision(world, &view->revision));
        TRY(txn_begin_read(world->service->store, &view->txn));
        Status status = world_resolve_revision(world, &view->revision);
        if (status == STATUS_OK) break;
        txn_end(view->txn);
        view->txn = NULL;
        if (status != STATUS_PRUNED || revision != REVISION_NEWEST) return status;
    }
    view->blocks = world_blocks(world);
    return STATUS_OK;
}

void view_close(View *view)
{
    txn_end(view->txn);
    block_table_release(view->blocks);
    *view = (View){0};
}

enum { CHUNKS_MEASURED_MAX = 1 << 3 * (COVER_STORED_FROM_LOD - 1) };

/* What lies under a coarse node: its edited chunks, or at the levels that store covers, its two layers of them. */
typedef struct {
    const View *view;
    NodePos node;
    int count;
    struct {
        Layer layer;
        ChunkPos pos;
        Stamp stamp;
    } parts[CHUNKS_MEASURED_MAX];
    Stamp newest;
} Underlay;

static Status add_part(Underlay *underlay, Layer layer, ChunkPos pos)
{
    Stamp stamp;
    TRY(versions_stamp(underlay->view, layer, pos, underlay->view->revision, &stamp));
    if (stamp.revision > underlay->newest.revision) underlay->newest = stamp;
    if (stamp.revision == 0 && layer == LAYER_VOXELS) return STATUS_OK;
    underlay->parts[underlay->count].layer = layer;
    underlay->parts[underlay->count].pos = pos;
    underlay->parts[underlay->count++].stamp = stamp;
    return STATUS_OK;
}

static Status find_underlay(Underlay *underlay)
{
    const NodePos node = underlay->node;
    bool marked;
    TRY(marks_has(underlay->view, node, &marked));
    if (!marked) return STATUS_OK;
    if (node.lod >= COVER_STORED_FROM_LOD) {
        TRY(add_part(underlay, layer_of_blocks(node.lod), node.pos));
        return add_part(underlay, layer_of_shares(node.lod), node.pos);
    }
    const ChunkBox chunks = box_nodes(node_box(node), 0);
    FOR_EACH_CHUNK (pos, chunks) TRY(add_part(underlay, LAYER_VOXELS, pos));
    return STATUS_OK;
}

static Status load_part(const Underlay *underlay, int i, const Chunk **chunk)
{
    return versions_load_stamped(underlay->view, underlay->parts[i].layer, underlay->parts[i].pos,
                                 underlay->parts[i].stamp, chunk);
}

static Status show_part(const Underlay *underlay, int i, Chunk **node)
{
    const World *world = underlay->view->world;
    const bool stored = underlay->node.lod >= COVER_STORED_FROM_LOD;
    const Chunk *first = NULL, *second = NULL;
    Status status = load_part(underlay, i, &first);
    if (status == STATUS_OK)
        status = stored ? load_part(underlay, i + 1, &second)
                        : land_node(world->service, world->land, (NodePos){0, underlay->parts[i].pos}, &second);
    if (status == STATUS_OK && stored) cover_show_stored(node, first, second);
    if (status == STATUS_OK && !stored)
        cover_show_chunk(node, underlay->node.lod, underlay->parts[i].pos, first, second);
    chunk_release(first);
    chunk_release(second);
    return status;
}

static Status make_coarse(void *context, const void **object)
{
    const Underlay *underlay = context;
    const World *world = underlay->view->world;
    const Chunk *generated;
    TRY(land_node(world->service, world->land, underlay->node, &generated));
    Chunk *node = chunk_copy(generated);
    chunk_release(generated);

    Status status = STATUS_OK;
    const int steps = underlay->node.lod >= COVER_STORED_FROM_LOD ? 1 : underlay->count;
    for (int i = 0; i < steps && status == STATUS_OK; i++) status = show_part(underlay, i, &node);
    if (status == STATUS_OK)
        *object = chunk_seal(node);
    else
        chunk_release(node);
    return status;
}

Status view_node(const View *view, NodePos node, const Chunk **chunk)
{
    *chunk = NULL;
    if (node.lod == 0) return versions_load(view, LAYER_VOXELS, node.pos, view->revision, chunk);

    Service *service = view->world->service;
    Underlay underlay = {.view = view, .node = node};
    TRY(find_underlay(&underlay));
    if (underlay.newest.revision == 0) return land_node(service, view->world->land, node, chunk);

    const CacheKey key = cache_key(CACHED_COARSE, underlay.newest.owner, underlay.newest.revision, node.lod, node.pos);
    const void *object = NULL;
    Status status = cache_get_or_make(service->cache, &key, make_coarse, &underlay, &object);
    *chunk = object;
    return status;
}

Status view_block(const View *view, VoxelPos pos, BlockId *block)
{
    const Chunk *chunk;
    TRY(view_node(view, (NodePos){0, voxel_chunk(pos)}, &chunk));
    *block = chunk_get(chunk, voxel_cell_index(pos));
    chunk_release(chunk);
    return STATUS_OK;
}

Status view_volume(const View *view, VoxelBox box, Volume *volume)
{
    *volume = volume_for_box(box);
    const ChunkBox chunks = box_nodes(box_intersection(box, world_bounds(view->world)), 0);
    FOR_EACH_CHUNK (pos, chunks) {
        const Chunk *chunk;
        TRY(view_node(view, (NodePos){0, pos}, &chunk));
        if (!chunk_is_all(chunk, BLOCK_AIR)) volume_take_chunk(volume, box, pos, chunk);
        chunk_release(chunk);
    }
    return STATUS_OK;
}
