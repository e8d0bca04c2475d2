#include "storage/store.h"

#include "service/base/hash.h"
#include "service/base/memory.h"
#include "storage/file_length.h"

#include <errno.h>
#include <lmdb.h>
#include <stdio.h>
#include <sys/stat.h>

enum { READERS_MAX = 2048, CHECKSUM_BYTES = 4, SPARE_TABLES = 16 };

const char *const table_names[TABLE_COUNT] = {
    "meta",  "worlds", "heads", "blocks",  "textures",  "pictures",         "versions",
    "marks", "log",    "ticks", "answers", "generated", "generated_counts", "journal"};

struct Store {
    MDB_env *environment;
    MDB_dbi tables[TABLE_COUNT];
};

static MDB_txn *handle_of(Txn *txn)
{
    return (MDB_txn *)txn;
}

static MDB_dbi table_of(Txn *txn, Table table)
{
    return ((Store *)mdb_env_get_userctx(mdb_txn_env(handle_of(txn))))->tables[table];
}

static MDB_val val_of(Bytes bytes)
{
    return (MDB_val){bytes.size, (void *)bytes.data};
}

static Status checked(int code)
{
    switch (code) {
    case MDB_SUCCESS: return STATUS_OK;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
    case MDB_MAP_FULL:
        return FAIL(STATUS_DISK_FULL, "there is no room to store this (%s); free some space or delete a world",
                    mdb_strerror(code));
    case MDB_READERS_FULL: return FAIL(STATUS_BUSY, "too many reads are in progress; try again shortly");
    case MDB_CORRUPTED:
    case MDB_INVALID:
    case MDB_PAGE_NOTFOUND:
    case MDB_VERSION_MISMATCH:
    case MDB_INCOMPATIBLE: return FAIL(STATUS_DAMAGED, "the database is damaged (%s)", mdb_strerror(code));
    default: return FAIL(STATUS_INTERNAL, "the database failed: %s", mdb_strerror(code));
    }
}

static uint32_t checksum(Table table, Bytes key, Bytes value)
{
    return (uint32_t)hash_bytes(value.data, value.size, 0) ^ (uint32_t)hash_bytes(key.data, key.size, table + 1u);
}

static Status verified(Table table, Bytes key, Bytes stored, Bytes *value)
{
    Reader reader = reader_over(stored);
    uint32_t expected = reader_u32(&reader);
    *value = reader_rest(&reader);
    if (!reader.failed && checksum(table, key, *value) == expected) return STATUS_OK;

    char digits[KEY_BYTES_MAX * 2 + 1] = "";
    for (size_t i = 0; i < key.size && i < KEY_BYTES_MAX; i++) snprintf(digits + 2 * i, 3, "%02x", key.data[i]);
    *value = (Bytes){0};
    return FAIL(STATUS_DAMAGED, "the stored value at key %s of table %s fails its checksum", digits,
                table_names[table]);
}

uint64_t store_file_bytes(Store *store)
{
    int descriptor;
    struct stat file;
    return mdb_env_get_fd(store->environment, &descriptor) == 0 && fstat(descriptor, &file) == 0
               ? (uint64_t)file.st_size
               : 0;
}

static Status check_format(Txn *txn, bool fresh)
{
    const Key key = KEY(META_FORMAT);
    if (fresh) return txn_put(txn, TABLE_META, key_bytes(&key), (Bytes){(const uint8_t[]){STORE_FORMAT}, 1});
    Bytes value;
    TRY(txn_get(txn, TABLE_META, &key, &value));
    if (value.size == 0) return FAIL(STATUS_DAMAGED, "it has no format version");
    if (value.data[0] == STORE_FORMAT) return STATUS_OK;
    return FAIL(STATUS_INVALID, "it has format %u, which is newer than this voxeld's format %d; upgrade voxeld",
                value.data[0], STORE_FORMAT);
}

/* An existing file is only read here, so that it opens on a full disk. */
static Status open_tables(Store *store, bool fresh)
{
    Txn *txn;
    TRY(fresh ? txn_begin_write(store, &txn) : txn_begin_read(store, &txn));
    Status status = STATUS_OK;
    for (Table table = 0; table < TABLE_COUNT && status == STATUS_OK; table++) {
        int code = mdb_dbi_open(handle_of(txn), table_names[table], fresh ? MDB_CREATE : 0, &store->tables[table]);
        status =
            code == MDB_NOTFOUND ? FAIL(STATUS_DAMAGED, "it lacks the table %s", table_names[table]) : checked(code);
        if (status == STATUS_OK && table == TABLE_META) status = check_format(txn, fresh);
    }
    return txn_commit(txn, status);
}

static Status open_environment(Store *store, const StoreOptions *options)
{
    struct stat file;
    const bool fresh = stat(options->path, &file) != 0;
    if (fresh && !options->create) return FAIL(STATUS_NOT_FOUND, "%s", strerror(errno));
    /* LMDB would take an empty file for a new database. */
    if (!fresh && file.st_size == 0) return FAIL(STATUS_DAMAGED, "it is empty");

    TRY(checked(mdb_env_create(&store->environment)));
    mdb_env_set_userctx(store->environment, store);
    mdb_env_set_maxdbs(store->environment, TABLE_COUNT + SPARE_TABLES);
    mdb_env_set_maxreaders(store->environment, READERS_MAX);
    TRY(checked(mdb_env_set_mapsize(store->environment, options->map_bytes)));
    TRY(checked(mdb_env_open(store->environment, options->path, MDB_NOSUBDIR | MDB_NOTLS | MDB_NORDAHEAD, 0600)));
    if (!fresh) TRY(file_length_check(store->environment, store_file_bytes(store)));
    return open_tables(store, fresh);
}

Status store_open(const StoreOptions *options, Store **store)
{
    *store = memory_zeroed(1, sizeof **store);
    Status status = open_environment(*store, options);
    if (status == STATUS_OK) return STATUS_OK;
    store_close(*store);
    *store = NULL;
    return FAIL(status, "cannot open %s: %s", options->path, status_detail());
}

void store_close(Store *store)
{
    if (store && store->environment) mdb_env_close(store->environment);
    free(store);
}

Status store_copy(Store *store, int descriptor)
{
    return checked(mdb_env_copyfd2(store->environment, descriptor, MDB_CP_COMPACT));
}

static Status begin(Store *store, unsigned flags, Txn **txn)
{
    MDB_txn *handle = NULL;
    Status status = checked(mdb_txn_begin(store->environment, NULL, flags, &handle));
    *txn = (Txn *)handle;
    return status;
}

Status txn_begin_read(Store *store, Txn **txn)
{
    return begin(store, MDB_RDONLY, txn);
}

Status txn_begin_write(Store *store, Txn **txn)
{
    return begin(store, 0, txn);
}

void txn_end(Txn *txn)
{
    if (txn) mdb_txn_abort(handle_of(txn));
}

Status txn_commit(Txn *txn, Status status)
{
    if (status != STATUS_OK) {
        txn_end(txn);
        return status;
    }
    /* LMDB reports a short write as EIO, and a disk that fills up in the middle of one causes just that. */
    int code = mdb_txn_commit(handle_of(txn));
    return checked(code == EIO ? ENOSPC : code);
}

uint64_t txn_table_bytes(Txn *txn, Table table)
{
    MDB_stat stat;
    if (mdb_stat(handle_of(txn), table_of(txn, table), &stat) != 0) return 0;
    return (uint64_t)(stat.ms_branch_pages + stat.ms_leaf_pages + stat.ms_overflow_pages) * stat.ms_psize;
}

uint64_t txn_used_bytes(Txn *txn)
{
    uint64_t bytes = 0;
    for (Table table = 0; table < TABLE_COUNT; table++) bytes += txn_table_bytes(txn, table);
    return bytes;
}

uint64_t txn_table_entries(Txn *txn, Table table)
{
    MDB_stat stat;
    return mdb_stat(handle_of(txn), table_of(txn, table), &stat) == 0 ? stat.ms_entries : 0;
}

Status txn_get(Txn *txn, Table table, const Key *key, Bytes *value)
{
    MDB_val name = val_of(key_bytes(key)), stored;
    int code = mdb_get(handle_of(txn), table_of(txn, table), &name, &stored);
    *value = (Bytes){0};
    if (code == MDB_NOTFOUND) return STATUS_OK;
    TRY(checked(code));
    return verified(table, key_bytes(key), (Bytes){stored.mv_data, stored.mv_size}, value);
}

Status txn_put(Txn *txn, Table table, Bytes key, Bytes value)
{
    const uint32_t sum = checksum(table, key, value);
    MDB_val name = val_of(key), stored = {CHECKSUM_BYTES + value.size, NULL};
    TRY(checked(mdb_put(handle_of(txn), table_of(txn, table), &name, &stored, MDB_RESERVE)));
    memcpy(stored.mv_data, &sum, CHECKSUM_BYTES);
    if (value.size) memcpy((uint8_t *)stored.mv_data + CHECKSUM_BYTES, value.data, value.size);
    return STATUS_OK;
}

Status txn_delete(Txn *txn, Table table, Bytes key)
{
    MDB_val name = val_of(key);
    int code = mdb_del(handle_of(txn), table_of(txn, table), &name, NULL);
    return checked(code == MDB_NOTFOUND ? MDB_SUCCESS : code);
}

Status txn_clear(Txn *txn, Table table)
{
    return checked(mdb_drop(handle_of(txn), table_of(txn, table), 0));
}

Cursor cursor_open(Txn *txn, Table table, const Key *prefix)
{
    Cursor cursor = {.table = table, .prefix = *prefix};
    cursor.status = checked(mdb_cursor_open(handle_of(txn), table_of(txn, table), &cursor.handle));
    return cursor;
}

Status cursor_close(Cursor *cursor, Status status)
{
    if (cursor->handle) mdb_cursor_close(cursor->handle);
    cursor->handle = NULL;
    return status != STATUS_OK ? status : cursor->status;
}

/* Whether there is an entry at all, under the prefix or not. */
static bool move(Cursor *cursor, const Key *key, MDB_cursor_op how)
{
    if (cursor->status != STATUS_OK) return false;
    MDB_val name = key ? val_of(key_bytes(key)) : (MDB_val){0}, stored;
    int code = mdb_cursor_get(cursor->handle, &name, &stored, how);
    if (code != MDB_NOTFOUND) cursor->status = checked(code);
    if (code != MDB_SUCCESS) return false;
    cursor->key = (Bytes){name.mv_data, name.mv_size};
    cursor->stored = (Bytes){stored.mv_data, stored.mv_size};
    return true;
}

static bool starts_with(Bytes key, const Key *prefix)
{
    return key.size >= prefix->size && memcmp(key.data, prefix->bytes, prefix->size) == 0;
}

bool cursor_seek(Cursor *cursor, const Key *key)
{
    return move(cursor, key, key->size ? MDB_SET_RANGE : MDB_FIRST) && starts_with(cursor->key, &cursor->prefix);
}

bool cursor_seek_back(Cursor *cursor, const Key *key)
{
    bool found = move(cursor, key, MDB_SET_RANGE);
    if (!found || cursor->key.size != key->size || !starts_with(cursor->key, key))
        found = move(cursor, NULL, found ? MDB_PREV : MDB_LAST);
    return found && starts_with(cursor->key, &cursor->prefix);
}

bool cursor_next(Cursor *cursor)
{
    return move(cursor, NULL, MDB_NEXT) && starts_with(cursor->key, &cursor->prefix);
}

bool cursor_previous(Cursor *cursor)
{
    return move(cursor, NULL, MDB_PREV) && starts_with(cursor->key, &cursor->prefix);
}

Status cursor_value(const Cursor *cursor, Bytes *value)
{
    return verified(cursor->table, cursor->key, cursor->stored, value);
}
