#include "api/cluster/stream.h"

#include "service/base/memory.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

#define PLACE_HEADER "Voxeld-Place"

enum {
    CLUSTER_REPLICAS = 3,
    HEADER_ROOM_BYTES = 1024,
    LEAST_PAYLOAD_BYTES = 32 << 10, /* a commit's note and meta must fit */
    PENDING_BYTES_MAX = 128 << 20,  /* well over what flow control lets through */
    HEARTBEAT_SECONDS = 5,
};

const char *const kind_names[KIND_COUNT] = {"world", "blocks", "texture", "diff", "reset", "journal"};

void stream_name(const char *lineage, char name[STREAM_NAME_BYTES])
{
    snprintf(name, STREAM_NAME_BYTES, "voxeld-%s", lineage);
}

void stream_subject(const Lineage *lineage, MessageKind kind, const char *world_id, char subject[SUBJECT_BYTES])
{
    snprintf(subject, SUBJECT_BYTES, "voxeld.%s.%s.%s.%" PRId64, lineage->id, kind_names[kind],
             *world_id ? world_id : "-", lineage->epoch);
}

Status stream_set_place(natsMsg *message, const Place *place)
{
    char text[160];
    snprintf(text, sizeof text, "%" PRId64 " %" PRId64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64,
             place->epoch, place->position.sequence, place->position.hash, place->size, place->steps, place->from,
             place->to);
    return broker_check(natsMsgHeader_Set(message, PLACE_HEADER, text), "make a message");
}

Status stream_read_place(natsMsg *message, Place *place)
{
    const char *text = "";
    natsMsgHeader_Get(message, PLACE_HEADER, &text);
    uint64_t numbers[7] = {0};
    size_t count = 0;
    for (char *end; text && *text && count < COUNT_OF(numbers); text = end) numbers[count++] = strtoull(text, &end, 10);
    *place =
        (Place){(int64_t)numbers[0], {(int64_t)numbers[1], numbers[2]}, numbers[3], numbers[4], numbers[5], numbers[6]};
    if (count == COUNT_OF(numbers) && place->epoch > 0 && place->position.sequence >= 0 && place->from <= place->to &&
        place->to <= place->steps && place->size <= place->steps)
        return STATUS_OK;
    return FAIL(STATUS_BUSY, "the stream holds a message that is not voxeld's; purge the stream, and let nothing else "
                             "publish to its subjects");
}

static Status read_place_at(Broker *broker, const char *lineage, uint64_t number, Place *place)
{
    char name[STREAM_NAME_BYTES];
    stream_name(lineage, name);
    natsMsg *message = NULL;
    TRY(broker_check(js_GetMsg(&message, broker->jetstream, name, number, NULL, NULL), "read the stream"));
    const Status status = stream_read_place(message, place);
    natsMsg_Destroy(message);
    return status;
}

static void api_subject(const char *verb, const char *lineage, char subject[SUBJECT_BYTES])
{
    char name[STREAM_NAME_BYTES];
    stream_name(lineage, name);
    snprintf(subject, SUBJECT_BYTES, "$JS.API.STREAM.%s.%s", verb, name);
}

static int64_t integer_in(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

/* Settings go to and fro as plain JSON, as libnats cannot send back what it has read: it crashes on a placement by
 * tags, escapes no text, and drops what it does not know. The caller releases `*reply`, which is NULL after a failure
 * or if there is no such stream. */
static Status call_api(Broker *broker, const char *verb, const char *lineage, const char *body, const char *doing,
                       json_t **reply)
{
    char subject[SUBJECT_BYTES];
    api_subject(verb, lineage, subject);
    natsMsg *message = NULL;
    *reply = NULL;
    const natsStatus result =
        natsConnection_RequestString(&message, broker->connection, subject, body, BROKER_TIMEOUT_MS);
    if (result == NATS_NO_RESPONDERS)
        return FAIL(STATUS_BUSY, "the broker does not offer JetStream; start nats-server with --jetstream");
    TRY(broker_check(result, doing));
    json_t *root = json_loadb(natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message), JSON_ALLOW_NUL, NULL);
    natsMsg_Destroy(message);

    const json_t *error = json_object_get(root, "error");
    const char *cause = json_string_value(json_object_get(error, "description"));
    Status status = STATUS_OK;
    if (!error && json_is_object(json_object_get(root, "config")))
        *reply = json_incref(root);
    else if (integer_in(error, "err_code") != JSStreamNotFoundErr)
        status = FAIL(STATUS_BUSY, "cannot %s: %s", doing, cause ? cause : "the reply is not JetStream's");
    json_decref(root);
    return status;
}

static Status read_info(Broker *broker, const char *lineage, json_t **info)
{
    return call_api(broker, "INFO", lineage, "", "look at the stream", info);
}

static int64_t epoch_of(const json_t *config)
{
    const char *subject = json_string_value(json_array_get(json_object_get(config, "subjects"), 0));
    const char *last_dot = subject ? strrchr(subject, '.') : NULL;
    return last_dot ? strtoll(last_dot + 1, NULL, 10) : 0;
}

Status stream_survey(Broker *broker, const char *lineage, Survey *survey)
{
    json_t *info;
    *survey = (Survey){0};
    TRY(read_info(broker, lineage, &info));
    if (!info) return STATUS_OK;
    const json_t *config = json_object_get(info, "config"), *state = json_object_get(info, "state");
    int64_t limit = natsConnection_GetMaxPayload(broker->connection);
    if (integer_in(config, "max_msg_size") > 0) limit = LESSER(limit, integer_in(config, "max_msg_size"));
    const bool has_messages = integer_in(state, "messages") > 0;
    const uint64_t last = (uint64_t)integer_in(state, "last_seq");
    *survey = (Survey){.exists = true,
                       .has_max_age = integer_in(config, "max_age") > 0,
                       .epoch = epoch_of(config),
                       .first = has_messages ? (uint64_t)integer_in(state, "first_seq") : last + 1,
                       .last = last,
                       .message_bytes = (size_t)limit - HEADER_ROOM_BYTES};
    json_decref(info);
    if (limit < LEAST_PAYLOAD_BYTES)
        return FAIL(STATUS_BUSY, "the broker takes messages of %" PRId64 " bytes; raise its max_payload to %d or more",
                    limit, LEAST_PAYLOAD_BYTES);
    return has_messages ? read_place_at(broker, lineage, survey->last, &survey->newest) : STATUS_OK;
}

static Status create(Broker *broker, const char *lineage, const char **subjects, const BrokerOptions *options)
{
    char name[STREAM_NAME_BYTES];
    stream_name(lineage, name);
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = name;
    config.Subjects = subjects;
    config.SubjectsLen = KIND_COUNT;
    config.Storage = js_FileStorage;
    config.MaxBytes = (int64_t)options->stream_bytes;
    config.Replicas = options->replicas ? options->replicas : CLUSTER_REPLICAS;
    jsErrCode code = 0;
    natsStatus result = js_AddStream(NULL, broker->jetstream, &config, NULL, &code);
    if (code == JSStreamReplicasNotSupportedErr && !options->replicas) {
        config.Replicas = 1;
        result = js_AddStream(NULL, broker->jetstream, &config, NULL, &code);
    }
    return broker_check(result, "make the stream with --stream-mb and --nats-replicas as they are");
}

/* All else that an operator has set stays. */
static Status replace_subjects(Broker *broker, const char *lineage, const char **subjects, json_t *config)
{
    json_t *list = json_array(), *reply;
    for (MessageKind kind = 0; kind < KIND_COUNT; kind++) json_array_append_new(list, json_string(subjects[kind]));
    json_object_set_new(config, "subjects", list);
    char *body = json_dumps(config, JSON_COMPACT);
    Status status = call_api(broker, "UPDATE", lineage, body, "take over the stream", &reply);
    if (status == STATUS_OK && !reply) status = FAIL(STATUS_BUSY, "the broker has lost the stream");
    json_decref(reply);
    free(body);
    return status;
}

Status stream_claim(Broker *broker, const Lineage *lineage, const BrokerOptions *options)
{
    char texts[KIND_COUNT][SUBJECT_BYTES];
    const char *subjects[KIND_COUNT];
    for (MessageKind kind = 0; kind < KIND_COUNT; kind++) {
        stream_subject(lineage, kind, "*", texts[kind]);
        subjects[kind] = texts[kind];
    }
    json_t *info;
    TRY(read_info(broker, lineage->id, &info));
    if (!info) return create(broker, lineage->id, subjects, options);
    json_t *config = json_object_get(info, "config");
    const Status status =
        epoch_of(config) < lineage->epoch ? replace_subjects(broker, lineage->id, subjects, config) : STATUS_OK;
    json_decref(info);
    return status;
}

static void pulse_inbox(const char *lineage, char inbox[SUBJECT_BYTES])
{
    snprintf(inbox, SUBJECT_BYTES, "_INBOX.voxeld.%s", lineage);
}

/* A daemon need not be allowed to publish to any subject that another may subscribe to. So it asks the broker a
 * question, and has the answer sent to an inbox that all know. */
Status stream_send_pulse(Broker *broker, const char *lineage)
{
    char subject[SUBJECT_BYTES], inbox[SUBJECT_BYTES];
    api_subject("INFO", lineage, subject);
    pulse_inbox(lineage, inbox);
    return broker_check(natsConnection_PublishRequestString(broker->connection, subject, inbox, ""), "publish");
}

Status stream_await_pulse(Broker *broker, const char *lineage, int timeout_ms, bool *has_come)
{
    char inbox[SUBJECT_BYTES];
    pulse_inbox(lineage, inbox);
    TRY(broker_check(natsConnection_SubscribeSync(&broker->subscription, broker->connection, inbox), "subscribe"));
    natsMsg *pulse = NULL;
    const natsStatus result = natsSubscription_NextMsg(&pulse, broker->subscription, timeout_ms);
    natsMsg_Destroy(pulse);
    *has_come = result == NATS_OK;
    return result == NATS_TIMEOUT ? STATUS_OK : broker_check(result, "listen for a primary");
}

static bool is_after(const Place *place, int64_t epoch, int64_t sequence)
{
    return place->epoch != epoch ? place->epoch > epoch : place->position.sequence > sequence;
}

Status stream_locate(Broker *broker, const Lineage *lineage, const Survey *survey, int64_t sequence, uint64_t *number,
                     bool *has_gap)
{
    *number = survey->last + 1;
    *has_gap = false;
    if (!is_after(&survey->newest, lineage->epoch, sequence)) return STATUS_OK;

    Place found = survey->newest;
    uint64_t low = survey->first, high = survey->last;
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        Place place;
        TRY(read_place_at(broker, lineage->id, middle, &place));
        if (is_after(&place, lineage->epoch, sequence)) {
            found = place;
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    *number = high;
    *has_gap =
        found.epoch != lineage->epoch || found.position.sequence != sequence + 1 || found.from > 0 || !found.size;
    return STATUS_OK;
}

/* The consumer keeps no state worth having: it acknowledges nothing, and goes when its connection does. */
Status stream_subscribe(Broker *broker, const char *lineage, uint64_t number)
{
    char name[STREAM_NAME_BYTES], filter[SUBJECT_BYTES];
    stream_name(lineage, name);
    snprintf(filter, sizeof filter, "voxeld.%s.%s.>", lineage, kind_names[KIND_JOURNAL]);
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = name;
    options.Config.OptStartSeq = number;
    options.Config.AckPolicy = js_AckNone;
    options.Config.FlowControl = true;
    options.Config.Heartbeat = HEARTBEAT_SECONDS * INT64_C(1000000000);
    options.Config.MemoryStorage = true;
    options.Config.Replicas = 1;
    TRY(broker_check(js_SubscribeSync(&broker->subscription, broker->jetstream, filter, NULL, &options, NULL),
                     "subscribe to the stream"));
    natsSubscription_SetPendingLimits(broker->subscription, -1, PENDING_BYTES_MAX);
    return STATUS_OK;
}
