#include "storage/store.h"

#include "service/base/memory.h"
#include "storage/handles.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LOCK_FILE_BYTES = 132 << 10, READER_BYTES = 64, LOCK_HEAD_BYTES = 256, PAGE_BYTES = 4096, SPARE_TABLES = 16 };
bool store_has_damaged_pages(const Store *store)
{
    return store->has_damaged_pages;
}

Status store_check_writable(const Store *store)
{
    return handles_check_writable(store);
}

uint64_t store_file_bytes(const Store *store)
{
    return handles_file_bytes(store);
}

static Status check_format(Txn *txn, int *format)
{
    TRY(txn_get_format(txn, format));
    if (*format == 0) return FAIL(STATUS_DAMAGED, "it is damaged: it has no format version");
    if (*format <= FORMAT_NEWEST) return STATUS_OK;
    return FAIL(STATUS_INVALID, "it has format %d, which is newer than this voxeld's format %d; upgrade voxeld",
                *format, FORMAT_NEWEST);
}

static int call_open_table(void *context)
{
    const Call *call = context;
    MDB_dbi *handle = &call->txn->store->tables[call->table];
    return mdb_dbi_open(call->txn->handle, table_schemas[call->table].name, call->txn->writes ? MDB_CREATE : 0, handle);
}

/* They are only read here, so that a file opens on a full disk. */
static Status find_tables(Store *store, Txn *txn)
{
    int format = FORMAT_FIRST;
    for (Table table = 0; table < TABLE_COUNT; table++) {
        const int code = guard_call(call_open_table, &(Call){txn, .table = table});
        if (code != MDB_NOTFOUND) TRY(handles_check(store, code));
        if (code == MDB_NOTFOUND && table_schemas[table].format <= format)
            return FAIL(STATUS_DAMAGED, "it is damaged: it lacks the table %s", table_schemas[table].name);
        if (table == TABLE_META) TRY(check_format(txn, &format));
    }
    return STATUS_OK;
}

static Status add_tables(Store *store)
{
    MDB_dbi found[TABLE_COUNT];
    memcpy(found, store->tables, sizeof found);
    Txn *txn = NULL;
    Status status = STATUS_OK;
    for (Table table = 0; table < TABLE_COUNT && status == STATUS_OK; table++) {
        if (found[table] != TABLE_ABSENT) continue;
        if (!txn) TRY(txn_begin_write(store, &txn));
        status = handles_write(call_open_table, &(Call){txn, .table = table});
    }
    if (!txn) return STATUS_OK;
    status = txn_commit(txn, status == STATUS_OK ? txn_raise_format(txn, FORMAT_FIRST) : status);
    if (status != STATUS_OK) memcpy(store->tables, found, sizeof found);
    return status;
}

/* LMDB maps its lock file and leaves it sparse, so on a full disk a reader's first use of its slot would raise SIGBUS.
 * Where there is no room for all the slots, there are fewer. */
static unsigned make_room_for_readers(const char *path)
{
    char *lock_path;
    if (asprintf(&lock_path, "%s-lock", path) < 0) abort();
    const int file = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    free(lock_path);
    off_t bytes = LOCK_FILE_BYTES;
    while (file >= 0 && bytes > PAGE_BYTES && posix_fallocate(file, 0, bytes) != 0) bytes -= PAGE_BYTES;
    if (file >= 0 && bytes < LOCK_FILE_BYTES && ftruncate(file, bytes) != 0) bytes = PAGE_BYTES;
    if (file >= 0) close(file);
    return (unsigned)(bytes - LOCK_HEAD_BYTES) / READER_BYTES;
}

static void on_assertion(MDB_env *environment, const char *message)
{
    (void)environment;
    (void)message;
    guard_abandon();
}

typedef struct {
    MDB_env *environment;
    const StoreOptions *options;
} Opening;

static int call_open(void *context)
{
    const Opening *opening = context;
    const unsigned draft = opening->options->is_draft ? MDB_NOSYNC | MDB_NOLOCK : 0;
    return mdb_env_open(opening->environment, opening->options->path, MDB_NOSUBDIR | MDB_NOTLS | MDB_NORDAHEAD | draft,
                        0600);
}

/* LMDB would take an empty file for a new database, and open one that is cut short. */
static Status check_file(const char *path, bool may_create, bool *is_new)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    *is_new = file < 0 && errno == ENOENT;
    if (file < 0) return *is_new && may_create ? STATUS_OK : FAIL(STATUS_NOT_FOUND, "%s", strerror(errno));
    const Status status = lseek(file, 0, SEEK_END) == 0 ? FAIL(STATUS_DAMAGED, "it is empty") : pages_check_ends(file);
    close(file);
    return status;
}

static Status open_environment(Store *store, const StoreOptions *options)
{
    bool is_new;
    TRY(check_file(options->path, options->create, &is_new));
    TRY(handles_check(store, mdb_env_create(&store->environment)));
    mdb_env_set_assert(store->environment, on_assertion);
    mdb_env_set_maxdbs(store->environment, TABLE_COUNT + SPARE_TABLES);
    if (!options->is_draft) mdb_env_set_maxreaders(store->environment, make_room_for_readers(options->path));
    TRY(handles_check(store, mdb_env_set_mapsize(store->environment, options->map_bytes)));
    TRY(handles_check(store, guard_call(call_open, &(Opening){store->environment, options})));
    mdb_env_get_fd(store->environment, &store->descriptor);
    if (is_new) return add_tables(store);

    Txn *txn;
    TRY(txn_begin_read(store, &txn));
    TRY(txn_commit(txn, find_tables(store, txn)));
    const Status status = options->is_kept ? add_tables(store) : STATUS_OK;
    return status == STATUS_DISK_FULL ? STATUS_OK : status;
}

Status store_open(const StoreOptions *options, Store **store)
{
    *store = memory_copy(&(Store){.proves = !options->is_cache,
                                  .on_failure = options->on_failure,
                                  .write_lock = PTHREAD_MUTEX_INITIALIZER},
                         sizeof **store);
    const Status status = open_environment(*store, options);
    if (status == STATUS_OK) return STATUS_OK;
    store_close(*store);
    *store = NULL;
    return FAIL(status, "cannot open %s: %s", options->path, status_detail());
}

void store_close(Store *store)
{
    if (store && store->environment && !store->is_stuck) mdb_env_close(store->environment);
    free(store);
}

Status store_walk(Store *store, PageWalk *walk)
{
    const Status status = WITH_READ(store, txn, pages_walk(store->descriptor, walk));
    if (walk->has_met_damaged_page) store->has_damaged_pages = store->is_unsound = true;
    return status;
}

/* LMDB does not say where its map is. But a small value lies in it, in a page that starts with its own number. */
static Status let_go_of_pages(Store *store, Txn *txn)
{
    const Key key = KEY(META_FORMAT);
    const size_t page_bytes = (size_t)getpagesize();
    Bytes value;
    uint64_t number;
    uint8_t stored[PAGE_BYTES];
    TRY(txn_get(txn, TABLE_META, &key, &value));
    if (!value.data) return STATUS_OK;
    const uint8_t *page = value.data - (uintptr_t)value.data % page_bytes;
    memcpy(&number, page, sizeof number);
    const bool is_that_page =
        pread(store->descriptor, stored, sizeof stored, (off_t)(number * page_bytes)) == sizeof stored &&
        number < store_file_bytes(store) / page_bytes && memcmp(stored, page, sizeof stored) == 0;
    MDB_envinfo info;
    if (is_that_page && mdb_env_info(store->environment, &info) == MDB_SUCCESS)
        madvise((void *)(page - number * page_bytes), LESSER(store_file_bytes(store), info.me_mapsize), MADV_DONTNEED);
    return STATUS_OK;
}

void store_let_go_of_pages(Store *store)
{
    WITH_READ(store, txn, let_go_of_pages(store, txn));
}
