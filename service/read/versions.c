#include "service/read/versions.h"

#include "service/runtime/clock.h"
#include "service/runtime/metrics.h"
#include "service/values/cache_keys.h"
#include "service/voxel/codec/chunk_blob.h"

#include <inttypes.h>

/* A noisy chunk takes 20 KB whole. Storing it after this many diffs keeps its share of each commit under 100 bytes. */
enum { DEPTH_MAX = 255, CHAIN_BYTES_MAX = 8192 };

typedef enum { RECORD_DIFF, RECORD_FIRST_DIFF, RECORD_WHOLE } RecordKind;

typedef struct {
    RecordKind kind;
    uint32_t depth, chain_bytes;
    uint64_t generated_hash;
    Bytes payload;
} Record;

Key versions_prefix(const World *world, Channel channel, ChunkPos pos)
{
    return KEY(world_key(world), channel, pos.x, pos.z, pos.y);
}

bool versions_stands_alone(Bytes value)
{
    return value.size && value.data[0] != RECORD_DIFF;
}

static Status parse_record(Bytes value, Record *record)
{
    Reader reader = reader_over(value);
    *record = (Record){.kind = (RecordKind)reader_u8(&reader)};
    if (record->kind == RECORD_FIRST_DIFF) record->generated_hash = reader_u64(&reader);
    if (record->kind == RECORD_DIFF) {
        record->depth = reader_u8(&reader);
        record->chain_bytes = (uint32_t)reader_varint(&reader);
    }
    record->payload = reader_rest(&reader);
    if (record->kind == RECORD_FIRST_DIFF) {
        record->depth = 1;
        record->chain_bytes = (uint32_t)record->payload.size;
    }
    return reader.failed || record->kind > RECORD_WHOLE ? FAIL(STATUS_DAMAGED, "a stored version is malformed")
                                                        : STATUS_OK;
}

static Status read_record(const Cursor *cursor, Record *record)
{
    Bytes value;
    TRY(cursor_value(cursor, &value));
    return parse_record(value, record);
}

static Status about_chunk(Status status, const View *view, Channel channel, ChunkPos pos)
{
    if (status != STATUS_DAMAGED) return status;
    return FAIL(status, "chunk (%d, %d, %d) at level %d of the world \"%s\" cannot be read: %s", pos.x, pos.y, pos.z,
                channel_lod(channel), world_info(view->world)->name, status_detail());
}

/* Visits a chunk's records from a revision backwards, through the world's ancestors, until `visit` sets `done`. */
typedef Status RecordVisitor(void *context, Stamp stamp, const Record *record, bool *done);

static Status walk_back(const View *view, Channel channel, ChunkPos pos, int64_t revision, RecordVisitor *visit,
                        void *context)
{
    Status status = STATUS_OK;
    for (bool done = false; revision > 0 && !done && status == STATUS_OK;) {
        const World *owner = world_owner(view->world, revision);
        const Key prefix = versions_prefix(owner, channel, pos), key = key_with(&prefix, revision);
        Cursor cursor = cursor_open(view->txn, TABLE_VERSIONS, &prefix);
        for (bool more = cursor_seek_back(&cursor, &key); more;) {
            Record record;
            status = read_record(&cursor, &record);
            if (status == STATUS_OK)
                status = visit(context,
                               (Stamp){world_key(owner), cursor_key_part(&cursor), record.depth, record.chain_bytes},
                               &record, &done);
            more = status == STATUS_OK && !done && cursor_previous(&cursor);
        }
        status = cursor_close(&cursor, status);
        revision = world_base_revision(owner);
    }
    return status;
}

static Status take_stamp(void *context, Stamp stamp, const Record *record, bool *done)
{
    (void)record;
    *(Stamp *)context = stamp;
    *done = true;
    return STATUS_OK;
}

Status versions_stamp(const View *view, Channel channel, ChunkPos pos, int64_t revision, Stamp *stamp)
{
    *stamp = (Stamp){0};
    return about_chunk(walk_back(view, channel, pos, revision, take_stamp, stamp), view, channel, pos);
}

/* Blocks start from the generator, and all else from nothing. */
static Status load_unedited(const View *view, Channel channel, ChunkPos pos, const Chunk **chunk)
{
    const World *world = view->world;
    if (channel == CHANNEL_VOXELS) return land_node(world_land(world), (NodePos){0, pos}, chunk);
    *chunk = land_air(world_land(world));
    return STATUS_OK;
}

typedef struct {
    const View *view;
    Channel channel;
    ChunkPos pos;
    Stamp stamp;
    Bytes diffs[DEPTH_MAX]; /* newest first */
    uint32_t count;
    Record root;
    bool rooted;
} Chain;

static Status add_link(void *context, Stamp stamp, const Record *record, bool *done)
{
    Chain *chain = context;
    if (stamp.depth != chain->stamp.depth - chain->count || (record->kind == RECORD_DIFF && stamp.depth == 0))
        return FAIL(STATUS_DAMAGED, "the version after revision %" PRId64 " is missing", stamp.revision);
    if (record->kind != RECORD_WHOLE) chain->diffs[chain->count++] = record->payload;
    chain->root = *record;
    *done = chain->rooted = record->kind != RECORD_DIFF;
    return STATUS_OK;
}

static Status load_root(const Chain *chain, const Chunk **root)
{
    if (!chain->rooted) return FAIL(STATUS_DAMAGED, "its first version is missing");
    if (chain->root.kind == RECORD_WHOLE) {
        Chunk *whole = NULL;
        Status status = chunk_decode(chain->root.payload, &whole);
        *root = whole;
        return status;
    }
    TRY(load_unedited(chain->view, chain->channel, chain->pos, root));
    if (chunk_hash(*root) == chain->root.generated_hash) return STATUS_OK;
    return FAIL(STATUS_DAMAGED, "the generator no longer makes the land that its edits were made on");
}

static Status make_version(void *context, const void **object)
{
    Chain *chain = context;
    chain->count = 0;
    chain->rooted = false;
    TRY(walk_back(chain->view, chain->channel, chain->pos, chain->stamp.revision, add_link, chain));
    const Chunk *root = NULL;
    Status status = load_root(chain, &root);
    const int64_t started_us = clock_elapsed_us();
    Chunk *chunk = status == STATUS_OK ? chunk_copy(root) : NULL;
    chunk_release(root);
    while (chain->count && status == STATUS_OK) status = diff_apply_encoded(chain->diffs[--chain->count], &chunk);
    if (status == STATUS_OK)
        *object = chunk_seal(chunk);
    else
        chunk_release(chunk);
    metrics_stage(STAGE_LOAD, started_us);
    return status;
}

static CacheKey key_for(Channel channel, ChunkPos pos, Stamp stamp)
{
    return cache_key(CACHED_VERSION, stamp.owner, stamp.revision, channel, pos);
}

Status versions_load_stamped(const View *view, Channel channel, ChunkPos pos, Stamp stamp, const Chunk **chunk)
{
    TRY(checkpoint());
    if (stamp.revision == 0) return load_unedited(view, channel, pos, chunk);
    Chain chain;
    chain.view = view;
    chain.channel = channel;
    chain.pos = pos;
    chain.stamp = stamp;
    const CacheKey key = key_for(channel, pos, stamp);
    const void *object = NULL;
    Status status = cache_get_or_make(world_cache(view->world), &key, make_version, &chain, &object);
    *chunk = object;
    return about_chunk(status, view, channel, pos);
}

Status versions_load(const View *view, Channel channel, ChunkPos pos, int64_t revision, const Chunk **chunk)
{
    Stamp stamp;
    TRY(versions_stamp(view, channel, pos, revision, &stamp));
    return versions_load_stamped(view, channel, pos, stamp, chunk);
}

static Status next_in(const View *view, const World *world, Channel channel, ChunkPos pos, int64_t after, int64_t until,
                      int64_t *revision)
{
    if (world_base(world) && after < world_base_revision(world))
        TRY(next_in(view, world_base(world), channel, pos, after, LESSER(until, world_base_revision(world)), revision));
    if (*revision) return STATUS_OK;
    const Key prefix = versions_prefix(world, channel, pos), key = key_with(&prefix, after + 1);
    Cursor cursor = cursor_open(view->txn, TABLE_VERSIONS, &prefix);
    if (cursor_seek(&cursor, &key) && cursor_key_part(&cursor) <= until) *revision = cursor_key_part(&cursor);
    return cursor_close(&cursor, STATUS_OK);
}

Status versions_next(const View *view, Channel channel, ChunkPos pos, int64_t after, int64_t *revision)
{
    *revision = 0;
    TRY(checkpoint());
    return next_in(view, view->world, channel, pos, after, view->revision, revision);
}

static Status read_diff(const View *view, Channel channel, ChunkPos pos, int64_t revision, Diff *diff, bool *whole)
{
    const Key prefix = versions_prefix(world_owner(view->world, revision), channel, pos),
              key = key_with(&prefix, revision);
    Bytes value;
    Record record;
    TRY(txn_get(view->txn, TABLE_VERSIONS, &key, &value));
    if (!value.data) return FAIL(STATUS_DAMAGED, "its version of revision %" PRId64 " is missing", revision);
    TRY(parse_record(value, &record));
    *whole = record.kind == RECORD_WHOLE;
    return *whole ? STATUS_OK : diff_decode(record.payload, diff);
}

Status versions_diff(const View *view, Channel channel, ChunkPos pos, int64_t revision, Diff *diff)
{
    bool whole = false;
    *diff = (Diff){0};
    TRY(checkpoint());
    TRY(about_chunk(read_diff(view, channel, pos, revision, diff, &whole), view, channel, pos));
    if (!whole) return STATUS_OK;

    const Chunk *before = NULL, *after = NULL;
    Status status = versions_load(view, channel, pos, revision - 1, &before);
    if (status == STATUS_OK) status = versions_load(view, channel, pos, revision, &after);
    if (status == STATUS_OK) *diff = diff_between(before, after, 0, CHUNK_CELLS - 1);
    chunk_release(before);
    chunk_release(after);
    return status;
}

void versions_put(Writes *writes, const World *world, Channel channel, int64_t revision, const DraftChange *change,
                  Stamp *stamp)
{
    Buffer *value = &writes->scratch;
    const bool is_uniform = change->after->layout == CHUNK_UNIFORM;
    /* A run takes at least three bytes. */
    const bool takes_blob = !change_has_runs(change) ||
                            (change->blob.size && change->blob.size <= 3 * (size_t)change->diff.count && !is_uniform);
    const size_t diff_size = takes_blob ? 0 : diff_encoded_size(change->diff);
    const bool first = stamp->revision == 0;
    *stamp = (Stamp){world_key(world), revision, stamp->depth + 1, stamp->chain_bytes + (uint32_t)diff_size};

    value->size = 0;
    if (takes_blob) {
        stamp->depth = stamp->chain_bytes = 0;
        buffer_put_u8(value, RECORD_WHOLE);
        buffer_put(value, change->blob.data, change->blob.size);
    } else if (stamp->depth > DEPTH_MAX || stamp->chain_bytes > CHAIN_BYTES_MAX || is_uniform) {
        const Chunk *whole =
            change->after->sealed ? chunk_retain(change->after) : chunk_seal(chunk_copy(change->after));
        stamp->depth = stamp->chain_bytes = 0;
        buffer_put_u8(value, RECORD_WHOLE);
        chunk_encode(whole, value);
        chunk_release(whole);
    } else if (first) {
        buffer_put_u8(value, RECORD_FIRST_DIFF);
        buffer_put_u64(value, chunk_hash(change->before));
    } else {
        buffer_put_u8(value, RECORD_DIFF);
        buffer_put_u8(value, (uint8_t)stamp->depth);
        buffer_put_varint(value, stamp->chain_bytes);
    }
    if (stamp->depth) diff_encode(change->diff, value);

    const Key key = KEY(world_key(world), channel, change->pos.x, change->pos.z, change->pos.y, revision);
    writes_put(writes, TABLE_VERSIONS, &key, buffer_bytes(value));
}

/* Were the old version left to age out, a stream of edits to one chunk would push everything else out first. */
void versions_cache(const World *world, Channel channel, ChunkPos pos, Stamp before, Stamp now, const Chunk *chunk)
{
    const CacheKey old_key = key_for(channel, pos, before), new_key = key_for(channel, pos, now);
    if (before.owner == world_key(world)) cache_remove(world_cache(world), &old_key);
    if (chunk) cache_put(world_cache(world), &new_key, chunk);
}

static ChunkPos read_position(Reader *key)
{
    ChunkPos pos;
    pos.x = (int32_t)key_read(key);
    pos.z = (int32_t)key_read(key);
    pos.y = (int32_t)key_read(key);
    return pos;
}

/* Each seek passes a chunk outside the box, and all others of its row or slab that are. */
static Status find_own_chunk(const View *view, const World *owner, Channel channel, ChunkBox box, ChunkPos *pos,
                             bool *found)
{
    const Key prefix = KEY(world_key(owner), channel);
    for (int64_t x = pos->x, z = pos->z, y = pos->y;;) {
        TRY(checkpoint());
        const Key from = KEY(world_key(owner), channel, x, z, y);
        Cursor cursor = cursor_open(view->txn, TABLE_VERSIONS, &prefix);
        *found = cursor_seek(&cursor, &from);
        Reader rest = *found ? cursor_key_rest(&cursor) : (Reader){0};
        *pos = read_position(&rest);
        TRY(cursor_close(&cursor, STATUS_OK));
        *found &= pos->x <= box.max.x;
        const bool is_in_row = pos->z >= box.min.z && pos->z <= box.max.z;
        if (!*found || (is_in_row && pos->y >= box.min.y && pos->y <= box.max.y)) return STATUS_OK;
        x = (int64_t)pos->x + (pos->z > box.max.z);
        z = is_in_row ? (int64_t)pos->z + (pos->y > box.max.y) : box.min.z;
        y = box.min.y;
    }
}

Status versions_find_chunk(const View *view, Channel channel, ChunkBox box, ChunkPos *pos, bool *found)
{
    const ChunkPos from = *pos;
    *found = false;
    for (const World *owner = view->world; owner; owner = world_base(owner)) {
        ChunkPos own = from;
        bool has_own;
        TRY(find_own_chunk(view, owner, channel, box, &own, &has_own));
        const bool is_first = own.x != pos->x ? own.x < pos->x : own.z != pos->z ? own.z < pos->z : own.y < pos->y;
        if (has_own && (!*found || is_first)) *pos = own;
        *found |= has_own;
    }
    return STATUS_OK;
}

Status versions_each(Txn *txn, const World *owner, Channel channel, bool firsts_only, VersionVisitor *visit,
                     void *context)
{
    const Key prefix = KEY(world_key(owner), channel);
    for (Key from = prefix;;) {
        Cursor cursor = cursor_open(txn, TABLE_VERSIONS, &prefix);
        if (!cursor_seek(&cursor, &from)) return cursor_close(&cursor, STATUS_OK);
        Reader rest = cursor_key_rest(&cursor);
        const ChunkPos pos = read_position(&rest);
        const int64_t revision = key_read(&rest);
        const Key chain = versions_prefix(owner, channel, pos);
        from = key_with(&chain, firsts_only || revision == INT64_MAX ? INT64_MAX : revision + 1);
        const bool moves_on = bytes_compare(key_bytes(&from), cursor.key) > 0;
        TRY(cursor_close(&cursor, moves_on ? STATUS_OK : FAIL(STATUS_DAMAGED, "a stored version's key is malformed")));
        TRY(visit(context, pos, revision));
    }
}
