/* The journal and its replayer, with no broker between them. tests/cluster has them with one. */
#include "api/cluster/lag.h"
#include "service/copies/backup.h"
#include "service/copies/replayer.h"
#include "service/database/journal.h"
#include "service/database/journal_entry.h"
#include "service/read/blobs.h"
#include "tests/unit/sample_service.h"
#include "tests/unit/scratch_folder.h"
#include "tests/unit/unit.h"

#include <sys/sendfile.h>
#include <unistd.h>

static SampleService open_primary(uint64_t journal_bytes)
{
    SampleService primary = sample_service_open();
    primary.options.journal_bytes = journal_bytes;
    sample_service_reopen(&primary);
    return primary;
}

static SampleService open_follower(const SampleService *primary)
{
    SampleService follower = {scratch_folder_create(), service_options(), NULL};
    follower.options.data_path = follower.path;
    follower.options.may_follow = true;
    must(service_open(&follower.options, &follower.service));

    int backup, copy;
    uint64_t size;
    must(backup_create(service_backups(primary->service), &backup, &size));
    must(backup_begin_copy(service_backups(follower.service), &copy));
    assert_int_equal(sendfile(copy, backup, &(off_t){0}, size), size);
    close(backup);
    const Lineage lineage = lineage_of(service_lineage(primary->service));
    must(backup_finish_copy(service_backups(follower.service), copy, STATUS_OK, &lineage, false));
    sample_service_reopen(&follower);
    return follower;
}

static Status add_entry(Replayer *replayer, Service *primary, int64_t sequence)
{
    Buffer entry = {0};
    must(journal_read(service_journal(primary), sequence, &entry));
    const Status status =
        replayer_add(replayer, buffer_bytes(&entry), journal_entry_position(sequence, buffer_bytes(&entry)));
    buffer_free(&entry);
    return status;
}

/* In groups that are as large as the replayer allows. */
static void catch_up(Service *follower, Service *primary)
{
    Replayer *replayer = replayer_create(service_registry(follower));
    for (const int64_t newest = journal_newest(service_journal(primary)).sequence;
         replayer_position(replayer).sequence < newest;) {
        bool must_reopen;
        assert_ok(add_entry(replayer, primary, replayer_position(replayer).sequence + 1));
        if (replayer_is_full(replayer) || replayer_position(replayer).sequence == newest)
            assert_ok(replayer_flush(replayer, &must_reopen));
    }
    replayer_destroy(replayer);
}

static bool rows_equal(Txn *ours, Txn *theirs, Table table)
{
    Cursor a = cursor_open(ours, table, &(Key){0}), b = cursor_open(theirs, table, &(Key){0});
    bool equal = txn_table_entries(ours, table) == txn_table_entries(theirs, table);
    for (bool more = cursor_first(&a) && cursor_first(&b); more && equal; more = cursor_next(&a) && cursor_next(&b))
        equal = a.key.size == b.key.size && a.stored.size == b.stored.size &&
                memcmp(a.key.data, b.key.data, a.key.size) == 0 &&
                memcmp(a.stored.data, b.stored.data, a.stored.size) == 0;
    must(cursor_close(&a, cursor_close(&b, STATUS_OK)));
    return equal;
}

static uint64_t mesh_etag(const SampleService *sample, const char *name, NodePos node)
{
    World *world = sample_find(sample, name);
    View view;
    const Blob *blob;
    must(view_open(world, REVISION_NEWEST, &view));
    must(blob_read(&view, BLOB_MESH, node, &blob));
    const uint64_t etag = blob->etag;
    shared_release(blob);
    view_close(&view);
    world_release(world);
    return etag;
}

static Edit *make_cube(int number)
{
    const VoxelPos corner = {{number * 7 % 60, number * 5 % 40, number * 3 % 60}};
    return sample_fill_edit(shape_box(box_grown((VoxelBox){corner, corner}, number % 9)), (BlockId)(number % 5));
}

TEST(a_follower_ends_with_the_primarys_rows_and_meshes_however_entries_are_grouped)
{
    enum { ROUNDS = 6, EDITS = 40 };
    SampleService primary = open_primary(64 << 20), follower = open_follower(&primary);
    World *world = sample_world(&primary, "w", GENERATOR_LAYERS), *fork = NULL;
    assert_ok(catalog_change(service_catalog(primary.service), world, (Retention){.max_revisions = 5}, (Spawn){0}));
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < EDITS; i++) sample_submit(fork && i % 2 ? fork : world, make_cube(round * EDITS + i));
        if (fork) assert_ok(catalog_delete(service_catalog(primary.service), fork));
        world_release(fork);
        assert_ok(catalog_fork(service_catalog(primary.service), world, "fork", REVISION_NEWEST, &fork));
        catch_up(follower.service, primary.service);
        /* From the second round on, the follower has these meshes cached from before the edits. */
        for (int lod = 0; lod < LOD_COUNT; lod++) {
            const NodePos node = {lod, {{0, 0, 0}}};
            assert_int_equal(mesh_etag(&follower, "w", node), mesh_etag(&primary, "w", node));
            assert_int_equal(mesh_etag(&follower, "fork", node), mesh_etag(&primary, "fork", node));
        }
    }
    while (world_oldest_revision(world) < world_revision(world) - 4) usleep(1000);
    world_release(world);
    world_release(fork);

    /* Pruning goes on in the background, so the two are compared at a moment when it has not written. */
    for (bool compared = false; !compared;) {
        Txn *ours, *theirs;
        catch_up(follower.service, primary.service);
        must(txn_begin_read(sample_store(&follower), &ours));
        must(txn_begin_read(sample_store(&primary), &theirs));
        const Key next = KEY(journal_newest(service_journal(follower.service)).sequence + 1);
        Bytes later;
        must(txn_get(theirs, TABLE_JOURNAL, &next, &later));
        compared = !later.data;
        for (Table table = TABLE_WORLDS; compared && table < TABLE_JOURNAL; table++)
            if (!rows_equal(ours, theirs, table)) fail_msg("the table %s differs", table_schemas[table].name);
        txn_end(ours);
        txn_end(theirs);
    }
    sample_service_close(&follower);
    sample_service_close(&primary);
}

TEST(an_entry_that_is_skipped_repeated_or_cut_short_is_refused)
{
    SampleService primary = open_primary(1 << 20), follower = open_follower(&primary);
    const int64_t start = journal_newest(service_journal(primary.service)).sequence;
    World *world = sample_find(&primary, "main");
    sample_submit(world, sample_set_edit((VoxelPos){{0, 900, 0}}, BLOCK_STONE));
    sample_submit(world, sample_set_edit((VoxelPos){{1, 900, 0}}, BLOCK_STONE));
    world_release(world);

    Replayer *replayer = replayer_create(service_registry(follower.service));
    Buffer entry = {0};
    must(journal_read(service_journal(primary.service), start + 1, &entry));
    const JournalPosition position = journal_entry_position(start + 1, buffer_bytes(&entry));
    for (size_t size = 0; size < entry.size; size++)
        assert_int_equal(replayer_add(replayer, (Bytes){entry.data, size}, position), STATUS_DAMAGED);
    assert_int_equal(add_entry(replayer, primary.service, start + 2), STATUS_DAMAGED);
    assert_ok(add_entry(replayer, primary.service, start + 1));
    assert_int_equal(add_entry(replayer, primary.service, start + 1), STATUS_DAMAGED);
    assert_ok(add_entry(replayer, primary.service, start + 2));

    entry.data[0] = FORMAT_NEWEST + 1;
    assert_int_equal(replayer_add(replayer, buffer_bytes(&entry), position), STATUS_INVALID);
    buffer_free(&entry);
    replayer_destroy(replayer);
    sample_service_close(&follower);
    sample_service_close(&primary);
}

static Edit *make_noted(void *context, int number)
{
    (void)context;
    Edit *edit = sample_set_edit((VoxelPos){{number, 900, 0}}, BLOCK_STONE);
    edit->note.meta = memset(memory_zeroed(LIMIT_META_BYTES, 1), '1', LIMIT_META_BYTES - 1);
    return edit;
}

static int64_t kept_after(const SampleService *primary, int edits)
{
    World *world = sample_find(primary, "main");
    sample_submit_many(world, edits, 16, make_noted, NULL);
    world_release(world);
    JournalPosition start;
    must(journal_start(service_journal(primary->service), &start));
    return start.sequence;
}

TEST(the_journal_keeps_what_is_unpublished_up_to_its_cap_and_little_else)
{
    enum { CAP_BYTES = 8 << 20, EDITS_A_MEGABYTE = 240 };
    SampleService primary = open_primary(CAP_BYTES);
    const int64_t start = journal_newest(service_journal(primary.service)).sequence;
    assert_int_equal(kept_after(&primary, 5 * EDITS_A_MEGABYTE), start);
    assert_true(kept_after(&primary, 5 * EDITS_A_MEGABYTE) > start);
    assert_in_range(service_stats(primary.service).journal_bytes, CAP_BYTES - (1 << 20), CAP_BYTES);

    journal_release(service_journal(primary.service), journal_newest(service_journal(primary.service)).sequence);
    kept_after(&primary, EDITS_A_MEGABYTE);
    assert_in_range(service_stats(primary.service).journal_bytes, 3 << 20, 4 << 20);
    sample_service_close(&primary);
}

TEST(a_daemon_with_no_journal_stores_none_and_breaks_the_chain_once)
{
    SampleService primary = open_primary(1 << 20);
    kept_after(&primary, 3);
    const int64_t before = journal_newest(service_journal(primary.service)).sequence;
    primary.options.journal_bytes = 0;
    sample_service_reopen(&primary);
    assert_int_equal(journal_newest(service_journal(primary.service)).sequence, before);
    assert_int_equal(kept_after(&primary, 100), before + 1);
    assert_int_equal(service_stats(primary.service).journal_bytes, 0);
    sample_service_close(&primary);
}

/* The one behind trails by a fixed time, so the answer is known without the ring. */
TEST(lag_is_the_age_of_the_oldest_news_not_caught_up_with)
{
    enum { SECOND_US = 1000000, BEHIND = 30 };
    static Lag lag = {.lock = PTHREAD_MUTEX_INITIALIZER};
    assert_false(lag_read(&lag, 0, 0).has_caught_up);
    for (int64_t second = 0; second < INT64_C(3) * LAG_SAMPLES; second++) {
        const int64_t reached = GREATER(second - BEHIND, 0);
        lag_hear(&lag, second + 1, reached, second * SECOND_US);
        const LagReading reading = lag_read(&lag, reached, second * SECOND_US);
        assert_int_equal(reading.us, (second - reached) * SECOND_US);
        assert_int_equal(reading.entries, second + 1 - reached);
        assert_int_equal(reading.has_caught_up, reached > 0);
    }
    assert_int_equal(lag_read(&lag, INT64_MAX, INT64_MAX).us, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_follower_ends_with_the_primarys_rows_and_meshes_however_entries_are_grouped),
        cmocka_unit_test(an_entry_that_is_skipped_repeated_or_cut_short_is_refused),
        cmocka_unit_test(the_journal_keeps_what_is_unpublished_up_to_its_cap_and_little_else),
        cmocka_unit_test(a_daemon_with_no_journal_stores_none_and_breaks_the_chain_once),
        cmocka_unit_test(lag_is_the_age_of_the_oldest_news_not_caught_up_with),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
