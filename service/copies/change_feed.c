#include "service/copies/change_feed.h"

#include "service/database/block_records.h"
#include "service/database/records.h"
#include "service/read/history.h"

/* An onlooker hears of all of a fork's types, however they are stored. The first change is the world's. */
static void add_inherited(Change **changes, size_t *count)
{
    const Change world = **changes;
    WorldInfo info;
    if (records_read_world(world.value, &info, &(Standing){0}) != STATUS_OK) return;
    for (uint32_t id = info.builtin_count; id < info.inherited_blocks; id++)
        *ARRAY_PUSH(*changes, *count) =
            (Change){CHANGE_BLOCK, .world_key = world.world_key, .inherited_id = (BlockId)id};
}

size_t changes_in_entry(const JournalEntry *entry, Change **changes)
{
    static const Table tables[CHANGE_KIND_COUNT] = {TABLE_WORLDS, TABLE_BLOCKS, TABLE_TEXTURES, TABLE_LOG};
    size_t count = 0;
    *changes = NULL;
    for (ChangeKind kind = entry->event == WORLD_UNCHANGED ? CHANGE_BLOCK : CHANGE_WORLD; kind < CHANGE_KIND_COUNT;
         kind++) {
        Reader reader = reader_over(entry->writes);
        for (Write write; writes_next(&reader, &write);) {
            if (write.table != tables[kind] || write.deletes) continue;
            Reader key = reader_over(write.key);
            const int64_t world_key = key_read(&key);
            *ARRAY_PUSH(*changes, count) = (Change){kind, reader_rest(&key), write.value, world_key, 0};
        }
        if (kind == CHANGE_BLOCK && entry->event == WORLD_CREATED && count) add_inherited(changes, &count);
    }
    return count;
}

static int64_t number_of(const Change *change)
{
    Reader key = reader_over(change->key);
    return key_read(&key);
}

Status change_read_world(const Change *change, WorldInfo *info, Retention *retention, int64_t *oldest)
{
    Standing standing;
    TRY(records_read_world(change->value, info, &standing));
    *retention = standing.retention;
    *oldest = standing.oldest;
    return STATUS_OK;
}

static Status keep_block(Txn *txn, int64_t world_key, BlockId id, BlockType *type, Buffer *kept)
{
    TRY(records_find_block(txn, world_key, id, type));
    if (type->meta) buffer_put(kept, type->meta, strlen(type->meta) + 1);
    type->meta = (const char *)kept->data;
    return STATUS_OK;
}

Status change_read_block(Registry *registry, const Change *change, BlockId *id, BlockType *type, Buffer *kept)
{
    *id = change->inherited_id ? change->inherited_id : (BlockId)number_of(change);
    if (!change->inherited_id) return records_read_block(change->value, type);
    return WITH_READ(registry_home(registry)->database->store, txn,
                     keep_block(txn, change->world_key, *id, type, kept));
}

void change_read_texture(const Change *change, char name[TEXTURE_NAME_MAX + 1])
{
    const size_t length = LESSER(change->key.size, (size_t)TEXTURE_NAME_MAX);
    memcpy(name, change->key.data, length);
    name[length] = '\0';
}

/* The commit is durable, but the world may not have announced it yet, so view_open() will not do. As there, the
 * transaction begins before the check against pruning. */
static bool load_changes(World *world, Commit *commit)
{
    View view = {.world = world, .revision = commit->revision};
    const bool loaded = txn_begin_read(world_store(world), &view.txn) == STATUS_OK && !world_is_deleted(world) &&
                        commit->revision > world_oldest_revision(world) &&
                        history_load_changes(&view, commit, box_everywhere, NULL) == STATUS_OK;
    view_close(&view);
    return loaded;
}

Status change_read_commit(Registry *registry, const JournalEntry *entry, const Change *change, Commit **commit)
{
    World *world;
    TRY(commit_decode(change->value, number_of(change), commit));
    const bool loaded = registry_find(registry, entry->world_id, &world) == STATUS_OK && load_changes(world, *commit);
    (*commit)->truncated |= !loaded && !outcome_is_empty(&(*commit)->outcome);
    world_release(world);
    return STATUS_OK;
}
