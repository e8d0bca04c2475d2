#include "service/manage/scrubber.h"

#include "service/base/memory.h"
#include "service/runtime/log.h"
#include "service/runtime/metrics.h"
#include "service/runtime/thread.h"

enum { PAUSE_MS = 1000, STEP_BYTES = 8 << 20, PAUSES_BETWEEN_PASSES = 600 };

struct Scrubber {
    Store *store;
    Ticker *ticker;
    PageWalk walk;
    int pauses_left;
    Failure finding; /* written once, before the flag is set */
    _Atomic bool has_found;
};

static void take_step(void *context)
{
    Scrubber *scrubber = context;
    if (scrubber->has_found) return;
    /* A read that met a damaged page ends the rest between passes. */
    if (scrubber->pauses_left-- > 0 && !store_has_damaged_pages(scrubber->store)) return;
    const Status status = store_walk(scrubber->store, &scrubber->walk);
    const bool has_ended = scrubber->walk.place.table == 0 && scrubber->walk.place.key.size == 0;
    if (status == STATUS_DAMAGED) {
        failure_capture(
            &scrubber->finding,
            FAIL(STATUS_UNSOUND,
                 "the stored worlds are damaged: %s; stop the daemon and run voxeld salvage, or restore a backup",
                 status_detail()));
        log_message(LOG_ERROR, "%s", status_detail());
        scrubber->has_found = true;
    }
    if (status != STATUS_DAMAGED && (status != STATUS_OK || !has_ended)) return;
    scrubber->pauses_left = PAUSES_BETWEEN_PASSES;
    metrics_count(COUNTER_SCRUB_PASSES, 1);
}

Scrubber *scrubber_start(Store *store)
{
    Scrubber *scrubber = memory_copy(&(Scrubber){store, .walk.bytes_max = STEP_BYTES}, sizeof *scrubber);
    scrubber->ticker = ticker_start("scrubber", PAUSE_MS, take_step, scrubber);
    ticker_wake(scrubber->ticker);
    return scrubber;
}

void scrubber_stop(Scrubber *scrubber)
{
    if (scrubber) ticker_stop(scrubber->ticker);
    free(scrubber);
}

Status scrubber_verdict(const Scrubber *scrubber)
{
    return scrubber->has_found ? failure_raise(&scrubber->finding) : STATUS_OK;
}
