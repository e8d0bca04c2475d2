#include "api/cluster/follower_state.h"

#include "api/cluster/follower.h"
#include "service/base/memory.h"
#include "service/runtime/clock.h"

#include <inttypes.h>

enum { TRACKER_PAUSE_MS = 1000, WAIT_TICK_MS = 100, CURRENT_WITHIN_US = 500000, USUAL_SILENCE_US = 1500000 };

Follower *follower_start(const ClusterOptions *options, Service *service)
{
    Follower *follower = memory_alloc(sizeof *follower);
    *follower = (Follower){
        .options = options,
        .service = service,
        .lineage = lineage_of(service_lineage(service)),
        .uplink = uplink_start(),
        .lag.lock = PTHREAD_MUTEX_INITIALIZER,
        .change_lock = PTHREAD_MUTEX_INITIALIZER,
        .stream_trouble = {"the stream is not being followed", "the stream is followed again",
                           PTHREAD_MUTEX_INITIALIZER},
        .primary_trouble = {"there is no primary to follow", "the primary answers", PTHREAD_MUTEX_INITIALIZER},
        .wait_lock = PTHREAD_MUTEX_INITIALIZER};
    follower->latest_epoch = follower->lineage.epoch;
    follower->in_touch_us = clock_elapsed_us();
    follower->needs_copy = follower->lineage.role != ROLE_FOLLOWER;
    follower->wait_timer = ticker_start("waits", WAIT_TICK_MS, waits_review, follower);
    follower->tracker = ticker_start("tracker", TRACKER_PAUSE_MS, tracker_run, follower);
    follower->consumer = thread_start("consumer", consumer_run, follower);
    ticker_wake(follower->tracker);
    return follower;
}

void follower_stop(Follower *follower)
{
    follower->stopping = true;
    uplink_cut(follower->uplink);
    pthread_join(follower->consumer, NULL);
    ticker_stop(follower->tracker);
    ticker_stop(follower->wait_timer);
    uplink_stop(follower->uplink);
    free(follower);
}

void follower_retire(Follower *follower)
{
    follower->retired = true;
    follower->options->reopen();
}

int64_t follower_sequence(const Follower *follower)
{
    return journal_newest(service_journal(follower->service)).sequence;
}

void follower_hear(Follower *follower, int64_t epoch, int64_t sequence)
{
    for (int64_t known = follower->latest_epoch; epoch > known;)
        if (atomic_compare_exchange_weak(&follower->latest_epoch, &known, epoch)) break;
    if (epoch == follower->lineage.epoch)
        lag_hear(&follower->lag, sequence, follower_sequence(follower), clock_elapsed_us());
}

bool follower_must_start_over(const Follower *follower)
{
    return follower->needs_copy || follower->latest_epoch > follower->lineage.epoch;
}

/* One that hears from nobody cannot know that it has everything. */
LagReading follower_read_lag(Follower *follower)
{
    const int64_t now_us = clock_elapsed_us(), silence_us = now_us - follower->in_touch_us - USUAL_SILENCE_US;
    LagReading lag = lag_read(&follower->lag, follower_sequence(follower), now_us);
    lag.us = GREATER(lag.us, silence_us);
    return lag;
}

Status follower_check_copy(const Follower *follower)
{
    if (follower->lineage.id[0]) return STATUS_OK;
    return FAIL(STATUS_BUSY, "this follower has no copy of its primary's worlds yet; try again shortly");
}

Status follower_check_lag(Follower *follower, int64_t allowed_us)
{
    TRY(follower_check_copy(follower));
    if (follower_must_start_over(follower))
        return FAIL(STATUS_BUSY, "this follower must start over from its primary's backup; try again shortly");
    const LagReading lag = follower_read_lag(follower);
    if (lag.us <= allowed_us) return STATUS_OK;
    if (lag.entries == 0)
        return FAIL(STATUS_BUSY, "this follower reaches neither its primary nor the broker; try again shortly");
    return FAIL(STATUS_BUSY,
                "this follower is %.1f seconds and %" PRId64 " writes behind its primary; try again shortly",
                (double)lag.us / 1e6, lag.entries);
}

Status follower_check_current(Follower *follower, const Wait *wait)
{
    if (wait->was_refused)
        return FAIL(STATUS_BUSY, "too many requests are waiting for this follower to catch up; try again shortly");
    return follower_check_lag(follower, CURRENT_WITHIN_US);
}

static Status check_ready(Follower *follower)
{
    if (follower->is_astray) return FAIL(STATUS_BUSY, "this follower's primary lacks the data that the follower has");
    TRY(follower_check_lag(follower, follower->options->max_lag_seconds * INT64_C(1000000)));
    if (follower_read_lag(follower).has_caught_up) return STATUS_OK;
    return FAIL(STATUS_BUSY, "this follower has not caught up since it started; try again shortly");
}

void follower_report(Follower *follower, ClusterReport *report)
{
    Failure stream;
    report->has_broker = trouble_read(&follower->stream_trouble, &stream) && stream.status == STATUS_OK &&
                         !follower_must_start_over(follower);
    trouble_read(&follower->primary_trouble, &report->problem);
    if (report->problem.status == STATUS_OK) {
        report->primary = follower->primary;
        report->problem = stream;
    }
    const LagReading lag = follower_read_lag(follower);
    report->lag_entries = lag.entries;
    report->lag_us = lag.us;
    pthread_mutex_lock(&follower->wait_lock);
    report->waits = follower->wait_count;
    pthread_mutex_unlock(&follower->wait_lock);
    failure_capture(&report->unready, check_ready(follower));
}

/* A directory that is a follower's already is served whatever is wrong, as it may be the last copy. */
Status follower_settle(Follower *follower, bool *settled)
{
    Failure primary, stream;
    const bool has_asked = trouble_read(&follower->primary_trouble, &primary);
    trouble_read(&follower->stream_trouble, &stream);
    const bool is_in_trouble = primary.status != STATUS_OK || stream.status != STATUS_OK;
    /* With no copy it has nothing to serve, and its primary may have been started at the same moment. */
    const bool has_copy = follower->lineage.id[0];
    if (!has_copy && is_in_trouble) ticker_wake(follower->tracker);
    *settled = follower->retired || (has_copy && has_asked && (is_in_trouble || check_ready(follower) == STATUS_OK));
    const bool is_mistake = primary.status == STATUS_INVALID && follower->lineage.role != ROLE_FOLLOWER;
    return is_mistake ? failure_raise(&primary) : STATUS_OK;
}
