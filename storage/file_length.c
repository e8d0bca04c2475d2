/* LMDB would open a cut-off file, and the first read past its end would raise SIGBUS. But a sound file can end before
 * its last page too: LMDB never writes a page that one transaction both took and freed. Those are on its free list. */
#include "storage/file_length.h"

#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>

enum { FREE_LIST_TABLE = 0 };

static sigjmp_buf past_the_end;

static void abandon_reading(int number)
{
    (void)number;
    siglongjmp(past_the_end, 1);
}

/* Each value is a count, then that many page numbers. */
static uint64_t read_free_list(MDB_cursor *cursor, uint64_t first_page)
{
    uint64_t count = 0;
    for (MDB_val key, pages; mdb_cursor_get(cursor, &key, &pages, MDB_NEXT) == MDB_SUCCESS;) {
        size_t listed = 0, page;
        if (pages.mv_size >= sizeof listed) memcpy(&listed, pages.mv_data, sizeof listed);
        for (size_t i = 1; i <= listed && i < pages.mv_size / sizeof page; i++) {
            memcpy(&page, (const char *)pages.mv_data + i * sizeof page, sizeof page);
            count += page >= first_page;
        }
    }
    return count;
}

/* 0 if the free list is itself cut off. */
static uint64_t read_free_list_guarded(MDB_cursor *cursor, uint64_t first_page)
{
    struct sigaction before;
    volatile uint64_t count = 0;
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = abandon_reading}, &before);
    if (sigsetjmp(past_the_end, 1) == 0) count = read_free_list(cursor, first_page);
    sigaction(SIGBUS, &before, NULL);
    return count;
}

static uint64_t free_pages_from(MDB_env *environment, uint64_t first_page)
{
    MDB_txn *txn;
    MDB_cursor *cursor;
    uint64_t count = 0;
    if (mdb_txn_begin(environment, NULL, MDB_RDONLY, &txn) != MDB_SUCCESS) return 0;
    if (mdb_cursor_open(txn, FREE_LIST_TABLE, &cursor) == MDB_SUCCESS) {
        count = read_free_list_guarded(cursor, first_page);
        mdb_cursor_close(cursor);
    }
    mdb_txn_abort(txn);
    return count;
}

Status file_length_check(MDB_env *environment, uint64_t size)
{
    MDB_envinfo info;
    MDB_stat stat;
    if (mdb_env_info(environment, &info) != MDB_SUCCESS || mdb_env_stat(environment, &stat) != MDB_SUCCESS)
        return FAIL(STATUS_INTERNAL, "its header cannot be read");
    const uint64_t pages = (uint64_t)info.me_last_pgno + 1, present = size / stat.ms_psize;
    if (present >= pages || free_pages_from(environment, present) == pages - present) return STATUS_OK;
    return FAIL(STATUS_DAMAGED, "it is truncated: it has %" PRIu64 " bytes of %" PRIu64, size, pages * stat.ms_psize);
}
