#include "service/database/writer.h"

#include "service/runtime/clock.h"
#include "service/runtime/latch.h"
#include "service/runtime/log.h"
#include "service/runtime/metrics.h"

#include <inttypes.h>

struct Writer {
    Directory *directory;
    Store *store;
    Journal *journal;
    uint64_t cap_bytes;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    WriteJob *first, *last;
    bool stopping;
    _Atomic bool no_room;
};

uint64_t writer_map_bytes(uint64_t cap_bytes)
{
    return cap_bytes + cap_bytes / 4 + (64 << 20);
}

/* With the reserve spent, ordinary writes must leave as much in the file's free pages, for the next deletion.
 * The journal has a cap of its own, so that a broker that is down cannot cause a refusal. */
static Status check_room(const Writer *writer, Txn *txn)
{
    const uint64_t used = txn_used_bytes(txn), cap = writer->cap_bytes;
    if (used - txn_table_bytes(txn, TABLE_JOURNAL) > cap)
        return FAIL(STATUS_DISK_FULL,
                    "the database has reached its cap of %" PRIu64
                    " MiB; delete a world, set a retention or raise --database-mb",
                    cap >> 20);
    if (directory_keep_reserve(writer->directory) || used + RESERVE_BYTES <= store_file_bytes(writer->store))
        return STATUS_OK;
    return FAIL(STATUS_DISK_FULL,
                "there is no room to store this, as the disk is full; free some space or delete a world");
}

/* Commits the jobs from `first` up to, not including, `end`. */
static Status commit_jobs(Writer *writer, const WriteJob *first, const WriteJob *end)
{
    const int64_t started_us = clock_elapsed_us();
    Txn *txn;
    TRY(txn_begin_write(writer->store, &txn));
    Status status = STATUS_OK;
    bool capped = false;
    const JournalPosition durable = journal_newest(writer->journal);
    JournalPosition position = durable;
    for (const WriteJob *job = first; job != end && status == STATUS_OK; job = job->next) {
        status = job->series ? failure_raise(&job->series->failure) : STATUS_OK;
        if (status == STATUS_OK) status = writes_apply(job->writes, txn);
        if (status == STATUS_OK && job->note.kind != WRITE_LOCAL)
            status = journal_append(writer->journal, txn, job->note.world, job->note.event, job->writes, &position);
        capped |= job->note.kind == WRITE_ORDINARY;
    }
    const bool journalled = position.sequence != durable.sequence;
    if (status == STATUS_OK && journalled) status = journal_seal(writer->journal, txn, position);
    if (status == STATUS_OK && capped) status = check_room(writer, txn);
    status = txn_commit(txn, status);
    if (status == STATUS_OK && journalled) journal_advance(writer->journal, position);
    metrics_stage(STAGE_COMMIT, started_us);
    metrics_count(status == STATUS_OK ? COUNTER_DISK_COMMITS : COUNTER_DISK_FAILURES, 1);
    return status;
}

static Status commit_alone(Writer *writer, const WriteJob *job)
{
    Status status = commit_jobs(writer, job, job->next);
    if (status == STATUS_DISK_FULL && job->note.kind != WRITE_ORDINARY && directory_spend_reserve(writer->directory))
        status = commit_jobs(writer, job, job->next);
    return status;
}

/* A full disk is logged once, and not for every write that it refuses. */
static void note_result(Writer *writer, const WriteJob *job, Status status)
{
    if (status != STATUS_OK && !(status == STATUS_DISK_FULL && writer->no_room))
        log_message(LOG_ERROR, "a write failed: %s", status_detail());
    if (job->note.kind != WRITE_FREEING || status == STATUS_DISK_FULL) writer->no_room = status == STATUS_DISK_FULL;
}

static void commit_group(Writer *writer, WriteJob *first)
{
    const bool together = first->next && commit_jobs(writer, first, NULL) == STATUS_OK;
    for (WriteJob *job = first, *next; job; job = next) {
        next = job->next;
        Status status = together ? STATUS_OK : commit_alone(writer, job);
        note_result(writer, job, status);
        failure_capture(&job->failure, status);
        if (job->series && status != STATUS_OK) job->series->failure = job->failure;
        job->done(job);
    }
}

static void *run(void *argument)
{
    Writer *writer = argument;
    for (;;) {
        pthread_mutex_lock(&writer->lock);
        while (!writer->first && !writer->stopping) pthread_cond_wait(&writer->changed, &writer->lock);
        WriteJob *group = writer->first;
        writer->first = NULL;
        pthread_mutex_unlock(&writer->lock);
        if (!group) return NULL;
        commit_group(writer, group);
    }
}

Writer *writer_start(Directory *directory, Store *store, Journal *journal, uint64_t cap_bytes)
{
    Writer *writer = memory_alloc(sizeof *writer);
    *writer = (Writer){
        directory, store, journal, cap_bytes, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    writer->thread = thread_start("writer", run, writer);
    return writer;
}

void writer_stop(Writer *writer)
{
    if (!writer) return;
    pthread_mutex_lock(&writer->lock);
    writer->stopping = true;
    pthread_cond_signal(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
    pthread_join(writer->thread, NULL);
    free(writer);
}

void writer_submit(Writer *writer, WriteJob *job)
{
    job->next = NULL;
    pthread_mutex_lock(&writer->lock);
    *(writer->first ? &writer->last->next : &writer->first) = job;
    writer->last = job;
    pthread_cond_signal(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
}

typedef struct {
    WriteJob job;
    Latch written;
} AwaitedJob;

static void wake_waiter(WriteJob *job)
{
    latch_open(&CONTAINER_OF(job, AwaitedJob, job)->written);
}

Status writer_write(Writer *writer, Writes *writes, WriteNote note)
{
    AwaitedJob awaited = {{.writes = writes, .note = note, .done = wake_waiter}, LATCH_CLOSED};
    if (writes->entries.size) {
        writer_submit(writer, &awaited.job);
        latch_wait(&awaited.written);
    }
    writes_free(writes);
    return failure_raise(&awaited.job.failure);
}

bool writer_found_no_room(const Writer *writer)
{
    return writer->no_room;
}
