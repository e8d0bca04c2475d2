/* A group of entries ends with any that changes a world's own record. So a world is entered before its first commit
 * comes, and its `oldest` has risen before the deletions of pruning do, just as on the primary. */
#include "service/copies/replayer.h"

#include "service/database/records.h"
#include "service/read/history.h"
#include "service/state/loader.h"
#include "service/write/publish.h"

#include <inttypes.h>

enum { GROUP_BYTES_ENOUGH = 1 << 20, GROUP_WORLDS_MAX = 256 };

typedef struct {
    World *world; /* the registry's reference keeps it until the group's last step */
    bool has_commits, has_new_looks;
    uint32_t first_block, end_block; /* the ids of the changed types lie between these */
} Touched;

typedef struct {
    Writes writes;
    Touched touched[GROUP_WORLDS_MAX];
    size_t touched_count;
    int64_t record_key;  /* of the world whose record the last entry changed, or 0 */
    World *record_world; /* NULL if it is new */
} Group;

struct Replayer {
    Registry *registry;
    Database *database;
    JournalPosition position;
    Group group;
};

Replayer *replayer_create(Registry *registry)
{
    Replayer *replayer = memory_alloc(sizeof *replayer);
    Database *database = registry_home(registry)->database;
    *replayer = (Replayer){registry, database, .position = journal_newest(database->journal)};
    return replayer;
}

void replayer_destroy(Replayer *replayer)
{
    writes_free(&replayer->group.writes);
    free(replayer);
}

JournalPosition replayer_position(const Replayer *replayer)
{
    return replayer->position;
}

bool replayer_is_full(const Replayer *replayer)
{
    const Group *group = &replayer->group;
    return group->record_key || group->touched_count == GROUP_WORLDS_MAX ||
           group->writes.entries.size >= GROUP_BYTES_ENOUGH;
}

static Touched *touch(Group *group, World *world)
{
    for (size_t i = 0; i < group->touched_count; i++)
        if (group->touched[i].world == world) return &group->touched[i];
    group->touched[group->touched_count] = (Touched){.world = world, .first_block = BLOCK_TYPES_MAX};
    return &group->touched[group->touched_count++];
}

static void touch_block(Touched *touched, Bytes key)
{
    Reader parts = reader_over(key);
    key_read(&parts);
    const uint32_t id = (BlockId)key_read(&parts);
    touched->has_new_looks = true;
    touched->first_block = LESSER(touched->first_block, id);
    touched->end_block = GREATER(touched->end_block, id + 1);
}

Status replayer_add(Replayer *replayer, Bytes bytes, JournalPosition position)
{
    JournalEntry entry;
    TRY(journal_entry_parse(bytes, &entry));
    if (entry.previous_hash != replayer->position.hash ||
        journal_entry_position(replayer->position.sequence + 1, bytes).hash != position.hash)
        return FAIL(STATUS_DAMAGED, "entry %" PRId64 " in the stream does not follow from what this follower has",
                    position.sequence);
    replayer->position = position;

    Group *group = &replayer->group;
    World *world = registry_find_any(replayer->registry, entry.world_id);
    buffer_put(&group->writes.entries, entry.writes.data, entry.writes.size);
    Reader reader = reader_over(entry.writes);
    for (Write write; writes_next(&reader, &write);) {
        if (write.table == TABLE_WORLDS) {
            Reader key = reader_over(write.key);
            group->record_key = key_read(&key);
            group->record_world = world;
        }
        if (!world || world_is_deleted(world) || world_damage(world)) continue;
        if (write.table == TABLE_HEADS) touch(group, world)->has_commits = true;
        if (write.table == TABLE_TEXTURES) touch(group, world)->has_new_looks = true;
        if (write.table == TABLE_BLOCKS) touch_block(touch(group, world), write.key);
    }
    return STATUS_OK;
}

static Status take_commits(Txn *txn, World *world)
{
    Head head;
    TRY(records_read_head(txn, world_key(world), &head));
    View view = {.world = world, .revision = head.revision, .txn = txn};
    PosMap stale[LOD_COUNT] = {{0}};
    CommitList commits = {0};
    Status status = STATUS_OK;
    for (int64_t revision = world_revision(world) + 1; revision <= head.revision && status == STATUS_OK; revision++) {
        Commit *commit;
        status = history_commit(&view, revision, &commit);
        *ARRAY_PUSH(commits.items, commits.count) = commit;
        if (status == STATUS_OK) status = history_load_changes(&view, commit, box_everywhere, stale);
    }
    if (status == STATUS_OK) publish_commits(world, head, stale, commits.items, commits.count);
    for (int lod = 0; lod < LOD_COUNT; lod++) pos_map_free(&stale[lod]);
    commit_list_free(&commits);
    return status;
}

static Status take_record(Registry *registry, Txn *txn, int64_t record_key, World *world)
{
    const Key key = KEY(record_key);
    Bytes value;
    TRY(txn_get(txn, TABLE_WORLDS, &key, &value));
    if (!world) return value.data ? loader_enter_world(registry, record_key, value) : STATUS_OK;
    if (!value.data) {
        registry_forget(registry, world);
        return STATUS_OK;
    }
    Standing standing;
    TRY(records_read_world(value, &(WorldInfo){0}, &standing));
    const bool buries = standing.deleted && !world_is_deleted(world);
    world_take_standing(world, standing);
    if (buries) registry_bury(registry, world);
    recent_announce(world_recent_commits(world));
    return STATUS_OK;
}

static Status refresh(Registry *registry, Txn *txn, const Group *group)
{
    for (const Touched *touched = group->touched; touched != group->touched + group->touched_count; touched++) {
        if (touched->has_new_looks)
            TRY(loader_read_appearance(txn, touched->world, touched->first_block, touched->end_block));
        if (touched->has_commits) TRY(take_commits(txn, touched->world));
    }
    if (!group->record_key) return STATUS_OK;
    registry_begin_change(registry);
    Status status = take_record(registry, txn, group->record_key, group->record_world);
    registry_end_change(registry);
    return status;
}

Status replayer_flush(Replayer *replayer, bool *must_reopen)
{
    Database *database = replayer->database;
    Group *group = &replayer->group;
    *must_reopen = false;
    if (replayer->position.sequence == journal_newest(database->journal).sequence) return STATUS_OK;

    journal_put_position(&group->writes, replayer->position);
    Status status = writer_write(database->writer, &group->writes, (WriteNote){.kind = WRITE_LOCAL});
    if (status == STATUS_OK) {
        status = WITH_READ(database->store, txn, refresh(replayer->registry, txn, group));
        *must_reopen = status != STATUS_OK;
    }
    if (status == STATUS_OK) journal_advance(database->journal, replayer->position);
    replayer->position = journal_newest(database->journal);
    group->touched_count = 0;
    group->record_key = 0;
    return status;
}
