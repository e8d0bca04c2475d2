#include "service/read/nodes.h"

#include "service/read/edited_nodes.h"
#include "service/read/versions.h"
#include "service/values/cache_keys.h"

enum { CHUNKS_MEASURED_MAX = 1 << 3 * (COVER_STORED_FROM_LOD - 1) };

/* What lies under a coarse node: its edited chunks, or at the levels that store covers, its two channels of them. */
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
    const NodePos node = underlay->node;
    bool marked;
    TRY(edited_nodes_has(underlay->view, node, &marked));
    if (!marked) return STATUS_OK;
    if (node.lod >= COVER_STORED_FROM_LOD) {
        TRY(add_part(underlay, channel_of_blocks(node.lod), node.pos));
        return add_part(underlay, channel_of_shares(node.lod), node.pos);
    }
    const ChunkBox chunks = box_nodes(node_box(node), 0);
    FOR_EACH_CHUNK (pos, chunks) TRY(add_part(underlay, CHANNEL_VOXELS, pos));
    return STATUS_OK;
}

static Status load_part(const Underlay *underlay, int i, const Chunk **chunk)
{
    return versions_load_stamped(underlay->view, underlay->parts[i].channel, underlay->parts[i].pos,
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
                        : land_node(world_land(world), (NodePos){0, underlay->parts[i].pos}, &second);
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
    TRY(land_node(world_land(world), underlay->node, &generated));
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
    if (!marked && (node.lod == 0 || !for_mesh)) return STATUS_OK;
    for (int i = 0; i < 8 && marked && for_mesh && node.lod > 0; i++) {
        int64_t since;
        TRY(edited_nodes_since(view, node_child(node, i), &since));
        *revision = GREATER(*revision, since);
    }
    const VoxelBox box = box_grown(node_box(node), for_mesh ? INT64_C(1) << node.lod : 0);
    return raise_to_changes(view, box, marked ? node.lod : LESSER(node.lod + LEVELS_ABOVE, LOD_MAX), node.lod,
                            revision);
}
