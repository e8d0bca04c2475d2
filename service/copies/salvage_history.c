#include "service/copies/salvage_history.h"

#include "service/copies/verify.h"
#include "service/database/records.h"
#include "service/database/textures.h"
#include "service/read/data.h"
#include "service/read/history.h"

#include <inttypes.h>

/* No log says what these should have held. */
static void tell_of_doubts(const Salvage *salvage, const World *world)
{
    static const char *const losses[TABLE_COUNT] = {[TABLE_TEXTURES] = "lost textures",
                                                    [TABLE_RECEIPTS] = "forgotten idempotency keys",
                                                    [TABLE_TAGS] = "lost tags",
                                                    [TABLE_ZONES] = "lost zones"};
    const char *name = world_info(world)->name;
    for (Table table = 0; table < TABLE_COUNT; table++)
        if (losses[table] && salvage_may_have_lost(salvage, table, world_key(world)))
            TELL(salvage, "The world \"%s\" may have %s.", name, losses[table]);
    for (const World *owner = world; owner && world_oldest_revision(world) > 0; owner = world_base(owner))
        if (salvage_may_have_lost(salvage, TABLE_VERSIONS, world_key(owner)) ||
            salvage_may_have_lost(salvage, TABLE_DATA, world_key(owner))) {
            TELL(salvage,
                 "The world \"%s\" may have lost edits from before revision %" PRId64
                 ", where its kept history begins.",
                 name, world_oldest_revision(world));
            break;
        }
}

static Status drop_lost_textures(Salvage *salvage)
{
    const Key prefix = KEY(world_key(salvage->world));
    Cursor cursor = cursor_open(salvage->view.txn, TABLE_TEXTURES, &prefix);
    for (bool more = cursor_first(&cursor); more; more = cursor_next(&cursor)) {
        char name[KEY_BYTES_MAX + 1] = "";
        memcpy(name, cursor.key.data + prefix.size, cursor.key.size - prefix.size);
        if (textures_get(salvage->view.txn, world_key(salvage->world), name, &(Bytes){0}) == STATUS_OK) continue;
        writes_delete(&salvage->writes, TABLE_TEXTURES, cursor.key);
        TELL(salvage, "The world \"%s\" lost its texture \"%s\".", world_info(salvage->world)->name, name);
    }
    TRY(cursor_close(&cursor, STATUS_OK));
    return salvage_flush(salvage);
}

/* A diff is no use without the versions before it. */
static Status drop_if_unreadable(void *context, ChunkPos pos, int64_t revision)
{
    Salvage *salvage = context;
    const Chunk *chunk = NULL;
    const Status status = versions_load(&salvage->view, salvage->channel, pos, revision, &chunk);
    chunk_release(chunk);
    if (status != STATUS_DAMAGED) return status;
    const Key chain = versions_prefix(salvage->world, salvage->channel, pos), key = key_with(&chain, revision);
    writes_delete(&salvage->writes, TABLE_VERSIONS, key_bytes(&key));
    return STATUS_OK;
}

static Status stand_in_within_chunk(void *context, ChunkPos pos, int64_t first_revision)
{
    (void)first_revision;
    Salvage *salvage = context;
    const int64_t oldest = LESSER(world_oldest_revision(salvage->world), salvage->cuts[world_key(salvage->world)]);
    const Chunk *marks = NULL;
    Stamp stamp;
    TRY(versions_stamp(&salvage->view, CHANNEL_DATA, pos, oldest, &stamp));
    Status status = versions_load_stamped(&salvage->view, CHANNEL_DATA, pos, stamp, &marks);
    for (int cell = 0; status == STATUS_OK && (cell = chunk_next_used(marks, cell)) < CHUNK_CELLS; cell++) {
        Bytes json;
        status = data_read(&salvage->view, cell_voxel(pos, cell), oldest, &json, &(int64_t){0});
        salvage->lost_values += json.size == 0;
        if (json.size == 0)
            data_put(&salvage->writes, world_owner(salvage->world, stamp.revision), cell_voxel(pos, cell),
                     stamp.revision, bytes_of_text("\"lost\""));
    }
    chunk_release(marks);
    return status == STATUS_OK ? salvage_flush(salvage) : status;
}

/* At the world's oldest revision, which may be an ancestor's. Where a later commit lost a value, it is cut back. */
static Status stand_in_for_lost_data(Salvage *salvage)
{
    salvage->lost_values = 0;
    for (const World *owner = salvage->world; owner; owner = world_base(owner))
        TRY(versions_each(salvage->view.txn, owner, CHANNEL_DATA, true, stand_in_within_chunk, salvage));
    if (salvage->lost_values)
        TELL(salvage, "The world \"%s\" lost the data of %d voxel%s; the text \"lost\" stands in.",
             world_info(salvage->world)->name, salvage->lost_values, salvage->lost_values == 1 ? "" : "s");
    return STATUS_OK;
}

static Status count_chunk(void *count, ChunkPos pos, int64_t revision)
{
    (void)pos;
    (void)revision;
    ++*(uint64_t *)count;
    return STATUS_OK;
}

static Status note_blocks(void *context, ChunkPos pos, int64_t revision)
{
    Salvage *salvage = context;
    const Chunk *chunk = NULL;
    const Status status = versions_load(&salvage->view, CHANNEL_VOXELS, pos, revision, &chunk);
    for (int i = 0; status == STATUS_OK && i < CHUNK_CELLS; i++)
        salvage->block_end = GREATER(salvage->block_end, chunk_get(chunk, i) + 1u);
    chunk_release(chunk);
    return status == STATUS_DAMAGED ? STATUS_OK : status;
}

/* Its own log does not tell of the types that were placed in pruned history, or in an ancestor. */
static Status stand_in_for_lost_blocks(Salvage *salvage)
{
    const World *world = salvage->world;
    for (const World *owner = world; owner && salvage_may_have_lost(salvage, TABLE_BLOCKS, world_key(world));
         owner = world_base(owner))
        TRY(versions_each(salvage->view.txn, owner, CHANNEL_VOXELS, false, note_blocks, salvage));
    return salvage_fill_block_gaps(salvage, world_info(world), salvage->block_end);
}

/* Puts back the ticks of what is left of the log, and notes the types that it uses. */
static Status index_log(Salvage *salvage, int64_t *time_ms)
{
    const Key prefix = KEY(world_key(salvage->world));
    salvage->block_end = 0;
    Cursor cursor = cursor_open(salvage->view.txn, TABLE_LOG, &prefix);
    for (bool more = cursor_first(&cursor); more; more = cursor_next(&cursor)) {
        Commit *commit;
        if (history_commit(&salvage->view, cursor_key_part(&cursor), &commit) != STATUS_OK) continue;
        const Key tick = KEY(world_key(salvage->world), commit->note.tick, commit->revision);
        const BlockCounts placed = commit->outcome.placed;
        if (commit->note.tick != TICK_NONE) writes_put(&salvage->writes, TABLE_TICKS, &tick, (Bytes){0});
        if (placed.count) salvage->block_end = GREATER(salvage->block_end, placed.items[placed.count - 1].block + 1u);
        *time_ms = GREATER(*time_ms, commit->time_ms);
        commit_release(commit);
    }
    TRY(cursor_close(&cursor, STATUS_OK));
    return salvage_flush(salvage);
}

static int64_t last_sound_revision(const Salvage *salvage)
{
    const World *world = salvage->world, *base = world_base(world);
    const int64_t base_cut = base ? salvage->cuts[world_key(base)] : INT64_MAX;
    const int64_t newest = base_cut < world_base_revision(world) ? base_cut
                           : world_is_deleted(world)             ? INT64_MAX
                                                                 : world_revision(world);
    if (world_is_deleted(world)) return newest;
    int64_t revision = world_oldest_revision(world);
    while (revision < newest && verify_commit(&salvage->view, revision + 1) == STATUS_OK) revision++;
    return LESSER(revision, newest);
}

Status salvage_cut_back(Salvage *salvage)
{
    World *world = salvage->world;
    WorldInfo info = *world_info(world);
    Standing standing = world_standing(world);
    Head head = world_head(world);
    salvage->view.world = world;
    salvage->view.revision = INT64_MAX;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        salvage->channel = channel_of_layer(layer);
        TRY(versions_each(salvage->view.txn, world, salvage->channel, false, drop_if_unreadable, salvage));
    }
    TRY(salvage_flush(salvage));

    const int64_t cut = salvage->cuts[info.key] = last_sound_revision(salvage);
    TRY(salvage_drop(salvage, TABLE_LOG, KEY(info.key), 0, cut));
    TRY(salvage_drop(salvage, TABLE_VERSIONS, KEY(info.key), 4, cut));
    TRY(salvage_drop(salvage, TABLE_DATA, KEY(info.key), 4, cut));
    TRY(index_log(salvage, &head.time_ms));
    info.parent_revision = LESSER(info.parent_revision, cut);
    standing.oldest = LESSER(standing.oldest, cut);
    records_put_world(&salvage->writes, &info, standing);
    if (standing.deleted) return salvage_flush(salvage);

    TRY(stand_in_for_lost_blocks(salvage));
    TRY(stand_in_for_lost_data(salvage));
    if (cut < head.revision) {
        TELL(salvage,
             "The world \"%s\" lost its revisions from %" PRId64 " to %" PRId64 ", and now ends at %" PRId64 ".",
             info.name, cut + 1, head.revision, cut);
        TRY(salvage_drop(salvage, TABLE_RECEIPTS, KEY(info.key), 0, INT64_MIN));
        /* Those numbers will be used again, for other commits. */
        TRY(salvage_drop(salvage, TABLE_TAGS, KEY(info.key), 0, INT64_MIN));
        TRY(txn_clear(salvage->view.txn, TABLE_MERGES));
    }
    head = (Head){cut, head.time_ms, 0};
    TRY(versions_each(salvage->view.txn, world, CHANNEL_VOXELS, true, count_chunk, &head.edited_chunks));
    records_put_head(&salvage->writes, info.key, head);
    tell_of_doubts(salvage, world);
    return drop_lost_textures(salvage);
}
