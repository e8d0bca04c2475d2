#include "service/copies/covers.h"

#include "service/database/records.h"
#include "service/read/edited_nodes.h"
#include "service/read/nodes.h"
#include "service/read/versions.h"

enum { REVISIONS_A_TRANSACTION = 4096 };

static Status add_position(void *positions, ChunkPos pos, int64_t revision)
{
    (void)revision;
    pos_map_add(positions, pos);
    return STATUS_OK;
}

static Status list_channel(const View *view, Channel channel, PosMap *positions)
{
    for (const World *owner = view->world; owner; owner = world_base(owner))
        TRY(versions_each(view->txn, owner, channel, true, add_position, positions));
    pos_map_sort(positions);
    return STATUS_OK;
}

Status covers_list_chunks(const View *view, PosMap *chunks)
{
    return list_channel(view, CHANNEL_VOXELS, chunks);
}

/* One channel of covers, as drafted over those of a revision. */
typedef struct {
    const View *view;
    Channel channel;
    int64_t over;
    Writes *writes;
} Source;

static Status load_cover(void *context, ChunkPos pos, const Chunk **chunk)
{
    const Source *source = context;
    return versions_load(source->view, source->channel, pos, source->over, chunk);
}

static Status measure(const View *view, ChunkPos pos, Pyramid *pyramid)
{
    EditedChunk chunk = {.blocks = view->blocks};
    Status status = versions_load(view, CHANNEL_VOXELS, pos, view->revision, &chunk.edited);
    if (status == STATUS_OK) status = nodes_load_generated(view->world, chunk_box(pos), &chunk);
    if (status == STATUS_OK) status = pyramid_add_chunk(pyramid, chunk_box(pos), &chunk);
    chunk_release(chunk.edited);
    nodes_release_generated(&chunk);
    return status;
}

/* Measures the chunks at the view's revision, and visits each node of covers that differs from what `over` has. */
static Status draft_covers(const View *view, const PosMap *chunks, int64_t over, Writes *writes,
                           Status (*finish)(Draft *draft, Source *source))
{
    Draft drafts[CHANNEL_COUNT];
    Source sources[CHANNEL_COUNT];
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        sources[channel] = (Source){view, channel, over, writes};
        drafts[channel] = (Draft){.load = load_cover, .context = &sources[channel]};
    }
    Pyramid pyramid = {.drafts = drafts};
    Status status = STATUS_OK;
    for (uint32_t i = 0; i < chunks->count && status == STATUS_OK; i++)
        status = measure(view, chunks->positions[i], &pyramid);
    if (status == STATUS_OK) status = pyramid_raise(&pyramid);
    for (Channel channel = CHANNEL_FIRST_COVER; channel < CHANNEL_DATA; channel++) {
        if (status == STATUS_OK) status = finish(&drafts[channel], &sources[channel]);
        draft_free(&drafts[channel]);
    }
    pyramid_free(&pyramid);
    return status;
}

static Status compare_node(Draft *draft, const Source *source, ChunkPos pos)
{
    const Chunk *stored, *measured;
    TRY(draft_read(draft, pos, &measured));
    TRY(versions_load(source->view, source->channel, pos, source->view->revision, &stored));
    bool same = true;
    for (int index = 0; index < CHUNK_CELLS && same; index++)
        same = chunk_get(stored, index) == chunk_get(measured, index);
    chunk_release(stored);
    if (same) return STATUS_OK;
    return FAIL(STATUS_DAMAGED,
                "the covers of node (%d, %d, %d) at level %d of the world \"%s\" do not match its voxels; voxeld "
                "rebuild mends that",
                pos.x, pos.y, pos.z, channel_lod(source->channel), world_info(source->view->world)->name);
}

static Status compare_channel(Draft *draft, Source *source)
{
    PosMap nodes = {0};
    for (uint32_t i = 0; i < draft->positions.count; i++) pos_map_add(&nodes, draft->positions.positions[i]);
    Status status = list_channel(source->view, source->channel, &nodes);
    for (uint32_t i = 0; i < nodes.count && status == STATUS_OK; i++)
        status = compare_node(draft, source, nodes.positions[i]);
    pos_map_free(&nodes);
    return status;
}

static Status check_marks(const View *view, ChunkPos pos)
{
    Stamp stamp;
    TRY(versions_stamp(view, CHANNEL_VOXELS, pos, view->revision, &stamp));
    for (int lod = 0; stamp.revision && lod < LOD_COUNT; lod++) {
        bool marked;
        TRY(edited_nodes_has(view, (NodePos){lod, box_nodes(chunk_box(pos), lod).min}, &marked));
        if (!marked)
            return FAIL(STATUS_DAMAGED, "chunk (%d, %d, %d) of the world \"%s\" is not marked as edited at level %d",
                        pos.x, pos.y, pos.z, world_info(view->world)->name, lod);
    }
    return STATUS_OK;
}

Status covers_check(const View *view, const PosMap *chunks)
{
    for (uint32_t i = 0; i < chunks->count; i++) TRY(check_marks(view, chunks->positions[i]));
    bool are_current;
    TRY(records_covers_are_current(view->txn, &are_current));
    return are_current ? draft_covers(view, chunks, 0, NULL, compare_channel) : STATUS_OK;
}

static Status put_node(void *context, const DraftChange *change)
{
    const Source *source = context;
    Stamp stamp;
    TRY(versions_stamp(source->view, source->channel, change->pos, source->over, &stamp));
    versions_put(source->writes, source->view->world, source->channel, source->view->revision, change, &stamp);
    return STATUS_OK;
}

static Status put_channel(Draft *draft, Source *source)
{
    return draft_finish(draft, put_node, source);
}

static Status mark_chunk(const View *view, ChunkPos pos, PosMap known[LOD_COUNT], Writes *writes)
{
    Diff diff;
    TRY(versions_diff(view, CHANNEL_VOXELS, pos, view->revision, &diff));
    const Reach reach = diff_reach(diff, pos);
    free(diff.runs);
    PosMap stale = {0};
    pos_map_add(&stale, pos);
    reach_add_stale(&reach, 0, &stale);
    Status status = STATUS_OK;
    for (uint32_t i = 0; i < stale.count && status == STATUS_OK; i++)
        status = edited_nodes_mark(view, stale.positions[i], view->revision, known, writes);
    pos_map_free(&stale);
    return status;
}

static Status rebuild_revision(const View *view, const PosMap *chunks)
{
    Writes writes = {0};
    PosMap known[LOD_COUNT] = {{0}};
    Status status = draft_covers(view, chunks, view->revision - 1, &writes, put_channel);
    for (uint32_t i = 0; i < chunks->count && status == STATUS_OK; i++)
        status = mark_chunk(view, chunks->positions[i], known, &writes);
    if (status == STATUS_OK) status = writes_apply(&writes, view->txn);
    for (int lod = 0; lod < LOD_COUNT; lod++) pos_map_free(&known[lod]);
    writes_free(&writes);
    return status;
}

typedef struct {
    int64_t revision;
    ChunkPos pos;
} Version;

typedef struct {
    Version *items;
    size_t count, done;
} VersionList;

static Status add_version(void *context, ChunkPos pos, int64_t revision)
{
    VersionList *list = context;
    *ARRAY_PUSH(list->items, list->count) = (Version){revision, pos};
    return STATUS_OK;
}

static int compare_versions(const void *a, const void *b)
{
    const Version *left = a, *right = b;
    return left->revision != right->revision ? (left->revision > right->revision) - (left->revision < right->revision)
                                             : chunk_pos_compare(left->pos, right->pos);
}

static Status rebuild_some(World *world, const BlockTable *blocks, VersionList *list)
{
    View view = {.world = world, .blocks = blocks};
    TRY(txn_begin_write(world_store(world), &view.txn));
    Status status = STATUS_OK;
    for (int count = 0; count < REVISIONS_A_TRANSACTION && list->done < list->count && status == STATUS_OK; count++) {
        PosMap chunks = {0};
        view.revision = list->items[list->done].revision;
        while (list->done < list->count && list->items[list->done].revision == view.revision)
            pos_map_add(&chunks, list->items[list->done++].pos);
        status = rebuild_revision(&view, &chunks);
        pos_map_free(&chunks);
    }
    return txn_commit(view.txn, status);
}

/* A deleted world's are those of the fork that shows the most of it. NULL if none does. */
static const BlockTable *blocks_of(World *world)
{
    if (!world_is_deleted(world)) return world_blocks(world);
    const BlockTable *blocks = NULL;
    int64_t shown = -1;
    for (World *fork = world_first_fork(world); fork; fork = world_next_fork(fork)) {
        const BlockTable *own = world_base_revision(fork) > shown ? blocks_of(fork) : NULL;
        if (!own) continue;
        block_table_release(blocks);
        blocks = own;
        shown = world_base_revision(fork);
    }
    return blocks;
}

static Status drop_channel(Txn *txn, int64_t world_key, Channel channel)
{
    const Key prefix = KEY(world_key, channel);
    Writes writes = {0};
    Cursor cursor = cursor_open(txn, TABLE_VERSIONS, &prefix);
    for (bool more = cursor_first(&cursor); more; more = cursor_next(&cursor))
        writes_delete(&writes, TABLE_VERSIONS, cursor.key);
    Status status = cursor_close(&cursor, STATUS_OK);
    if (status == STATUS_OK) status = writes_apply(&writes, txn);
    writes_free(&writes);
    return status;
}

Status covers_drop_all(Txn *txn, int64_t next_world_key)
{
    TRY(txn_clear(txn, TABLE_EDITED_NODES));
    for (int64_t key = FIRST_WORLD_KEY; key < next_world_key; key++)
        for (Channel channel = CHANNEL_FIRST_COVER; channel < CHANNEL_DATA; channel++)
            TRY(drop_channel(txn, key, channel));
    Writes writes = {0};
    records_put_covers_current(&writes);
    writes_need_format(&writes, FORMAT_FAR_VIEW);
    const Status status = writes_apply(&writes, txn);
    writes_free(&writes);
    return status;
}

/* It goes by the versions and not by the log, as pruning leaves versions whose commits are gone. */
Status covers_rebuild(World *world)
{
    VersionList list = {0};
    Status status =
        WITH_READ(world_store(world), txn, versions_each(txn, world, CHANNEL_VOXELS, false, add_version, &list));
    if (list.count) qsort(list.items, list.count, sizeof *list.items, compare_versions);
    const BlockTable *blocks = blocks_of(world);
    while (blocks && list.done < list.count && status == STATUS_OK) status = rebuild_some(world, blocks, &list);
    block_table_release(blocks);
    free(list.items);
    return status;
}
