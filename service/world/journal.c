#include "service/world/journal_writing.h"

#include "service/world/entry.h"

/* A broker that crashes can forget its last messages, so some published entries stay, to be sent again. */
enum { PUBLISHED_BYTES_KEPT = 4 << 20, SPARE_DELETIONS = 64 };

struct Journal {
    _Atomic int64_t released;
    int64_t opened_at; /* the sequence when the service opened */
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    Position newest;
};

static Status read_newest(Txn *txn, Position *position)
{
    const Key key = KEY(META_POSITION);
    Bytes value;
    TRY(txn_get(txn, TABLE_META, &key, &value));
    Reader reader = reader_over(value);
    position->sequence = (int64_t)reader_u64(&reader);
    position->hash = reader_u64(&reader);
    return STATUS_OK;
}

void journal_put_position(Writes *writes, Position position)
{
    const Key key = KEY(META_POSITION);
    writes_put(writes, TABLE_META, &key, (Bytes){(const uint8_t *)&position, sizeof position});
}

Status journal_open(Service *service)
{
    Journal *journal = service->journal = memory_zeroed(1, sizeof *journal);
    pthread_mutex_init(&journal->lock, NULL);
    pthread_cond_init(&journal->advanced, NULL);
    Txn *txn;
    TRY(txn_begin_read(service->store, &txn));
    Status status = read_newest(txn, &journal->newest);
    txn_end(txn);
    journal->opened_at = journal->newest.sequence;
    return status;
}

void journal_close(Journal *journal)
{
    if (journal) pthread_cond_destroy(&journal->advanced);
    free(journal);
}

Position journal_newest(Service *service)
{
    pthread_mutex_lock(&service->journal->lock);
    const Position position = service->journal->newest;
    pthread_mutex_unlock(&service->journal->lock);
    return position;
}

void journal_advance(Service *service, Position position)
{
    Journal *journal = service->journal;
    pthread_mutex_lock(&journal->lock);
    journal->newest = position;
    pthread_mutex_unlock(&journal->lock);
    pthread_cond_broadcast(&journal->advanced);
}

void journal_wait(Service *service, int64_t sequence, int timeout_ms)
{
    Journal *journal = service->journal;
    const struct timespec due = condition_deadline(timeout_ms);
    pthread_mutex_lock(&journal->lock);
    while (journal->newest.sequence <= sequence)
        if (!condition_wait(&journal->advanced, &journal->lock, &due)) break;
    pthread_mutex_unlock(&journal->lock);
}

void journal_release(Service *service, int64_t sequence)
{
    service->journal->released = sequence;
}

static Status read_start(Txn *txn, Position *position)
{
    Cursor cursor = cursor_open(txn, TABLE_JOURNAL, &(Key){0});
    if (!cursor_first(&cursor)) return cursor_close(&cursor, read_newest(txn, position));
    Bytes value;
    Entry entry = {0};
    Status status = cursor_value(&cursor, &value);
    if (status == STATUS_OK) status = entry_parse(value, &entry);
    *position = (Position){cursor_key_part(&cursor) - 1, entry.previous_hash};
    return cursor_close(&cursor, status);
}

Status journal_start(Service *service, Position *position)
{
    Txn *txn;
    TRY(txn_begin_read(service->store, &txn));
    Status status = read_start(txn, position);
    txn_end(txn);
    return status;
}

Status journal_read(Service *service, int64_t sequence, Buffer *entry)
{
    const Key key = KEY(sequence);
    Txn *txn;
    Bytes value;
    entry->size = 0;
    TRY(txn_begin_read(service->store, &txn));
    Status status = txn_get(txn, TABLE_JOURNAL, &key, &value);
    buffer_put(entry, value.data, value.size);
    txn_end(txn);
    return status;
}

static Status append(Txn *txn, const WriteJob *job, Position *position)
{
    Buffer entry = {0};
    entry_encode(position->hash, job->note.world ? &job->note.world->info : NULL, job->note.event,
                 buffer_bytes(&job->writes->entries), &entry);
    *position = entry_position(position->sequence + 1, buffer_bytes(&entry));
    const Key key = KEY(position->sequence);
    Status status = txn_put(txn, TABLE_JOURNAL, key_bytes(&key), buffer_bytes(&entry));
    buffer_free(&entry);
    return status;
}

/* The entries after `durable` stay whatever their size. Published ones go a few at a time, so that the first edit
 * after a long outage does not pay for them all. */
static Status make_room(const Service *service, Txn *txn, int64_t durable, int64_t deletions)
{
    for (;; deletions--) {
        const uint64_t bytes = txn_table_bytes(txn, TABLE_JOURNAL);
        const bool full = bytes > service->options.journal_bytes;
        if (!full && (bytes <= PUBLISHED_BYTES_KEPT || deletions <= 0)) return STATUS_OK;

        Cursor cursor = cursor_open(txn, TABLE_JOURNAL, &(Key){0});
        const int64_t oldest = cursor_first(&cursor) ? cursor_key_part(&cursor) : INT64_MAX;
        TRY(cursor_close(&cursor, STATUS_OK));
        if (oldest > (full ? durable : service->journal->released)) return STATUS_OK;
        const Key key = KEY(oldest);
        TRY(txn_delete(txn, TABLE_JOURNAL, key_bytes(&key)));
    }
}

Status journal_record(Service *service, Txn *txn, const WriteJob *first, const WriteJob *end, Position *position)
{
    const Position durable = journal_newest(service);
    Position newest = durable;
    for (const WriteJob *job = first; job != end; job = job->next) {
        if (job->note.kind == WRITE_LOCAL) continue;
        if (service->options.journal_bytes) {
            TRY(append(txn, job, &newest));
        } else if (newest.sequence == service->journal->opened_at) {
            newest.sequence++;
            entropy_fill(&newest.hash, sizeof newest.hash);
            TRY(txn_clear(txn, TABLE_JOURNAL));
        }
    }
    if (newest.sequence == durable.sequence) return STATUS_OK;
    TRY(make_room(service, txn, durable.sequence, newest.sequence - durable.sequence + SPARE_DELETIONS));

    *position = newest;
    Writes writes = {0};
    journal_put_position(&writes, *position);
    Status status = writes_apply(&writes, txn);
    writes_free(&writes);
    return status;
}
