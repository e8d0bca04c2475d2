/* lmdb_commits FILE: durable commits of one small put each, for a second, in a new LMDB environment. */
#include "tests/bench/bench.h"

#include <lmdb.h>
#include <stdio.h>
#include <stdlib.h>

enum { VALUE_BYTES = 64, MAP_BYTES = 1 << 30 };

static void must(int code)
{
    if (code == MDB_SUCCESS) return;
    fprintf(stderr, "LMDB: %s\n", mdb_strerror(code));
    exit(1);
}

static void commit_one(MDB_env *environment, size_t number)
{
    char value[VALUE_BYTES] = {0};
    MDB_txn *txn;
    MDB_dbi table;
    must(mdb_txn_begin(environment, NULL, 0, &txn));
    must(mdb_dbi_open(txn, NULL, MDB_INTEGERKEY, &table));
    must(mdb_put(txn, table, &(MDB_val){sizeof number, &number}, &(MDB_val){sizeof value, value}, 0));
    must(mdb_txn_commit(txn));
}

int main(int count, char **words)
{
    if (count != 2) {
        fprintf(stderr, "usage: lmdb_commits FILE\n");
        return 2;
    }
    MDB_env *environment;
    must(mdb_env_create(&environment));
    must(mdb_env_set_mapsize(environment, MAP_BYTES));
    must(mdb_env_open(environment, words[1], MDB_NOSUBDIR, 0600));

    const double start = bench_now_seconds();
    for (size_t number = 0; bench_now_seconds() - start < 1; number++) commit_one(environment, number);
    const double seconds = bench_now_seconds() - start;

    MDB_stat stored;
    must(mdb_env_stat(environment, &stored));
    printf("result {\"commits\":%zu,\"seconds\":%f}\n", stored.ms_entries, seconds);
    mdb_env_close(environment);
    return 0;
}
