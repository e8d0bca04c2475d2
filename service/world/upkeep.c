#include "service/world/upkeep.h"

#include "service/runtime/clock.h"
#include "service/runtime/log.h"
#include "service/world/answers.h"
#include "service/world/land.h"
#include "service/world/prune.h"
#include "service/world/texture_rows.h"
#include "service/world/world_list.h"
#include "service/world/writer.h"

enum { PAUSE_MS = 1000, ANSWERS_A_STEP = 2000, ANSWER_STEPS_MAX = 50, COMPLAINT_PAUSE_US = 60000000 };

struct Upkeep {
    Service *service;
    Ticker *ticker;
    _Atomic bool stopping;
    Key next_answer; /* the sweep circles the table */
    int64_t quiet_until_us;
};

/* Whatever failed is tried again on the next pass, so a lasting fault is logged once a minute. */
static void complain(Upkeep *upkeep, Status status)
{
    if (status == STATUS_OK || upkeep->stopping || clock_elapsed_us() < upkeep->quiet_until_us) return;
    log_message(LOG_WARNING, "space could not be reclaimed: %s", status_detail());
    upkeep->quiet_until_us = clock_elapsed_us() + COMPLAINT_PAUSE_US;
}

/* A reclaimed fork may free its base, so the pass is repeated. */
static void prune_worlds(Upkeep *upkeep)
{
    for (bool again = true; again && !upkeep->stopping;) {
        again = false;
        WorldList all = world_list_everything(upkeep->service);
        for (size_t i = 0; i < all.count && !upkeep->stopping; i++) {
            bool reclaimed;
            complain(upkeep, prune_world(all.items[i], &upkeep->stopping, &reclaimed));
            again |= reclaimed;
        }
        world_list_release(&all);
    }
}

static Status collect_pictures(Service *service)
{
    if (!service->pictures_orphaned || service->copying_batches) return STATUS_OK;
    Txn *txn;
    Writes writes = {0};
    TRY(txn_begin_read(service->store, &txn));
    Status status = texture_rows_collect(txn, &writes);
    txn_end(txn);
    if (status == STATUS_OK) status = writer_write(service->writer, &writes, (WriteNote){.kind = WRITE_FREEING});
    writes_free(&writes);
    service->pictures_orphaned = status != STATUS_OK;
    return status;
}

static bool land_is_used(void *context, int64_t land)
{
    Service *service = context;
    bool used = false;
    pthread_rwlock_rdlock(&service->catalog_lock);
    for (size_t i = 0; i < service->by_id.count && !used; i++) used = service->by_id.items[i]->land->id == land;
    pthread_rwlock_unlock(&service->catalog_lock);
    return used;
}

static Status collect_lands(Upkeep *upkeep)
{
    Service *service = upkeep->service;
    while (!upkeep->stopping && atomic_exchange(&service->lands_orphaned, false)) {
        bool more = true;
        const Status status = generated_drop_unwanted(service->generated, land_is_used, service, &more);
        if (more || status != STATUS_OK) service->lands_orphaned = true;
        TRY(status);
    }
    return STATUS_OK;
}

static Status expire_some_answers(Upkeep *upkeep, int *expired)
{
    const int64_t now_ms = clock_now_ms();
    Txn *txn;
    Writes writes = {0};
    TRY(txn_begin_read(upkeep->service->store, &txn));
    Cursor cursor = cursor_open(txn, TABLE_ANSWERS, &(Key){0});
    bool more = cursor_seek(&cursor, &upkeep->next_answer);
    *expired = 0;
    for (int count = 0; more && count < ANSWERS_A_STEP; count++, more = cursor_next(&cursor)) {
        Bytes value;
        if (cursor_value(&cursor, &value) != STATUS_OK || !answers_expired(value, now_ms)) continue;
        writes_delete(&writes, TABLE_ANSWERS, cursor.key);
        ++*expired;
    }
    upkeep->next_answer = more ? key_from_bytes(cursor.key) : (Key){0};
    Status status = cursor_close(&cursor, STATUS_OK);
    txn_end(txn);
    Status written = writer_write(upkeep->service->writer, &writes, (WriteNote){.kind = WRITE_FREEING});
    return status != STATUS_OK ? status : written;
}

/* Keys lie in no order of age, so the sweep hurries only while it finds many. */
static Status expire_answers(Upkeep *upkeep)
{
    int expired = ANSWERS_A_STEP;
    for (int step = 0; step < ANSWER_STEPS_MAX && expired > ANSWERS_A_STEP / 10; step++)
        TRY(expire_some_answers(upkeep, &expired));
    return STATUS_OK;
}

static void run_pass(void *context)
{
    Upkeep *upkeep = context;
    /* A follower's worlds change only as its primary's journal says. */
    if (!lineage_follows(upkeep->service)) {
        prune_worlds(upkeep);
        pthread_mutex_lock(&upkeep->service->change_lock);
        complain(upkeep, collect_pictures(upkeep->service));
        pthread_mutex_unlock(&upkeep->service->change_lock);
        complain(upkeep, expire_answers(upkeep));
    }
    complain(upkeep, collect_lands(upkeep));
}

Upkeep *upkeep_start(Service *service)
{
    Upkeep *upkeep = memory_alloc(sizeof *upkeep);
    *upkeep = (Upkeep){.service = service};
    upkeep->ticker = ticker_start("upkeep", PAUSE_MS, run_pass, upkeep);
    return upkeep;
}

void upkeep_wake(Upkeep *upkeep)
{
    ticker_wake(upkeep->ticker);
}

void upkeep_stop(Upkeep *upkeep)
{
    if (!upkeep) return;
    upkeep->stopping = true;
    ticker_stop(upkeep->ticker);
    free(upkeep);
}
