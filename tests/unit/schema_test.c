/* How a store grows. Files of the first format are made with LMDB itself. */
#include "service/database/journal_entry.h"
#include "storage/copy.h"
#include "tests/unit/scratch_folder.h"
#include "tests/unit/unit.h"

#include <lmdb.h>
#include <stdio.h>

static char *folder, path[4096];

/* Drops the newest table if told to, and says whether the file had it. */
static bool has_newest_table(bool drops)
{
    MDB_env *environment;
    MDB_txn *txn = NULL;
    MDB_dbi table;
    assert_int_equal(mdb_env_create(&environment) || mdb_env_set_maxdbs(environment, 1) ||
                         mdb_env_open(environment, path, MDB_NOSUBDIR, 0) || mdb_txn_begin(environment, NULL, 0, &txn),
                     0);
    const bool found = mdb_dbi_open(txn, table_schemas[TABLE_COUNT - 1].name, 0, &table) == 0;
    if (drops) assert_int_equal(mdb_drop(txn, table, 1), 0);
    assert_int_equal(mdb_txn_commit(txn), 0);
    mdb_env_close(environment);
    return found;
}

static Store *open_store(bool is_kept)
{
    Store *store;
    assert_ok(store_open(&(StoreOptions){path, true, 1 << 24, .is_kept = is_kept}, &store));
    return store;
}

static int make_first_format(void **state)
{
    (void)state;
    snprintf(path, sizeof path, "%s/store.mdb", folder = scratch_folder_create());
    store_close(open_store(false));
    return !has_newest_table(true);
}

static int tear_down(void **state)
{
    (void)state;
    scratch_folder_remove(folder);
    return 0;
}

static int format_of(Store *store)
{
    int format = 0;
    assert_ok(WITH_READ(store, txn, txn_get_format(txn, &format)));
    return format;
}

static Writes row_in(Table table)
{
    const Key key = KEY(7);
    Writes writes = {0};
    writes_put_number(&writes, table, &key, 1);
    return writes;
}

/* Frees the writes, and gives the format that their journal entry is stamped with. */
static int write_to(Store *store, Writes writes, Status ending)
{
    Txn *txn;
    Buffer entry = {0};
    assert_ok(txn_begin_write(store, &txn));
    assert_ok(writes_apply(&writes, txn));
    assert_int_equal(txn_commit(txn, ending), ending);
    journal_entry_encode(0, NULL, WORLD_UNCHANGED, buffer_bytes(&writes.entries), &entry);
    const int stamp = entry.data[0];
    buffer_free(&entry);
    writes_free(&writes);
    return stamp;
}

TEST(an_old_file_is_read_as_it_is_and_a_missing_table_is_empty)
{
    const Key key = KEY(7);
    Store *store = open_store(false);
    int64_t number = -1;
    assert_ok(WITH_READ(store, txn, txn_get_number(txn, TABLE_COUNT - 1, &key, &number)));
    assert_int_equal(number, -1);
    assert_ok(store_walk(store, &(PageWalk){0}));
    store_close(store);
    assert_false(has_newest_table(false));
}

TEST(a_file_keeps_its_format_until_a_new_table_gets_a_row)
{
    Store *store = open_store(true);
    assert_int_equal(write_to(store, row_in(TABLE_LOG), STATUS_OK), FORMAT_FIRST);
    write_to(store, row_in(TABLE_FORMER_BLOCKS), STATUS_BUSY);
    assert_int_equal(format_of(store), FORMAT_FIRST);
    assert_int_equal(write_to(store, row_in(TABLE_FORMER_BLOCKS), STATUS_OK), FORMAT_INHERITED_BLOCKS);
    assert_int_equal(format_of(store), FORMAT_INHERITED_BLOCKS);
    store_close(store);
    assert_true(has_newest_table(false));
}

TEST(a_new_field_raises_the_format_for_good_and_in_copies)
{
    Store *store = open_store(true);
    for (int format = FORMAT_NEWEST; format >= FORMAT_FIRST; format--) {
        Writes writes = row_in(TABLE_WORLDS);
        writes_need_format(&writes, format);
        assert_int_equal(write_to(store, writes, STATUS_OK), format);
        assert_int_equal(format_of(store), FORMAT_NEWEST);
    }
    snprintf(path, sizeof path, "%s/copy.mdb", folder);
    assert_ok(copy_store(store, path));
    store_close(store);
    assert_int_equal(format_of(store = open_store(false)), FORMAT_NEWEST);
    store_close(store);
}

TEST(a_newer_file_is_refused_in_a_sentence_and_gains_no_table)
{
    Store *store = open_store(true);
    Writes writes = {0};
    writes_need_format(&writes, FORMAT_NEWEST + 1);
    write_to(store, writes, STATUS_OK);
    store_close(store);
    has_newest_table(true);
    assert_int_equal(store_open(&(StoreOptions){path, false, 1 << 24, .is_kept = true}, &store), STATUS_INVALID);
    assert_non_null(strstr(status_detail(), "upgrade voxeld"));
    assert_false(has_newest_table(false));
}

#define ON_OLD_FILE(test) cmocka_unit_test_setup_teardown(test, make_first_format, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_OLD_FILE(an_old_file_is_read_as_it_is_and_a_missing_table_is_empty),
        ON_OLD_FILE(a_file_keeps_its_format_until_a_new_table_gets_a_row),
        ON_OLD_FILE(a_new_field_raises_the_format_for_good_and_in_copies),
        ON_OLD_FILE(a_newer_file_is_refused_in_a_sentence_and_gains_no_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
