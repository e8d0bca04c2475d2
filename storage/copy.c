#include "storage/copy.h"

#include "service/base/checkpoint.h"
#include "service/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* LMDB keeps all that a transaction writes in memory. */
enum { TRANSACTION_BYTES = 16 << 20, SPARE_MAP_BYTES = 64 << 20 };

typedef struct {
    Store *store;
    Txn *txn;
    size_t bytes;
    bool fills_gaps;
    PageWalk walk;
    WalkPlace last;
    Gap *gaps;
    size_t gap_count;
} Copy;

static Status commit(Copy *copy, Status status)
{
    if (copy->txn) status = txn_commit(copy->txn, status);
    copy->txn = NULL;
    copy->bytes = 0;
    return status;
}

static Gap *open_gap(const Copy *copy)
{
    Gap *gap = copy->gap_count ? &copy->gaps[copy->gap_count - 1] : NULL;
    return gap && gap->until.table == TABLE_COUNT && !copy->fills_gaps ? gap : NULL;
}

static Status copy_row(void *context, Table table, Bytes key, Bytes value)
{
    Copy *copy = context;
    Bytes present = {0};
    TRY(checkpoint());
    if (row_format(table, key, value) > FORMAT_NEWEST)
        return FAIL(STATUS_INVALID, "it has format %d, which is newer than this voxeld's; upgrade voxeld",
                    value.data[0]);
    copy->last = (WalkPlace){table, key_from_bytes(key)};
    if (open_gap(copy) && !copy->walk.damaged_pages_above) open_gap(copy)->until = copy->last;
    if (!copy->txn) TRY(txn_begin_write(copy->store, &copy->txn));
    if (copy->fills_gaps) {
        const Key wanted = key_from_bytes(key);
        TRY(txn_get(copy->txn, table, &wanted, &present));
    }
    if (!present.data) TRY(txn_append(copy->txn, table, key, value));
    copy->bytes += key.size + value.size;
    return copy->bytes < TRANSACTION_BYTES ? STATUS_OK : commit(copy, STATUS_OK);
}

static Status begin(Copy *copy, const char *path, uint64_t source_bytes)
{
    return store_open(&(StoreOptions){path, true, .map_bytes = source_bytes * 3 + SPARE_MAP_BYTES, .is_draft = true},
                      &copy->store);
}

static Status end(Copy *copy, Status status)
{
    status = commit(copy, status);
    store_close(copy->store);
    return status;
}

Status copy_store(Store *store, const char *path)
{
    Copy copy = {0};
    TRY(begin(&copy, path, store_file_bytes(store)));
    return end(&copy, store_walk(store, &(PageWalk){.on_row = copy_row, .context = &copy}));
}

static Status note_gap(void *context, FaultKind kind)
{
    (void)kind;
    Copy *copy = context;
    const Table table = copy->walk.place.table;
    if (!copy->fills_gaps && !(open_gap(copy) && open_gap(copy)->table == table))
        *ARRAY_PUSH(copy->gaps, copy->gap_count) = (Gap){copy->last, {.table = TABLE_COUNT}, table};
    return STATUS_OK;
}

/* The file's former state has its own copies of the pages that were written last, which may be the damaged ones. */
static Status copy_both_states(Copy *copy, int file, const char *path)
{
    TRY(begin(copy, path, (uint64_t)lseek(file, 0, SEEK_END)));
    copy->walk = (PageWalk){copy_row, note_gap, .context = copy};
    TRY(pages_walk(file, &copy->walk));
    copy->fills_gaps = copy->walk.takes_former = true;
    return copy->gap_count ? pages_walk(file, &copy->walk) : STATUS_OK;
}

Status copy_sound_rows(const char *from, const char *path, Gap **gaps, size_t *gap_count)
{
    const int file = open(from, O_RDONLY | O_CLOEXEC);
    if (file < 0) return FAIL(STATUS_NOT_FOUND, "cannot open %s: %s", from, strerror(errno));
    Copy copy = {0};
    const Status status = end(&copy, copy_both_states(&copy, file, path));
    close(file);
    *gaps = copy.gaps;
    *gap_count = copy.gap_count;
    return status;
}
