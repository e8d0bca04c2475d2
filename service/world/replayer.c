/* A group of entries ends with any that changes a world's own record. So a world is entered before its first commit
 * comes, and its `oldest` has risen before the deletions of pruning do, just as on the primary. */
#include "service/world/replayer.h"

#include "service/world/entry.h"
#include "service/world/feed.h"
#include "service/world/history.h"
#include "service/world/journal_writing.h"
#include "service/world/loading.h"
#include "service/world/records.h"
#include "service/world/world_list.h"

#include <inttypes.h>

enum { GROUP_BYTES_ENOUGH = 1 << 20, GROUP_WORLDS_MAX = 256 };

typedef struct {
    World *world; /* the catalog's reference keeps it until the group's last step */
    bool has_commits, has_new_looks;
} Touched;

typedef struct {
    Writes writes;
    Touched touched[GROUP_WORLDS_MAX];
    size_t touched_count;
    int64_t record_key;  /* of the world whose record the last entry changed, or 0 */
    World *record_world; /* NULL if it is new */
} Group;

struct Replayer {
    Service *service;
    Position position;
    Group group;
};

Replayer *replayer_create(Service *service)
{
    Replayer *replayer = memory_alloc(sizeof *replayer);
    *replayer = (Replayer){.service = service, .position = journal_newest(service)};
    return replayer;
}

void replayer_destroy(Replayer *replayer)
{
    writes_free(&replayer->group.writes);
    free(replayer);
}

Position replayer_position(const Replayer *replayer)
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
    group->touched[group->touched_count] = (Touched){.world = world};
    return &group->touched[group->touched_count++];
}

Status replayer_add(Replayer *replayer, Bytes bytes, Position position)
{
    Entry entry;
    TRY(entry_parse(bytes, &entry));
    if (entry.previous_hash != replayer->position.hash ||
        entry_position(replayer->position.sequence + 1, bytes).hash != position.hash)
        return FAIL(STATUS_DAMAGED, "entry %" PRId64 " in the stream does not follow from what this follower has",
                    position.sequence);
    replayer->position = position;

    Group *group = &replayer->group;
    World *world = world_list_find_any(replayer->service, entry.world_id);
    buffer_put(&group->writes.entries, entry.writes.data, entry.writes.size);
    Reader reader = reader_over(entry.writes);
    for (Write write; writes_next(&reader, &write);) {
        if (write.table == TABLE_WORLDS) {
            Reader key = reader_over(write.key);
            group->record_key = key_read(&key);
            group->record_world = world;
        }
        if (!world || world->deleted || world->damage) continue;
        if (write.table == TABLE_HEADS) touch(group, world)->has_commits = true;
        if (write.table == TABLE_BLOCKS || write.table == TABLE_TEXTURES) touch(group, world)->has_new_looks = true;
    }
    return STATUS_OK;
}

static Status take_commits(Txn *txn, World *world)
{
    Head head;
    TRY(records_read_head(txn, world, &head));
    const View view = {.world = world, .revision = head.revision, .txn = txn};
    PosMap stale[LOD_COUNT] = {{0}};
    CommitList commits = {0};
    Status status = STATUS_OK;
    for (int64_t revision = world->revision + 1; revision <= head.revision && status == STATUS_OK; revision++) {
        Commit *commit;
        status = history_commit(&view, revision, &commit);
        *ARRAY_PUSH(commits.items, commits.count) = commit;
        if (status == STATUS_OK) status = history_load_changes(&view, commit, box_everywhere, stale);
    }
    if (status == STATUS_OK) world_advance(world, head, stale, commits.items, commits.count);
    for (int lod = 0; lod < LOD_COUNT; lod++) pos_map_free(&stale[lod]);
    commit_list_free(&commits);
    return status;
}

static Status take_record(Service *service, Txn *txn, int64_t world_key, World *world)
{
    const Key key = KEY(world_key);
    Bytes value;
    TRY(txn_get(txn, TABLE_WORLDS, &key, &value));
    if (!world) return value.data ? loading_enter_world(service, txn, world_key, value) : STATUS_OK;
    if (!value.data) {
        world_list_forget(world);
        return STATUS_OK;
    }
    WorldRecord record;
    TRY(records_read_world(value, &record));
    const bool buries = record.standing.deleted && !world->deleted;
    records_take_standing(world, record.standing);
    if (buries) world_list_bury(world);
    feed_announce(world);
    return STATUS_OK;
}

static Status refresh(Service *service, Txn *txn, const Group *group)
{
    for (const Touched *touched = group->touched; touched != group->touched + group->touched_count; touched++) {
        if (touched->has_new_looks) TRY(loading_read_appearance(txn, touched->world));
        if (touched->has_commits) TRY(take_commits(txn, touched->world));
    }
    if (!group->record_key) return STATUS_OK;
    pthread_mutex_lock(&service->change_lock);
    Status status = take_record(service, txn, group->record_key, group->record_world);
    pthread_mutex_unlock(&service->change_lock);
    return status;
}

Status replayer_flush(Replayer *replayer, bool *must_reopen)
{
    Service *service = replayer->service;
    Group *group = &replayer->group;
    *must_reopen = false;
    if (replayer->position.sequence == journal_newest(service).sequence) return STATUS_OK;

    journal_put_position(&group->writes, replayer->position);
    Status status = writer_write(service->writer, &group->writes, (WriteNote){.kind = WRITE_LOCAL});
    if (status == STATUS_OK) {
        Txn *txn;
        status = txn_begin_read(service->store, &txn);
        if (status == STATUS_OK) status = refresh(service, txn, group);
        txn_end(txn);
        *must_reopen = status != STATUS_OK;
    }
    if (status == STATUS_OK) journal_advance(service, replayer->position);
    replayer->position = journal_newest(service);
    group->touched_count = 0;
    group->record_key = 0;
    return status;
}
