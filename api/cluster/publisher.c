/* Messages are sent without waiting for one another. Each names the broker's number for the one before, and the broker
 * refuses it unless that is the stream's last. So after a loss nothing lands out of order, and after a retry nothing
 * lands twice; the next session goes on from whatever the stream ends with. */
#include "api/cluster/publisher.h"

#include "api/cluster/events.h"
#include "api/cluster/lag.h"
#include "api/cluster/trouble.h"
#include "service/base/memory.h"
#include "service/runtime/clock.h"
#include "service/runtime/log.h"
#include "service/runtime/thread.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    WINDOW = 128,
    PIECE_BYTES_MAX = 128 << 10,
    IDLE_MS = 100,
    CHECK_PAUSE_US = 1000000,
    PULSE_PAUSE_US = 400000,
    LISTENING_MS = 2000, /* for another primary's pulse */
    FINISHING_US = 2000000,
};

typedef struct {
    uint64_t number; /* the broker's */
    Place place;
} Sent;

struct Publisher {
    const ClusterOptions *options;
    Service *service;
    Lineage lineage;
    pthread_t thread;
    Trouble trouble;
    Lag lag;
    _Atomic int64_t published;  /* the last entry that the broker has whole */
    _Atomic int64_t stop_by_us; /* 0 while it runs */
    _Atomic bool stands_back;
    Sent recent[WINDOW]; /* the thread's own, by number; it outlasts a session, and the messages themselves */
};

typedef struct {
    Publisher *publisher;
    Broker broker;
    natsInbox *inbox; /* for the broker's answers */
    size_t message_bytes;
    uint64_t sent, answered; /* the broker's numbers for the last of each */
    Place place;             /* of the last message */
    Buffer entry, text;
} Session;

static void note_stored(Publisher *publisher, uint64_t number)
{
    publisher->published = place_last_published(&publisher->recent[number % WINDOW].place);
    journal_release(service_journal(publisher->service), publisher->published);
}

static void note_sent(Session *session, uint64_t number, const Place *place)
{
    session->sent = number;
    session->place = *place;
    session->publisher->recent[number % WINDOW] = (Sent){number, *place};
}

static Status take_answer(Session *session)
{
    natsMsg *answer = NULL;
    const natsStatus result = natsSubscription_NextMsg(&answer, session->broker.subscription, BROKER_TIMEOUT_MS);
    TRY(broker_check(result, "publish"));
    const char *text = natsMsg_GetData(answer);
    const Status status = text && strstr(text, "\"seq\"") && !strstr(text, "\"error\"")
                              ? STATUS_OK
                              : FAIL(STATUS_BUSY, "the broker refused a message: %.200s", text ? text : "");
    natsMsg_Destroy(answer);
    if (status == STATUS_OK) note_stored(session->publisher, ++session->answered);
    return status;
}

static bool is_out_of_time(const Publisher *publisher)
{
    return publisher->stop_by_us && clock_elapsed_us() > publisher->stop_by_us;
}

static Status send_message(Session *session, MessageKind kind, const char *world_id, Bytes payload, const Place *place)
{
    if (is_out_of_time(session->publisher)) return FAIL(STATUS_BUSY, "the daemon stopped first");
    if (session->sent - session->answered == WINDOW) TRY(take_answer(session));
    char subject[SUBJECT_BYTES], previous[24];
    stream_subject(&session->publisher->lineage, kind, world_id, subject);
    snprintf(previous, sizeof previous, "%" PRIu64, session->sent);
    natsMsg *message = NULL;
    Status status = broker_check(
        natsMsg_Create(&message, subject, session->inbox, (const char *)payload.data, (int)payload.size), "publish");
    if (status == STATUS_OK) status = stream_set_place(message, place);
    if (status == STATUS_OK)
        status = broker_check(natsMsgHeader_Set(message, "Nats-Expected-Last-Sequence", previous), "publish");
    if (status == STATUS_OK)
        status = broker_check(natsConnection_PublishMsg(session->broker.connection, message), "publish");
    natsMsg_Destroy(message);
    note_sent(session, session->sent + 1, place);
    return status;
}

/* Says that the stream goes on from the journal's oldest entry, and not from its own last message. */
static Status send_reset(Session *session)
{
    Place place = {.epoch = session->publisher->lineage.epoch};
    TRY(journal_start(service_journal(session->publisher->service), &place.position));
    if (session->place.epoch == place.epoch)
        log_message(LOG_WARNING,
                    "the journal no longer has what follows entry %" PRId64 ", so followers will start over",
                    place_last_published(&session->place));
    session->text.size = 0;
    events_write_reset(&place, &session->text);
    return send_message(session, KIND_RESET, "", buffer_bytes(&session->text), &place);
}

/* The pieces for followers go first, as they are what someone may be waiting for. */
static Status send_steps(Session *session, Outgoing *outgoing)
{
    Place *place = &outgoing->place;
    while ((place->from = place->to) < place->steps) {
        MessageKind kind = KIND_JOURNAL;
        Bytes payload;
        if (place->from < place->size) {
            place->to = LESSER(place->size, place->from + LESSER(session->message_bytes, (size_t)PIECE_BYTES_MAX));
            payload = (Bytes){session->entry.data + place->from, place->to - place->from};
        } else {
            session->text.size = 0;
            TRY(events_write(outgoing, session->message_bytes, &kind, &session->text));
            payload = buffer_bytes(&session->text);
        }
        TRY(send_message(session, kind, outgoing->entry.world_id, payload, place));
    }
    return STATUS_OK;
}

/* STATUS_NOT_PRIMARY ends the publisher for good. */
static Status diverged(void)
{
    return FAIL(STATUS_NOT_PRIMARY, "the stream holds writes that this data directory lacks, so it is an old or second "
                                    "copy of the primary's; to go on from it all the same, restore a backup of it");
}

static Status send_next_entry(Session *session)
{
    Service *service = session->publisher->service;
    const Place last = session->place;
    const int64_t sequence = place_last_published(&last) + 1;
    TRY(journal_read(service_journal(service), sequence, &session->entry));
    if (!session->entry.size) return send_reset(session);

    const Bytes bytes = buffer_bytes(&session->entry);
    const bool resumes = sequence == last.position.sequence;
    Outgoing outgoing = {
        .service = service,
        .place = {last.epoch, journal_entry_position(sequence, bytes), bytes.size, .to = resumes ? last.to : 0}};
    TRY(journal_entry_parse(bytes, &outgoing.entry));
    if (last.position.hash != (resumes ? outgoing.place.position.hash : outgoing.entry.previous_hash))
        return diverged();
    outgoing.place.steps = bytes.size + changes_in_entry(&outgoing.entry, &outgoing.changes);
    const Status status = send_steps(session, &outgoing);
    free(outgoing.changes);
    if (bytes.size > PIECE_BYTES_MAX) buffer_free(&session->entry);
    return status;
}

static Status survey_own_stream(Session *session, Survey *survey)
{
    const Lineage *lineage = &session->publisher->lineage;
    TRY(stream_survey(&session->broker, lineage->id, survey));
    const int64_t epoch = GREATER(survey->epoch, survey->newest.epoch);
    if (epoch > lineage->epoch)
        return FAIL(STATUS_NOT_PRIMARY,
                    "a follower was promoted or a backup restored, and its epoch %" PRId64
                    " is later than this one's %" PRId64,
                    epoch, lineage->epoch);
    return survey->epoch == lineage->epoch ? STATUS_OK : FAIL(STATUS_BUSY, "the broker has lost the stream");
}

/* On a connection of its own. A primary that is busy sends no pulse, but makes the stream grow. */
static Status listen_for_primary(const Publisher *publisher, uint64_t last, bool *is_alive)
{
    Broker broker;
    Survey survey = {0};
    Status status = broker_connect(publisher->options->broker_settings, &broker);
    if (status == STATUS_OK) status = stream_await_pulse(&broker, publisher->lineage.id, LISTENING_MS, is_alive);
    if (status == STATUS_OK) status = stream_survey(&broker, publisher->lineage.id, &survey);
    broker_close(&broker);
    *is_alive |= survey.last > last;
    return status;
}

/* Only a restore leaves a daemon with a later epoch than its stream's without anyone having asked for a takeover. */
static Status spare_live_primary(Session *session)
{
    Publisher *publisher = session->publisher;
    if (publisher->lineage.role == ROLE_PROMOTED || publisher->options->takes_over) return STATUS_OK;
    Survey survey;
    bool is_alive = false;
    TRY(stream_survey(&session->broker, publisher->lineage.id, &survey));
    if (!survey.exists || survey.epoch >= publisher->lineage.epoch) return STATUS_OK;
    TRY(listen_for_primary(publisher, survey.last, &is_alive));
    publisher->stands_back = is_alive;
    return publisher_check_standing(publisher);
}

static Status begin(Session *session)
{
    Publisher *publisher = session->publisher;
    Survey survey;
    TRY(broker_connect(publisher->options->broker_settings, &session->broker));
    TRY(spare_live_primary(session));
    TRY(stream_claim(&session->broker, &publisher->lineage, &publisher->options->broker));
    TRY(survey_own_stream(session, &survey));
    TRY(broker_check(natsInbox_Create(&session->inbox), "subscribe"));
    TRY(broker_check(
        natsConnection_SubscribeSync(&session->broker.subscription, session->broker.connection, session->inbox),
        "subscribe"));
    session->message_bytes = survey.message_bytes;
    const Sent *expired = &publisher->recent[survey.last % WINDOW];
    if (!survey.newest.epoch && survey.has_max_age && expired->number == survey.last) survey.newest = expired->place;
    session->answered = survey.last;
    note_sent(session, survey.last, &survey.newest);
    if (survey.newest.epoch < publisher->lineage.epoch) return send_reset(session);

    const JournalPosition theirs = survey.newest.position, ours = journal_newest(service_journal(publisher->service));
    if (theirs.sequence > ours.sequence || (theirs.sequence == ours.sequence && theirs.hash != ours.hash))
        return diverged();
    note_stored(publisher, survey.last);
    return STATUS_OK;
}

/* An empty piece, in place of messages that have expired: followers and the next start go by the stream's last. */
static Status send_bookmark(Session *session)
{
    Place place = session->place;
    place.from = place.to;
    return send_message(session, KIND_JOURNAL, "", (Bytes){0}, &place);
}

/* An idle primary must also learn that it was fenced out, or that the broker has forgotten something. */
static Status check_stream(Session *session)
{
    Survey survey;
    TRY(survey_own_stream(session, &survey));
    if (survey.last != session->sent || (!survey.newest.epoch && !survey.has_max_age))
        return FAIL(STATUS_BUSY, "the stream is not as this daemon left it");
    return survey.newest.epoch ? STATUS_OK : send_bookmark(session);
}

static Status publish(Session *session)
{
    Publisher *publisher = session->publisher;
    TRY(begin(session));
    int64_t check_at_us = clock_elapsed_us() + CHECK_PAUSE_US, pulse_at_us = 0;
    for (bool works = false;;) {
        const int64_t now_us = clock_elapsed_us(),
                      newest = journal_newest(service_journal(publisher->service)).sequence;
        const bool stopping = publisher->stop_by_us, has_more = place_last_published(&session->place) < newest;
        const bool awaits = session->answered < session->sent;
        lag_hear(&publisher->lag, newest, publisher->published, now_us);
        /* It is said to work only once the broker has stored a message, or there is none to store. */
        if (has_more && (works || !awaits)) {
            TRY(send_next_entry(session));
            continue;
        }
        if (awaits) TRY(take_answer(session));
        if (!works) trouble_note(&publisher->trouble, STATUS_OK);
        works = true;
        if (awaits) continue;
        if (stopping && journal_newest(service_journal(publisher->service)).sequence == newest) return STATUS_OK;
        if (now_us >= check_at_us) {
            TRY(check_stream(session));
            check_at_us = now_us + CHECK_PAUSE_US;
        }
        if (now_us >= pulse_at_us) {
            TRY(stream_send_pulse(&session->broker, publisher->lineage.id));
            pulse_at_us = now_us + PULSE_PAUSE_US;
        }
        journal_wait(service_journal(publisher->service), newest, IDLE_MS);
    }
}

static void step_down(Publisher *publisher)
{
    if (publisher->stands_back) {
        log_message(LOG_ERROR, "%s", status_detail());
        return;
    }
    log_message(LOG_ERROR, "this daemon is no longer the primary, and refuses writes: %s", status_detail());
    if (lineage_supersede(service_lineage(publisher->service)) != STATUS_OK)
        log_message(LOG_ERROR, "that could not be stored: %s", status_detail());
    else if (publisher->options->primary_count)
        publisher->options->reopen();
}

static bool is_over(const Publisher *publisher)
{
    return publisher->stands_back || lineage_of(service_lineage(publisher->service)).role == ROLE_SUPERSEDED;
}

static void *run(void *argument)
{
    Publisher *publisher = argument;
    while (!is_over(publisher)) {
        Session session = {.publisher = publisher};
        const Status status = publish(&session);
        if (status == STATUS_NOT_PRIMARY)
            step_down(publisher);
        else
            trouble_note(&publisher->trouble, status);
        natsInbox_Destroy(session.inbox);
        broker_close(&session.broker);
        buffer_free(&session.entry);
        buffer_free(&session.text);

        lag_hear(&publisher->lag, journal_newest(service_journal(publisher->service)).sequence, publisher->published,
                 clock_elapsed_us());
        if (!publisher->stop_by_us) usleep(BROKER_RETRY_MS * 1000);
        if (publisher->stop_by_us) break;
    }
    nats_ReleaseThreadMemory();
    return NULL;
}

Publisher *publisher_start(const ClusterOptions *options, Service *service)
{
    JournalPosition start = {0};
    journal_start(service_journal(service), &start);
    Publisher *publisher = memory_alloc(sizeof *publisher);
    *publisher = (Publisher){.options = options,
                             .service = service,
                             .lineage = lineage_of(service_lineage(service)),
                             .trouble = {"edits go on, but are not being published", "edits are being published again",
                                         PTHREAD_MUTEX_INITIALIZER},
                             .lag.lock = PTHREAD_MUTEX_INITIALIZER,
                             .published = start.sequence};
    publisher->thread = thread_start("publisher", run, publisher);
    return publisher;
}

void publisher_stop(Publisher *publisher)
{
    publisher->stop_by_us = clock_elapsed_us() + FINISHING_US;
    pthread_join(publisher->thread, NULL);
    const int64_t left = journal_newest(service_journal(publisher->service)).sequence - publisher->published;
    if (left > 0 && !is_over(publisher))
        log_message(LOG_WARNING, "up to %" PRId64 " writes are not published, and wait for the next start", left);
    free(publisher);
}

bool publisher_has_tried(Publisher *publisher)
{
    return trouble_read(&publisher->trouble, &(Failure){0}) || is_over(publisher);
}

Status publisher_check_standing(const Publisher *publisher)
{
    if (!publisher->stands_back) return STATUS_OK;
    return FAIL(STATUS_NOT_PRIMARY,
                "this daemon was restored from a primary that still runs, so it refuses writes. To replace that one, "
                "restart this with --take-over; to run beside it, restore with --separate");
}

void publisher_report(Publisher *publisher, ClusterReport *report)
{
    const int64_t now_us = clock_elapsed_us(), published = publisher->published;
    report->has_broker = trouble_read(&publisher->trouble, &report->problem) && report->problem.status == STATUS_OK;
    lag_hear(&publisher->lag, report->position.sequence, published, now_us);
    const LagReading lag = lag_read(&publisher->lag, published, now_us);
    report->lag_entries = lag.entries;
    report->lag_us = lag.us;
}
