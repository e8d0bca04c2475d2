#include "storage/store.h"
#include "tests/unit/scratch_folder.h"
#include "tests/unit/unit.h"

#include <lmdb.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VALUES = 200, KEPT = 10, ROUNDS = 12 };

static uint64_t size_of(const char *path)
{
    struct stat file;
    assert_int_equal(stat(path, &file), 0);
    return (uint64_t)file.st_size;
}

static bool ends_before_last_page(const char *path)
{
    MDB_env *environment;
    MDB_envinfo info;
    MDB_stat stat;
    assert_int_equal(mdb_env_create(&environment), 0);
    assert_int_equal(mdb_env_open(environment, path, MDB_NOSUBDIR | MDB_RDONLY, 0), 0);
    mdb_env_info(environment, &info);
    mdb_env_stat(environment, &stat);
    mdb_env_close(environment);
    return size_of(path) < (info.me_last_pgno + 1) * stat.ms_psize;
}

/* Opens the store, and in one transaction adds more values than the free pages hold, and deletes most of them. */
static void churn(const StoreOptions *options, int round)
{
    static const uint8_t value[300];
    Store *store;
    Txn *txn;
    assert_int_equal(store_open(options, &store), STATUS_OK);
    assert_int_equal(txn_begin_write(store, &txn), STATUS_OK);
    assert_int_equal(txn_table_entries(txn, TABLE_LOG), round * KEPT);
    for (int i = 0; i < VALUES * (round + 1); i++) {
        const Key key = KEY(round, i);
        assert_int_equal(txn_put(txn, TABLE_LOG, key_bytes(&key), (Bytes){value, sizeof value}), STATUS_OK);
    }
    for (int i = VALUES * (round + 1) - 1; i >= KEPT; i--) {
        const Key key = KEY(round, i);
        assert_int_equal(txn_delete(txn, TABLE_LOG, key_bytes(&key)), STATUS_OK);
    }
    assert_int_equal(txn_commit(txn, STATUS_OK), STATUS_OK);
    store_close(store);
}

/* At each length it is refused, or it has lost nothing. */
static void cut_shorter_and_shorter(const StoreOptions *options)
{
    int refusals = 0;
    for (int64_t size = (int64_t)size_of(options->path); (size -= 1024) > 0;) {
        Store *store;
        Txn *txn;
        assert_int_equal(truncate(options->path, size), 0);
        if (store_open(options, &store) == STATUS_DAMAGED) {
            refusals++;
            continue;
        }
        assert_non_null(store);
        assert_int_equal(txn_begin_read(store, &txn), STATUS_OK);
        Cursor cursor = cursor_open(txn, TABLE_LOG, &(Key){0});
        int count = 0;
        for (bool more = cursor_first(&cursor); more; more = cursor_next(&cursor))
            count += cursor_value(&cursor, &(Bytes){0}) == STATUS_OK;
        assert_int_equal(cursor_close(&cursor, STATUS_OK), STATUS_OK);
        assert_int_equal(count, ROUNDS * KEPT);
        txn_end(txn);
        store_close(store);
    }
    assert_true(refusals > 0);
}

TEST(a_short_file_opens_only_if_no_page_in_use_is_missing)
{
    char *folder = scratch_folder_create(), path[4096];
    snprintf(path, sizeof path, "%s/store.mdb", folder);
    const StoreOptions options = {path, true, .map_bytes = 64 << 20};
    int short_files = 0;
    for (int round = 0; round < ROUNDS; round++) {
        churn(&options, round);
        short_files += round + 1 < ROUNDS && ends_before_last_page(path);
    }
    assert_true(short_files > 0);
    cut_shorter_and_shorter(&options);
    scratch_folder_remove(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_short_file_opens_only_if_no_page_in_use_is_missing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
