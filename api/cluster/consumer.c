/* Puts the journal's entries together from their pieces, and applies them. The follower's own position is all that it
 * goes by: a piece that it has had is skipped, and any that is not the next makes it begin a new session. */
#include "api/cluster/follower_state.h"

#include "service/copies/replayer.h"
#include "service/runtime/clock.h"
#include "service/runtime/log.h"

#include <inttypes.h>
#include <unistd.h>

enum { IDLE_MS = 100, CHECK_AFTER_US = 1000000, OVERDUE_US = 300000, LARGE_ENTRY_BYTES = 1 << 20 };

typedef struct {
    Follower *follower;
    Broker broker;
    Replayer *replayer;
    Buffer entry;
    bool is_overdue; /* the stream has a piece that has not come */
    bool is_lost;    /* the subscription is no more use */
} Session;

/* Only once it has applied something, or has nothing to apply: reaching the broker does not mend a full disk. */
static void note_working(Follower *follower)
{
    trouble_note(&follower->stream_trouble, STATUS_OK);
}

static Status flush(Session *session)
{
    Follower *follower = session->follower;
    const int64_t before = follower_sequence(follower);
    bool must_reopen = false;
    pthread_mutex_lock(&follower->change_lock);
    const Status status = follower->retired ? STATUS_OK : replayer_flush(session->replayer, &must_reopen);
    if (must_reopen) follower_retire(follower);
    pthread_mutex_unlock(&follower->change_lock);
    waits_review(follower);
    if (follower_sequence(follower) > before) note_working(follower);
    return status;
}

static Status start_over(Follower *follower, const char *reason, bool has_diverged)
{
    log_message(LOG_WARNING, "this follower must start over: %s", reason);
    follower->has_diverged = has_diverged;
    follower->needs_copy = true;
    ticker_wake(follower->tracker);
    return STATUS_OK;
}

static Status take_piece(Session *session, natsMsg *message)
{
    Follower *follower = session->follower;
    const int64_t next = replayer_position(session->replayer).sequence + 1;
    Place place;
    TRY(stream_read_place(message, &place));
    if (place.epoch < follower->lineage.epoch ||
        (place.epoch == follower->lineage.epoch && place.position.sequence < next))
        return STATUS_OK;
    if (place.epoch > follower->lineage.epoch || place.position.sequence > next || place.from != session->entry.size) {
        session->is_lost = true;
        return STATUS_OK;
    }
    buffer_put(&session->entry, natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message));
    if (session->entry.size < place.size) return STATUS_OK;

    const Status status = replayer_add(session->replayer, buffer_bytes(&session->entry), place.position);
    if (session->entry.size > LARGE_ENTRY_BYTES) buffer_free(&session->entry);
    session->entry.size = 0;
    return status == STATUS_DAMAGED ? start_over(follower, status_detail(), true) : status;
}

static bool has_pieces_waiting(const Session *session)
{
    uint64_t count = 0;
    return natsSubscription_QueuedMsgs(session->broker.subscription, &count) == NATS_OK && count > 0;
}

/* At the beginning, and whenever it is quiet: a subscription can die in silence, as when its broker node does. */
static Status look_at_stream(Session *session)
{
    Follower *follower = session->follower;
    const Lineage *lineage = &follower->lineage;
    const int64_t sequence = replayer_position(session->replayer).sequence;
    Survey survey;
    TRY(stream_survey(&session->broker, lineage->id, &survey));
    if (!survey.exists) return FAIL(STATUS_BUSY, "the broker has no stream of these worlds; the primary makes it");
    const Place *newest = &survey.newest;
    follower->in_touch_us = clock_elapsed_us();
    /* An entry of which only some pieces came may never be finished. */
    follower_hear(follower, newest->epoch, place_last_replayable(newest));
    if (follower_must_start_over(follower)) {
        ticker_wake(follower->tracker);
        return STATUS_OK;
    }
    const bool has_all = newest->epoch < lineage->epoch || newest->position.sequence <= sequence ||
                         (newest->position.sequence == sequence + 1 && newest->to && newest->to == session->entry.size);
    if (has_all) note_working(follower);
    if (session->broker.subscription) {
        /* The first time, it may just be on its way. */
        session->is_lost = !has_all && session->is_overdue;
        session->is_overdue = !has_all;
        return STATUS_OK;
    }

    uint64_t number;
    bool has_gap;
    TRY(stream_locate(&session->broker, lineage, &survey, sequence, &number, &has_gap));
    if (has_gap) return start_over(follower, "the stream has moved past it", false);
    return stream_subscribe(&session->broker, lineage->id, number);
}

static bool goes_on(const Follower *follower)
{
    return !follower->stopping && !follower->retired && !follower_must_start_over(follower);
}

/* Whatever has come while one transaction was written goes into the next. */
static Status consume(Session *session)
{
    Follower *follower = session->follower;
    TRY(broker_connect(follower->options->broker_settings, &session->broker));
    for (int64_t check_at_us = 0; goes_on(follower) && !session->is_lost;) {
        if (!session->broker.subscription || (clock_elapsed_us() >= check_at_us && !has_pieces_waiting(session))) {
            TRY(look_at_stream(session));
            check_at_us = clock_elapsed_us() + (session->is_overdue ? OVERDUE_US : CHECK_AFTER_US);
            continue;
        }
        natsMsg *message = NULL;
        const natsStatus result = natsSubscription_NextMsg(&message, session->broker.subscription, IDLE_MS);
        Status status = result == NATS_TIMEOUT ? STATUS_OK : broker_check(result, "read the stream");
        if (message) status = take_piece(session, message);
        natsMsg_Destroy(message);
        TRY(status);
        if (session->is_lost || replayer_is_full(session->replayer) || !has_pieces_waiting(session))
            TRY(flush(session));
        if (!message) continue;
        session->is_overdue = false;
        follower->in_touch_us = clock_elapsed_us();
        check_at_us = follower->in_touch_us + CHECK_AFTER_US;
    }
    return STATUS_OK;
}

void *consumer_run(void *argument)
{
    Follower *follower = argument;
    while (goes_on(follower)) {
        Session session = {.follower = follower, .replayer = replayer_create(service_registry(follower->service))};
        const Status status = consume(&session);
        if (status != STATUS_OK) trouble_note(&follower->stream_trouble, status);
        broker_close(&session.broker);
        replayer_destroy(session.replayer);
        buffer_free(&session.entry);
        if (goes_on(follower)) usleep(BROKER_RETRY_MS * 1000);
    }
    nats_ReleaseThreadMemory();
    return NULL;
}
