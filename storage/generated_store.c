#include "storage/generated_store.h"

#include "service/base/memory.h"

#include <pthread.h>

enum { DROP_STEP = 20000, MAP_SLACK_BYTES = 256 << 20 };

struct GeneratedStore {
    const Directory *directory;
    pthread_rwlock_t file_lock; /* held to read through each transaction, and to write while the file is replaced */
    Store *tables;              /* NULL if that failed */
    uint64_t cap_bytes;
    Key hand; /* where making room goes on from; it circles the table. Guarded by the write transaction. */
    pthread_mutex_t areas_lock;
    GeneratedArea *areas;
};

static Status open_file(GeneratedStore *store)
{
    const StoreOptions options = {.map_bytes = store->cap_bytes * 2 + MAP_SLACK_BYTES, .is_cache = true};
    return directory_open_store(store->directory, GENERATED_FILE, options, &store->tables);
}

static Status replace_file(GeneratedStore *store)
{
    store_close(store->tables);
    store->tables = NULL;
    directory_remove(store->directory, GENERATED_FILE);
    return open_file(store);
}

Status generated_open(const Directory *directory, uint64_t cap_bytes, GeneratedStore **opened, bool *replaced)
{
    GeneratedStore *store = *opened = memory_alloc(sizeof *store);
    *store = (GeneratedStore){directory, PTHREAD_RWLOCK_INITIALIZER, .cap_bytes = cap_bytes,
                              .areas_lock = PTHREAD_MUTEX_INITIALIZER};
    const Status status = open_file(store);
    *replaced = status == STATUS_DAMAGED || status == STATUS_INVALID;
    return *replaced ? replace_file(store) : status;
}

bool generated_replace_if_damaged(GeneratedStore *store)
{
    const bool is_sound =
        store->tables && !store_has_damaged_pages(store->tables) && store_check_writable(store->tables) == STATUS_OK;
    if (is_sound || pthread_rwlock_trywrlock(&store->file_lock) != 0) return false;
    const bool replaced = replace_file(store) == STATUS_OK;
    pthread_rwlock_unlock(&store->file_lock);
    return replaced;
}

void generated_let_go_of_pages(GeneratedStore *store)
{
    pthread_rwlock_rdlock(&store->file_lock);
    if (store->tables) store_let_go_of_pages(store->tables);
    pthread_rwlock_unlock(&store->file_lock);
}

static Status begin(GeneratedStore *store, Status (*begin_txn)(Store *store, Txn **txn), Txn **txn)
{
    pthread_rwlock_rdlock(&store->file_lock);
    *txn = NULL;
    const Status status = store->tables && !store_has_damaged_pages(store->tables)
                              ? begin_txn(store->tables, txn)
                              : FAIL(STATUS_BUSY, "the file of generated chunks was damaged, and is being made again");
    if (status != STATUS_OK) pthread_rwlock_unlock(&store->file_lock);
    return status;
}

Status generated_begin_read(GeneratedStore *store, Txn **txn)
{
    return begin(store, txn_begin_read, txn);
}

void generated_end_read(GeneratedStore *store, Txn *txn)
{
    txn_end(txn);
    if (txn) pthread_rwlock_unlock(&store->file_lock);
}

static Status commit(GeneratedStore *store, Txn *txn, Status status)
{
    status = txn_commit(txn, status);
    pthread_rwlock_unlock(&store->file_lock);
    return status;
}

void generated_close(GeneratedStore *store)
{
    if (store) store_close(store->tables);
    free(store);
}

/* y comes last, so that the chunks of a column lie together. */
Key generated_key(int64_t land, const int32_t position[3])
{
    return KEY(land, position[0], position[2], position[1]);
}

static int64_t count_in(Txn *txn, int64_t land)
{
    const Key key = KEY(land);
    int64_t count = 0;
    return txn_get_number(txn, TABLE_GENERATED_COUNTS, &key, &count) == STATUS_OK ? count : 0;
}

uint64_t generated_count(GeneratedStore *store, int64_t land)
{
    Txn *txn;
    if (generated_begin_read(store, &txn) != STATUS_OK) return 0;
    int64_t count = count_in(txn, land);
    generated_end_read(store, txn);
    return (uint64_t)count;
}

/* Follows the size of the table, and charges each change in it to the land that was being written. */
typedef struct {
    Txn *txn;
    int64_t land;
    uint64_t entries;
} Ledger;

static Status settle(Ledger *ledger)
{
    uint64_t entries = txn_table_entries(ledger->txn, TABLE_GENERATED);
    if (entries == ledger->entries) return STATUS_OK;
    int64_t count = count_in(ledger->txn, ledger->land) + (int64_t)(entries - ledger->entries);
    ledger->entries = entries;

    const Key key = KEY(ledger->land);
    Writes writes = {0};
    writes_put_number(&writes, TABLE_GENERATED_COUNTS, &key, (uint64_t)GREATER(count, 0));
    Status status = writes_apply(&writes, ledger->txn);
    writes_free(&writes);
    return status;
}

static Status turn_to(Ledger *ledger, Bytes key)
{
    Reader reader = reader_over(key);
    int64_t land = key_read(&reader);
    if (land != ledger->land) TRY(settle(ledger));
    ledger->land = land;
    return STATUS_OK;
}

static bool area_holds(const GeneratedArea *area, Bytes key)
{
    Reader reader = reader_over(key);
    if (key_read(&reader) != area->land) return false;
    for (int i = 0; i < 3; i++) {
        int axis = (3 - i) % 3;
        int64_t coordinate = key_read(&reader);
        if (coordinate < area->min[axis] || coordinate > area->max[axis]) return false;
    }
    return true;
}

void generated_protect(GeneratedStore *store, GeneratedArea *area)
{
    pthread_mutex_lock(&store->areas_lock);
    area->next = store->areas;
    store->areas = area;
    pthread_mutex_unlock(&store->areas_lock);
}

void generated_unprotect(GeneratedStore *store, const GeneratedArea *area)
{
    pthread_mutex_lock(&store->areas_lock);
    GeneratedArea **link = &store->areas;
    while (*link != area) link = &(*link)->next;
    *link = area->next;
    pthread_mutex_unlock(&store->areas_lock);
}

static bool is_protected(GeneratedStore *store, Bytes key)
{
    pthread_mutex_lock(&store->areas_lock);
    const GeneratedArea *area = store->areas;
    while (area && !area_holds(area, key)) area = area->next;
    pthread_mutex_unlock(&store->areas_lock);
    return area != NULL;
}

/* Drops chunks from the hand onwards until there is a tenth of the cap to spare, or it has gone all the way round. */
static Status make_room(GeneratedStore *store, Ledger *ledger)
{
    Status status = STATUS_OK;
    Cursor cursor = cursor_open(ledger->txn, TABLE_GENERATED, &(Key){0});
    uint64_t left = txn_table_entries(ledger->txn, TABLE_GENERATED);
    for (; left && status == STATUS_OK && txn_used_bytes(ledger->txn) > store->cap_bytes / 10 * 9; left--) {
        if (!cursor_seek(&cursor, &store->hand) && !cursor_first(&cursor)) break;
        const Key key = key_from_bytes(cursor.key);
        store->hand = key_with(&key, 0);
        if (is_protected(store, key_bytes(&key))) continue;
        status = turn_to(ledger, key_bytes(&key));
        if (status == STATUS_OK) status = txn_delete(ledger->txn, TABLE_GENERATED, key_bytes(&key));
    }
    return cursor_close(&cursor, status);
}

static Status add_in(GeneratedStore *store, Txn *txn, const Writes *chunks)
{
    Ledger ledger = {txn, 0, txn_table_entries(txn, TABLE_GENERATED)};
    Reader reader = reader_over(buffer_bytes(&chunks->entries));
    for (Write write; writes_next(&reader, &write);) {
        TRY(turn_to(&ledger, write.key));
        TRY(txn_put(txn, TABLE_GENERATED, write.key, write.value));
    }
    if (txn_used_bytes(txn) > store->cap_bytes) TRY(make_room(store, &ledger));
    if (txn_used_bytes(txn) <= store->cap_bytes) return settle(&ledger);
    return FAIL(STATUS_TOO_LARGE,
                "these chunks do not fit under the cap of %llu MiB on generated chunks; take a smaller box or raise "
                "--generated-mb",
                (unsigned long long)(store->cap_bytes >> 20));
}

Status generated_add(GeneratedStore *store, const Writes *chunks)
{
    Txn *txn;
    TRY(begin(store, txn_begin_write, &txn));
    return commit(store, txn, add_in(store, txn, chunks));
}

static Status drop_some(Txn *txn, int64_t land)
{
    const Key prefix = KEY(land);
    Ledger ledger = {txn, land, txn_table_entries(txn, TABLE_GENERATED)};
    Cursor cursor = cursor_open(txn, TABLE_GENERATED, &prefix);
    Status status = STATUS_OK;
    int dropped = 0;
    for (; dropped < DROP_STEP && status == STATUS_OK && cursor_first(&cursor); dropped++) {
        const Key key = key_from_bytes(cursor.key);
        status = txn_delete(txn, TABLE_GENERATED, key_bytes(&key));
    }
    TRY(cursor_close(&cursor, status));
    return dropped == DROP_STEP ? settle(&ledger) : txn_delete(txn, TABLE_GENERATED_COUNTS, key_bytes(&prefix));
}

Status generated_drop_unwanted(GeneratedStore *store, bool (*wanted)(void *context, int64_t land), void *context,
                               bool *more)
{
    Txn *txn;
    TRY(begin(store, txn_begin_write, &txn));
    Cursor cursor = cursor_open(txn, TABLE_GENERATED_COUNTS, &(Key){0});
    *more = cursor_first(&cursor);
    while (*more && wanted(context, cursor_key_part(&cursor))) *more = cursor_next(&cursor);
    const int64_t land = *more ? cursor_key_part(&cursor) : 0;
    Status status = cursor_close(&cursor, STATUS_OK);
    return commit(store, txn, status == STATUS_OK && *more ? drop_some(txn, land) : status);
}
