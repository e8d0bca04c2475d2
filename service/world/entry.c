#include "service/world/entry.h"

#include "service/base/hash.h"
#include "service/world/catalog.h"
#include "service/world/history.h"
#include "service/world/records.h"

void entry_encode(uint64_t previous_hash, const WorldInfo *world, WorldEvent event, Bytes writes, Buffer *bytes)
{
    buffer_put_u8(bytes, STORE_FORMAT);
    buffer_put_u64(bytes, previous_hash);
    buffer_put_u8(bytes, (uint8_t)event);
    buffer_put_string(bytes, world ? world->id : NULL);
    buffer_put_string(bytes, world ? world->name : NULL);
    buffer_put(bytes, writes.data, writes.size);
}

Status entry_parse(Bytes bytes, Entry *entry)
{
    Reader reader = reader_over(bytes);
    const unsigned format = reader_u8(&reader);
    if (format > STORE_FORMAT)
        return FAIL(STATUS_INVALID,
                    "the primary writes format %u, which is newer than this voxeld's %d; upgrade voxeld", format,
                    STORE_FORMAT);
    entry->previous_hash = reader_u64(&reader);
    entry->event = (WorldEvent)reader_u8(&reader);
    reader_string_into(&reader, entry->world_id, sizeof entry->world_id);
    reader_string_into(&reader, entry->world_name, sizeof entry->world_name);
    entry->writes = reader_rest(&reader);
    for (Write write; writes_next(&reader, &write);) continue;
    if (!reader.failed && entry->event < WORLD_EVENT_COUNT) return STATUS_OK;
    return FAIL(STATUS_DAMAGED, "an entry of the journal is malformed");
}

Position entry_position(int64_t sequence, Bytes bytes)
{
    return (Position){sequence, hash_bytes(bytes.data, bytes.size, (uint64_t)sequence)};
}

size_t entry_changes(const Entry *entry, Change **changes)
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
            key_read(&key);
            *ARRAY_PUSH(*changes, count) = (Change){kind, reader_rest(&key), write.value};
        }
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
    WorldRecord record;
    TRY(records_read_world(change->value, &record));
    *info = record.info;
    *retention = record.standing.retention;
    *oldest = record.standing.oldest;
    return STATUS_OK;
}

Status change_read_block(const Change *change, BlockId *id, BlockType *type)
{
    *id = (BlockId)number_of(change);
    return records_read_block(change->value, type);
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
    const bool loaded = txn_begin_read(world->service->store, &view.txn) == STATUS_OK && !world->deleted &&
                        commit->revision > world_oldest_revision(world) &&
                        history_load_changes(&view, commit, box_everywhere, NULL) == STATUS_OK;
    view_close(&view);
    return loaded;
}

Status change_read_commit(Service *service, const Entry *entry, const Change *change, Commit **commit)
{
    World *world;
    TRY(commit_decode(change->value, number_of(change), commit));
    const bool loaded = catalog_find(service, entry->world_id, &world) == STATUS_OK && load_changes(world, *commit);
    (*commit)->truncated |= !loaded && (*commit)->outcome.changed > 0;
    world_release(world);
    return STATUS_OK;
}
