#include "service/generated/backlog.h"

#include "service/base/memory.h"
#include "service/runtime/log.h"
#include "service/runtime/metrics.h"
#include "service/runtime/thread.h"

enum { BACKLOG_PAUSE_MS = 200, BACKLOG_WAKE_BYTES = 2 << 20, BACKLOG_MAX_BYTES = 12 << 20 };

struct Backlog {
    GeneratedStore *store;
    Ticker *ticker;
    pthread_mutex_t lock;
    Writes writes;
    size_t count;
    bool failing; /* the ticker's own: it logs the first of a series of failures */
};

static void flush_backlog(void *context)
{
    Backlog *backlog = context;
    if (generated_replace_if_damaged(backlog->store))
        log_message(LOG_WARNING, "generated chunks will be made again, as their file was damaged");
    pthread_mutex_lock(&backlog->lock);
    Writes writes = backlog->writes;
    size_t count = backlog->count;
    backlog->writes = (Writes){0};
    backlog->count = 0;
    pthread_mutex_unlock(&backlog->lock);
    if (count == 0) return;

    const bool failed = generated_add(backlog->store, &writes) != STATUS_OK;
    if (failed) metrics_count(COUNTER_GENERATED_DROPPED, count);
    if (failed && !backlog->failing)
        log_message(LOG_WARNING, "generated chunks are not being stored: %s", status_detail());
    backlog->failing = failed;
    writes_free(&writes);
}

Backlog *backlog_start(GeneratedStore *store)
{
    Backlog *backlog = memory_alloc(sizeof *backlog);
    *backlog = (Backlog){.store = store, .lock = PTHREAD_MUTEX_INITIALIZER};
    backlog->ticker = ticker_start("backlog", BACKLOG_PAUSE_MS, flush_backlog, backlog);
    return backlog;
}

void backlog_stop(Backlog *backlog)
{
    if (!backlog) return;
    ticker_stop(backlog->ticker);
    flush_backlog(backlog);
    free(backlog);
}

void backlog_add(Backlog *backlog, const Writes *chunk)
{
    pthread_mutex_lock(&backlog->lock);
    const size_t before = backlog->writes.entries.size;
    if (before < BACKLOG_MAX_BYTES) {
        buffer_put(&backlog->writes.entries, chunk->entries.data, chunk->entries.size);
        backlog->count++;
    }
    pthread_mutex_unlock(&backlog->lock);
    if (before >= BACKLOG_MAX_BYTES) metrics_count(COUNTER_GENERATED_DROPPED, 1);
    if (before < BACKLOG_WAKE_BYTES && before + chunk->entries.size >= BACKLOG_WAKE_BYTES) ticker_wake(backlog->ticker);
}
