#include "service/manage/upkeep.h"

#include "service/manage/prune.h"
#include "service/manage/steady_clock.h"
#include "service/runtime/clock.h"
#include "service/runtime/log.h"
#include "service/runtime/resident.h"
#include "service/runtime/thread.h"
#include "service/write/stored_receipts.h"

#include <inttypes.h>

enum { PAUSE_MS = 1000, RECEIPTS_A_STEP = 2000, RECEIPT_STEPS_MAX = 50, COMPLAINT_PAUSE_US = 60000000 };

struct Upkeep {
    Registry *registry;
    Database *database;
    bool follows;
    Sequencer *sequencer;
    Pruner *pruner;
    Resident resident;
    SteadyClock clock;
    int64_t now_ms; /* by that clock, in this pass */
    _Atomic int64_t clock_ahead_ms;
    Ticker *ticker;
    _Atomic bool stopping;
    Key next_receipt; /* the sweep circles the table */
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
        WorldList all = registry_list(upkeep->registry);
        for (size_t i = 0; i < all.count && !upkeep->stopping; i++) {
            bool reclaimed;
            complain(upkeep, prune_world(upkeep->pruner, all.items[i], upkeep->now_ms, &reclaimed));
            again |= reclaimed;
        }
        world_list_release(&all);
    }
}

static bool land_is_used(void *context, int64_t land)
{
    return registry_uses_land(context, land);
}

static Status collect_lands(Upkeep *upkeep)
{
    for (bool more = true; more && !upkeep->stopping;)
        TRY(lands_collect(registry_home(upkeep->registry)->lands, land_is_used, upkeep->registry, &more));
    return STATUS_OK;
}

static Status expire_some_receipts(Upkeep *upkeep, int *expired)
{
    Txn *txn;
    Writes writes = {0};
    TRY(txn_begin_read(upkeep->database->store, &txn));
    Cursor cursor = cursor_open_trusting(txn, TABLE_RECEIPTS, &(Key){0});
    bool more = cursor_seek(&cursor, &upkeep->next_receipt);
    *expired = 0;
    for (int count = 0; more && count < RECEIPTS_A_STEP; count++, more = cursor_next(&cursor)) {
        Bytes value;
        if (cursor_value(&cursor, &value) != STATUS_OK || !stored_receipts_expired(value, upkeep->now_ms)) continue;
        writes_delete(&writes, TABLE_RECEIPTS, cursor.key);
        ++*expired;
    }
    upkeep->next_receipt = more ? key_from_bytes(cursor.key) : (Key){0};
    Status status = cursor_close(&cursor, STATUS_OK);
    txn_end(txn);
    Status written = writer_write(upkeep->database->writer, &writes, (WriteNote){.kind = WRITE_FREEING});
    return status != STATUS_OK ? status : written;
}

/* Keys lie in no order of age, so the sweep hurries only while it finds many. */
static Status expire_receipts(Upkeep *upkeep)
{
    int expired = RECEIPTS_A_STEP;
    for (int step = 0; step < RECEIPT_STEPS_MAX && expired > RECEIPTS_A_STEP / 10; step++)
        TRY(expire_some_receipts(upkeep, &expired));
    return STATUS_OK;
}

static Status look_at_clock(Upkeep *upkeep)
{
    const int64_t system_ms = clock_now_ms();
    int64_t newest_commit_ms = 0;
    bool prunes_by_age = false;
    WorldList all = registry_list(upkeep->registry);
    for (size_t i = 0; i < all.count && !world_is_deleted(all.items[i]); i++) {
        const int64_t time_ms = world_head(all.items[i]).time_ms;
        newest_commit_ms = GREATER(newest_commit_ms, time_ms);
        prunes_by_age |= world_standing(all.items[i]).retention.max_age_ms != 0;
    }
    world_list_release(&all);
    upkeep->now_ms = steady_clock_read(&upkeep->clock, system_ms, clock_elapsed_us() / 1000);

    const int64_t leap_ms = prunes_by_age ? system_ms - upkeep->now_ms : 0, future_ms = newest_commit_ms - system_ms;
    const int64_t ahead_ms = GREATER(leap_ms, future_ms) > CLOCK_LEAP_MS ? GREATER(leap_ms, future_ms) : 0;
    if (atomic_exchange(&upkeep->clock_ahead_ms, ahead_ms) == 0 && ahead_ms)
        log_message(LOG_WARNING,
                    "%s by %" PRId64 " hours, %s. Once the clock is right, stop the daemon and run voxeld reset-clock",
                    ahead_ms == leap_ms ? "the clock has leapt ahead, or the daemon was stopped,"
                                        : "a commit is ahead of the clock",
                    ahead_ms / CLOCK_LEAP_MS,
                    ahead_ms == leap_ms ? "so history is kept for that much longer"
                                        : "and later ones in its world get the same time");
    return steady_clock_keep(&upkeep->clock, upkeep->database, prunes_by_age);
}

int64_t upkeep_clock_ahead_ms(const Upkeep *upkeep)
{
    return upkeep->clock_ahead_ms;
}

static void give_back_memory(Upkeep *upkeep)
{
    const WorldHome *home = registry_home(upkeep->registry);
    if (!resident_is_worth_trimming(&upkeep->resident, cache_stats(home->cache).bytes)) return;
    store_let_go_of_pages(home->database->store);
    generated_let_go_of_pages(lands_store(home->lands));
    resident_trim(&upkeep->resident);
}

static void run_pass(void *context)
{
    Upkeep *upkeep = context;
    complain(upkeep, look_at_clock(upkeep));
    if (!upkeep->follows) {
        prune_worlds(upkeep);
        registry_begin_change(upkeep->registry);
        complain(upkeep, pictures_collect(upkeep->database->pictures));
        registry_end_change(upkeep->registry);
        complain(upkeep, expire_receipts(upkeep));
    }
    sequencer_tidy(upkeep->sequencer);
    complain(upkeep, collect_lands(upkeep));
    give_back_memory(upkeep);
}

Upkeep *upkeep_start(Registry *registry, Sequencer *sequencer, bool follows)
{
    Upkeep *upkeep = memory_alloc(sizeof *upkeep);
    *upkeep = (Upkeep){registry, registry_home(registry)->database, .sequencer = sequencer, .follows = follows};
    upkeep->pruner = pruner_create(registry, &upkeep->stopping);
    upkeep->clock = steady_clock_open(upkeep->database);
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
    pruner_destroy(upkeep->pruner);
    free(upkeep);
}
