#include "service/read/nodes.h"

#include "service/read/edited_nodes.h"
#include "service/read/versions.h"
#include "service/values/cache_keys.h"
#include "service/voxel/coarse/far_view.h"

enum {
    MEASURED_SIDE_MAX = 1 << (COVER_STORED_FROM_LOD - 1),
    CHUNKS_MEASURED_MAX = MEASURED_SIDE_MAX * MEASURED_SIDE_MAX * (MEASURED_SIDE_MAX + 2)
};

/* What a coarse node shows: the edited chunks in it and next to it along y or, at the levels that store covers, the two
 * channels of it and of those neighbours. */
typedef struct {
    const View *view;
    NodePos node;
    int count;
    struct {
        Channel channel;
        ChunkPos pos;
        Stamp stamp;
    } parts[CHUNKS_MEASURED_MAX];
    Stamp newest;
} Underlay;

static Status add_part(Underlay *underlay, Channel channel, ChunkPos pos)
{
    Stamp stamp;
    TRY(versions_stamp(underlay->view, channel, pos, underlay->view->revision, &stamp));
    if (stamp.revision > underlay->newest.revision) underlay->newest = stamp;
    if (stamp.revision == 0 && channel == CHANNEL_VOXELS) return STATUS_OK;
    underlay->parts[underlay->count].channel = channel;
    underlay->parts[underlay->count].pos = pos;
    underlay->parts[underlay->count++].stamp = stamp;
    return STATUS_OK;
}

static Status find_underlay(Underlay *underlay)
{
    const int lod = underlay->node.lod;
    const VoxelBox box = box_grown_by_cells(node_box(underlay->node), lod, 0);
    const ChunkBox nodes = box_nodes(box, lod);
    FOR_EACH_CHUNK (node, nodes) {
        bool marked;
        TRY(edited_nodes_has(underlay->view, (NodePos){lod, node}, &marked));
        if (marked && lod >= COVER_STORED_FROM_LOD) {
            TRY(add_part(underlay, channel_of_blocks(lod), node));
            TRY(add_part(underlay, channel_of_shares(lod), node));
        } else if (marked) {
            const ChunkBox chunks = box_nodes(box_intersection(box, node_box((NodePos){lod, node})), 0);
            FOR_EACH_CHUNK (pos, chunks) TRY(add_part(underlay, CHANNEL_VOXELS, pos));
        }
    }
    return STATUS_OK;
}

static Status load_part(const Underlay *underlay, int i, const Chunk **chunk)
{
    return versions_load_stamped(underlay->view, underlay->parts[i].channel, underlay->parts[i].pos,
                                 underlay->parts[i].stamp, chunk);
}

Status nodes_load_generated(const World *world, VoxelBox changed, EditedChunk *chunk)
{
    enum { TOP_CELLS_FROM = CHUNK_SIDE - (1 << COVER_STORED_FROM_LOD) };
    const NodePos node = {0, voxel_chunk(changed.min)};
    NodePos above;
    if (!chunk->generated) TRY(land_node(world_land(world), node, &chunk->generated));
    if (chunk->above || (changed.max.y & (CHUNK_SIDE - 1)) < TOP_CELLS_FROM) return STATUS_OK;
    if (node_neighbour(node, 0, 1, 0, &above)) return land_node(world_land(world), above, &chunk->above);
    chunk->above = land_air(world_land(world));
    return STATUS_OK;
}

void nodes_release_generated(const EditedChunk *chunk)
{
    chunk_release(chunk->generated);
    chunk_release(chunk->above);
}

static Status measure_part(const Underlay *underlay, int i, FarView *far_view)
{
    EditedChunk chunk = {.blocks = underlay->view->blocks};
    Status status = load_part(underlay, i, &chunk.edited);
    if (status == STATUS_OK)
        status = nodes_load_generated(underlay->view->world, chunk_box(underlay->parts[i].pos), &chunk);
    if (status == STATUS_OK) far_view_measure(far_view, underlay->parts[i].pos, &chunk);
    chunk_release(chunk.edited);
    nodes_release_generated(&chunk);
    return status;
}

static Status take_parts(const Underlay *underlay, int i, FarView *far_view)
{
    const Chunk *blocks = NULL, *shares = NULL;
    Status status = load_part(underlay, i, &blocks);
    if (status == STATUS_OK) status = load_part(underlay, i + 1, &shares);
    if (status == STATUS_OK) far_view_take(far_view, underlay->parts[i].pos.y - underlay->node.pos.y, blocks, shares);
    chunk_release(blocks);
    chunk_release(shares);
    return status;
}

static Status make_coarse(void *context, const void **object)
{
    const Underlay *underlay = context;
    const bool is_stored = underlay->node.lod >= COVER_STORED_FROM_LOD;
    FarView *far_view = far_view_create(underlay->node);
    const Chunk *generated[3] = {0};
    Status status = STATUS_OK;
    for (int i = 0; i < underlay->count && status == STATUS_OK; i += 1 + is_stored)
        status = is_stored ? take_parts(underlay, i, far_view) : measure_part(underlay, i, far_view);
    for (int step = -1; step <= 1 && status == STATUS_OK; step++) {
        NodePos node;
        if (far_view_needs(far_view, step) && node_neighbour(underlay->node, 0, step, 0, &node))
            status = land_node(world_land(underlay->view->world), node, &generated[step + 1]);
    }
    if (status == STATUS_OK) *object = far_view_show(far_view, generated, underlay->view->blocks);
    for (size_t i = 0; i < COUNT_OF(generated); i++) chunk_release(generated[i]);
    free(far_view);
    return status;
}

Status nodes_read(const View *view, NodePos node, const Chunk **chunk)
{
    *chunk = NULL;
    if (node.lod == 0) return versions_load(view, CHANNEL_VOXELS, node.pos, view->revision, chunk);

    TRY(checkpoint());
    Underlay underlay = {.view = view, .node = node};
    TRY(find_underlay(&underlay));
    if (underlay.newest.revision == 0) return land_node(world_land(view->world), node, chunk);

    const CacheKey key = cache_key(CACHED_COARSE, underlay.newest.owner, underlay.newest.revision, node.lod, node.pos);
    const void *object = NULL;
    Status status = cache_get_or_make(world_cache(view->world), &key, make_coarse, &underlay, &object);
    *chunk = object;
    return status;
}

Status nodes_read_voxel(const View *view, VoxelPos pos, BlockId *block)
{
    const Chunk *chunk;
    TRY(nodes_read(view, (NodePos){0, voxel_chunk(pos)}, &chunk));
    *block = chunk_get(chunk, voxel_cell_index(pos));
    chunk_release(chunk);
    return STATUS_OK;
}

Status nodes_read_volume(const View *view, VoxelBox cells, int lod, Volume *volume)
{
    *volume = volume_for_box(cells);
    const ChunkBox nodes = box_nodes(box_intersection(cells, box_in_cells(world_bounds(view->world), lod)), 0);
    FOR_EACH_CHUNK (pos, nodes) {
        const Chunk *chunk;
        TRY(nodes_read(view, (NodePos){lod, pos}, &chunk));
        if (!chunk_is_all(chunk, BLOCK_AIR)) volume_take_chunk(volume, cells, pos, chunk);
        chunk_release(chunk);
    }
    return STATUS_OK;
}

static Status raise_to_version(const View *view, Channel channel, ChunkPos pos, int64_t *revision)
{
    Stamp stamp;
    TRY(versions_stamp(view, channel, pos, view->revision, &stamp));
    *revision = GREATER(*revision, stamp.revision);
    return STATUS_OK;
}

/* Goes down from the nodes of one level, through those that have edits, to what the level `lod` shows of a box. */
static Status raise_to_changes(const View *view, VoxelBox box, int level, int lod, int64_t *revision)
{
    const ChunkBox nodes = box_nodes(box, level);
    FOR_EACH_CHUNK (pos, nodes) {
        bool marked = true;
        if (level > 0) TRY(edited_nodes_has(view, (NodePos){level, pos}, &marked));
        if (!marked) continue;
        if (level == 0) {
            TRY(raise_to_version(view, CHANNEL_VOXELS, pos, revision));
        } else if (level == lod && lod >= COVER_STORED_FROM_LOD) {
            TRY(raise_to_version(view, channel_of_blocks(lod), pos, revision));
            TRY(raise_to_version(view, channel_of_shares(lod), pos, revision));
        } else {
            TRY(raise_to_changes(view, box_intersection(box, node_box((NodePos){level, pos})), level > lod ? lod : 0,
                                 lod, revision));
        }
    }
    return STATUS_OK;
}

Status nodes_last_change(const View *view, NodePos node, bool for_mesh, int64_t *revision)
{
    enum { LEVELS_ABOVE = 2 }; /* there, a few look-ups settle it for most */
    bool marked;
    *revision = 0;
    TRY(edited_nodes_has(view, node, &marked));
    if (!marked && node.lod == 0) return STATUS_OK;
    for (int i = 0; i < 8 && marked && for_mesh && node.lod > 0; i++) {
        int64_t since;
        TRY(edited_nodes_since(view, node_child(node, i), &since));
        *revision = GREATER(*revision, since);
    }
    const VoxelBox box = box_grown_by_cells(node_box(node), node.lod, for_mesh);
    return raise_to_changes(view, box, marked ? node.lod : LESSER(node.lod + LEVELS_ABOVE, LOD_MAX), node.lod,
                            revision);
}
