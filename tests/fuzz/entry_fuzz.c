/* A journal entry is refused, or every change in it can be read or is refused in turn. */
#include "service/copies/change_feed.h"
#include "service/database/block_records.h"
#include "service/database/records.h"
#include "tests/fuzz/target.h"

static void read_change(const JournalEntry *entry, const Change *change)
{
    static Registry *no_worlds;
    if (!no_worlds) no_worlds = registry_create(NULL, NULL, NULL);
    char name[TEXTURE_NAME_MAX + 1];
    Commit *commit = NULL;
    if (change->kind == CHANGE_WORLD)
        ACCEPTED(change_read_world(change, &(WorldInfo){0}, &(Retention){0}, &(int64_t){0}));
    if (change->kind == CHANGE_BLOCK && !change->inherited_id)
        ACCEPTED(change_read_block(no_worlds, change, &(BlockId){0}, &(BlockType){0}, &(Buffer){0}));
    if (change->kind == CHANGE_TEXTURE) change_read_texture(change, name);
    if (change->kind == CHANGE_COMMIT && ACCEPTED(change_read_commit(no_worlds, entry, change, &commit)))
        assert(commit->truncated == !outcome_is_empty(&commit->outcome));
    commit_release(commit);
}

static void try_input(Bytes input)
{
    JournalEntry entry;
    if (!ACCEPTED(journal_entry_parse(input, &entry))) return;
    Change *changes;
    const size_t count = changes_in_entry(&entry, &changes);
    for (size_t i = 0; i < count; i++) {
        assert(i == 0 || changes[i - 1].kind <= changes[i].kind);
        read_change(&entry, &changes[i]);
    }
    free(changes);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    const WorldInfo world = {.key = 1, .name = "main"};
    const Key revision = KEY(1, choice);
    BlockTable *blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    Buffer record = {0};
    Writes writes = {0};
    commit_encode(&(Commit){.time_ms = choice}, &record);
    writes_put(&writes, TABLE_LOG, &revision, buffer_bytes(&record));
    writes_put(&writes, TABLE_TEXTURES, &revision, (Bytes){0});
    writes_delete(&writes, TABLE_LOG, key_bytes(&revision));
    records_put_blocks(&writes, &world, blocks, 1, 2);
    records_put_world(&writes, &world, (Standing){0});
    journal_entry_encode(choice, &world, (WorldEvent)(choice % WORLD_EVENT_COUNT), buffer_bytes(&writes.entries),
                         sample);
    writes_free(&writes);
    buffer_free(&record);
    block_table_release(blocks);
}
