/* The fence goes up first, and then the follower applies all that came before it. So every write that the old primary
 * had published is kept, and none of its later ones reaches anyone through the broker. If the process dies in between,
 * there is no primary until a promotion is asked for again. */
#include "api/cluster/follower_state.h"

#include "api/cluster/follower.h"
#include "service/base/memory.h"
#include "service/runtime/clock.h"
#include "service/runtime/log.h"

#include <inttypes.h>
#include <unistd.h>

enum { STALLED_US = 10000000, CONNECTING_US = 6000000, ELECTION_US = 40000000, DRAIN_PAUSE_US = 5000 };

/* Waits for the consumer to have every whole entry that the stream has now. Here and in fence(), STATUS_BUSY is the
 * broker's failure, and STATUS_NOT_PRIMARY a reason against the promotion. */
static Status drain(Follower *follower, Broker *broker, Survey *survey)
{
    TRY(stream_survey(broker, follower->lineage.id, survey));
    const Place *newest = &survey->newest;
    follower_hear(follower, newest->epoch, 0);
    const bool is_empty = newest->epoch < follower->lineage.epoch;
    if (is_empty && follower_read_lag(follower).entries)
        return FAIL(STATUS_NOT_PRIMARY, "the stream has none of the writes that this follower lacks");
    const int64_t goal = newest->epoch == follower->lineage.epoch ? place_last_replayable(newest) : 0;
    for (int64_t reached = -1, moved_us = 0;; usleep(DRAIN_PAUSE_US)) {
        if (follower->latest_epoch > follower->lineage.epoch)
            return FAIL(STATUS_NOT_PRIMARY,
                        "another daemon has become the primary since this follower's copy was made");
        if (follower->needs_copy)
            return FAIL(STATUS_NOT_PRIMARY, "the stream does not lead on from what this follower has");
        const int64_t sequence = follower_sequence(follower);
        if (sequence >= goal) return STATUS_OK;
        if (sequence > reached) moved_us = clock_elapsed_us();
        reached = sequence;
        if (clock_elapsed_us() - moved_us > STALLED_US)
            return FAIL(STATUS_NOT_PRIMARY, "this follower is stuck %" PRId64 " writes before the stream's end",
                        goal - sequence);
    }
}

static Status yield_to_rival(void)
{
    return FAIL(STATUS_NOT_PRIMARY, "another daemon has begun to take over as the primary");
}

/* Draining comes first too, so that a follower that cannot do it leaves the primary alone. */
static Status fence(Follower *follower, Broker *broker, bool force, Lineage *lineage)
{
    Survey survey = {0};
    TRY(broker_connect(follower->options->broker_settings, broker));
    Status status = drain(follower, broker, &survey);
    if (status == STATUS_OK && survey.epoch > GREATER(follower->lineage.epoch, follower->claimed_epoch))
        status = yield_to_rival();
    if (!force || status == STATUS_BUSY) TRY(status);

    lineage->epoch = lineage_epoch_after(GREATER(survey.epoch, lineage->epoch));
    /* Noted first, as a claim whose answer is lost may have been made. */
    follower->claimed_epoch = lineage->epoch;
    TRY(stream_claim(broker, lineage, &follower->options->broker));
    follower->has_fenced = true;
    status = drain(follower, broker, &survey);
    if (status == STATUS_OK && survey.epoch != lineage->epoch) return yield_to_rival();
    return status;
}

/* A lost machine may have taken a broker node along, and the others need some seconds for their election. */
static Status fence_patiently(Follower *follower, bool force, Lineage *lineage)
{
    for (const int64_t started_us = clock_elapsed_us();; usleep(BROKER_RETRY_MS * 1000)) {
        Broker broker;
        const Status status = fence(follower, &broker, force, lineage);
        const int64_t patience_us = broker.connection ? ELECTION_US : CONNECTING_US;
        broker_close(&broker);
        nats_ReleaseThreadMemory();
        if (status != STATUS_BUSY || clock_elapsed_us() - started_us > patience_us) return status;
    }
}

static Status promote(Follower *follower, bool force, ClusterReport *report)
{
    Lineage lineage = follower->lineage;
    lineage.epoch = lineage_epoch_after(follower->latest_epoch);
    const Status fenced = fence_patiently(follower, force, &lineage);
    if (fenced != STATUS_OK && !force)
        return FAIL(STATUS_BUSY, "%s%s. Try again, promote another follower, or use force and lose what this one lacks",
                    follower->has_fenced ? "the old primary is fenced out, but " : "", status_detail());
    if (fenced != STATUS_OK) log_message(LOG_WARNING, "promoting by force: %s", status_detail());

    pthread_mutex_lock(&follower->change_lock);
    const Status status = follower->retired ? FAIL(STATUS_BUSY, "this follower is starting over; try again shortly")
                                            : lineage_promote(service_lineage(follower->service), lineage.epoch);
    if (status == STATUS_OK) follower_retire(follower);
    pthread_mutex_unlock(&follower->change_lock);
    TRY(status);

    const JournalPosition position = journal_newest(service_journal(follower->service));
    *report = (ClusterReport){.part = PART_PRIMARY,
                              .lineage = lineage,
                              .position = position,
                              .has_broker = follower->has_fenced,
                              .has_tokens = follower->options->tokens->secret != NULL,
                              .lag_entries = follower_read_lag(follower).entries};
    log_message(LOG_INFO, "promoted at entry %" PRId64 ", to epoch %" PRId64, position.sequence, lineage.epoch);
    return STATUS_OK;
}

Status promotion_run(Follower *follower, bool force, ClusterReport *report)
{
    TRY(follower_check_copy(follower));
    if (atomic_exchange(&follower->promoting, true))
        return FAIL(STATUS_BUSY, "this follower is already being promoted; try again shortly");
    const Status status = promote(follower, force, report);
    follower->promoting = status == STATUS_OK;
    return status;
}
