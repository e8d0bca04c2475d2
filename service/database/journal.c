#include "service/database/journal.h"

#include "service/runtime/thread.h"

/* A broker that crashes can forget its last messages, so some published entries stay, to be sent again. */
enum { PUBLISHED_BYTES_KEPT = 4 << 20, SPARE_DELETIONS = 64 };

struct Journal {
    Store *store;
    uint64_t cap_bytes;
    _Atomic int64_t released;
    int64_t opened_at; /* the sequence when it was opened */
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    JournalPosition newest;
};

static Status read_newest(Txn *txn, JournalPosition *position)
{
    const Key key = KEY(META_POSITION);
    Bytes value;
    TRY(txn_get(txn, TABLE_META, &key, &value));
    Reader reader = reader_over(value);
    position->sequence = (int64_t)reader_u64(&reader);
    position->hash = reader_u64(&reader);
    return STATUS_OK;
}

void journal_put_position(Writes *writes, JournalPosition position)
{
    const Key key = KEY(META_POSITION);
    writes_put(writes, TABLE_META, &key, (Bytes){(const uint8_t *)&position, sizeof position});
}

Status journal_open(Store *store, uint64_t cap_bytes, Journal **journal)
{
    JournalPosition newest = {0};
    TRY(WITH_READ(store, txn, read_newest(txn, &newest)));
    *journal = memory_alloc(sizeof **journal);
    **journal =
        (Journal){store, cap_bytes, 0, newest.sequence, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, newest};
    return STATUS_OK;
}

void journal_close(Journal *journal)
{
    if (journal) pthread_cond_destroy(&journal->advanced);
    free(journal);
}

JournalPosition journal_newest(Journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    const JournalPosition position = journal->newest;
    pthread_mutex_unlock(&journal->lock);
    return position;
}

void journal_advance(Journal *journal, JournalPosition position)
{
    pthread_mutex_lock(&journal->lock);
    journal->newest = position;
    pthread_mutex_unlock(&journal->lock);
    pthread_cond_broadcast(&journal->advanced);
}

void journal_wait(Journal *journal, int64_t sequence, int timeout_ms)
{
    const struct timespec due = condition_deadline(timeout_ms);
    pthread_mutex_lock(&journal->lock);
    while (journal->newest.sequence <= sequence)
        if (!condition_wait(&journal->advanced, &journal->lock, &due)) break;
    pthread_mutex_unlock(&journal->lock);
}

void journal_release(Journal *journal, int64_t sequence)
{
    journal->released = sequence;
}

static Status read_start(Txn *txn, JournalPosition *position)
{
    Cursor cursor = cursor_open(txn, TABLE_JOURNAL, &(Key){0});
    if (!cursor_first(&cursor)) return cursor_close(&cursor, read_newest(txn, position));
    Bytes value;
    JournalEntry entry = {0};
    Status status = cursor_value(&cursor, &value);
    if (status == STATUS_OK) status = journal_entry_parse(value, &entry);
    *position = (JournalPosition){cursor_key_part(&cursor) - 1, entry.previous_hash};
    return cursor_close(&cursor, status);
}

Status journal_start(Journal *journal, JournalPosition *position)
{
    return WITH_READ(journal->store, txn, read_start(txn, position));
}

Status journal_read(Journal *journal, int64_t sequence, Buffer *entry)
{
    const Key key = KEY(sequence);
    Txn *txn;
    Bytes value;
    entry->size = 0;
    TRY(txn_begin_read(journal->store, &txn));
    Status status = txn_get(txn, TABLE_JOURNAL, &key, &value);
    buffer_put(entry, value.data, value.size);
    txn_end(txn);
    return status;
}

Status journal_append(Journal *journal, Txn *txn, const WorldInfo *world, WorldEvent event, const Writes *writes,
                      JournalPosition *position)
{
    if (!journal->cap_bytes) {
        if (position->sequence != journal->opened_at) return STATUS_OK;
        position->sequence++;
        entropy_fill(&position->hash, sizeof position->hash);
        return txn_clear(txn, TABLE_JOURNAL);
    }
    Buffer entry = {0};
    journal_entry_encode(position->hash, world, event, buffer_bytes(&writes->entries), &entry);
    *position = journal_entry_position(position->sequence + 1, buffer_bytes(&entry));
    const Key key = KEY(position->sequence);
    Status status = txn_put(txn, TABLE_JOURNAL, key_bytes(&key), buffer_bytes(&entry));
    buffer_free(&entry);
    return status;
}

/* The entries after `durable` stay whatever their size. Published ones go a few at a time, so that the first edit
 * after a long outage does not pay for them all. */
static Status make_room(const Journal *journal, Txn *txn, int64_t durable, int64_t deletions)
{
    for (;; deletions--) {
        const uint64_t bytes = txn_table_bytes(txn, TABLE_JOURNAL);
        const bool full = bytes > journal->cap_bytes;
        if (!full && (bytes <= PUBLISHED_BYTES_KEPT || deletions <= 0)) return STATUS_OK;

        Cursor cursor = cursor_open_trusting(txn, TABLE_JOURNAL, &(Key){0});
        const int64_t oldest = cursor_first(&cursor) ? cursor_key_part(&cursor) : INT64_MAX;
        TRY(cursor_close(&cursor, STATUS_OK));
        if (oldest > (full ? durable : journal->released)) return STATUS_OK;
        const Key key = KEY(oldest);
        const uint64_t entries = txn_table_entries(txn, TABLE_JOURNAL);
        TRY(txn_delete(txn, TABLE_JOURNAL, key_bytes(&key)));
        if (txn_table_entries(txn, TABLE_JOURNAL) == entries) return STATUS_OK; /* its key is damaged */
    }
}

Status journal_seal(Journal *journal, Txn *txn, JournalPosition position)
{
    const int64_t durable = journal_newest(journal).sequence;
    TRY(make_room(journal, txn, durable, position.sequence - durable + SPARE_DELETIONS));
    Writes writes = {0};
    journal_put_position(&writes, position);
    Status status = writes_apply(&writes, txn);
    writes_free(&writes);
    return status;
}
