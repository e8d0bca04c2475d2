#include "api/cluster/stream.h"

#include "service/base/memory.h"

#include <inttypes.h>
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

/* `*info` is NULL if there is no such stream. */
static Status read_info(Broker *broker, const char *lineage, jsStreamInfo **info)
{
    char name[STREAM_NAME_BYTES];
    stream_name(lineage, name);
    jsErrCode code = 0;
    *info = NULL;
    const natsStatus result = js_GetStreamInfo(info, broker->jetstream, name, NULL, &code);
    if (result == NATS_NO_RESPONDERS)
        return FAIL(STATUS_BUSY, "the broker does not offer JetStream; start nats-server with --jetstream");
    return code == JSStreamNotFoundErr ? STATUS_OK : broker_check(result, "look at the stream");
}

static int64_t epoch_of(const jsStreamConfig *config)
{
    const char *last_dot = config->SubjectsLen ? strrchr(config->Subjects[0], '.') : NULL;
    return last_dot ? strtoll(last_dot + 1, NULL, 10) : 0;
}

Status stream_survey(Broker *broker, const char *lineage, Survey *survey)
{
    jsStreamInfo *info;
    *survey = (Survey){0};
    TRY(read_info(broker, lineage, &info));
    if (!info) return STATUS_OK;
    int64_t limit = natsConnection_GetMaxPayload(broker->connection);
    if (info->Config->MaxMsgSize > 0) limit = LESSER(limit, info->Config->MaxMsgSize);
    const bool has_messages = info->State.Msgs > 0;
    *survey = (Survey){.exists = true,
                       .epoch = epoch_of(info->Config),
                       .first = has_messages ? info->State.FirstSeq : info->State.LastSeq + 1,
                       .last = info->State.LastSeq,
                       .message_bytes = (size_t)limit - HEADER_ROOM_BYTES};
    jsStreamInfo_Destroy(info);
    if (limit < LEAST_PAYLOAD_BYTES)
        return FAIL(STATUS_BUSY, "the broker takes messages of %" PRId64 " bytes; raise its max_payload to %d or more",
                    limit, LEAST_PAYLOAD_BYTES);
    return has_messages ? read_place_at(broker, lineage, survey->last, &survey->newest) : STATUS_OK;
}

static Status create(Broker *broker, jsStreamConfig *config, const BrokerOptions *options)
{
    config->Storage = js_FileStorage;
    config->MaxBytes = (int64_t)options->stream_bytes;
    config->Replicas = options->replicas ? options->replicas : CLUSTER_REPLICAS;
    jsErrCode code = 0;
    natsStatus result = js_AddStream(NULL, broker->jetstream, config, NULL, &code);
    if (code == JSStreamReplicasNotSupportedErr && !options->replicas) {
        config->Replicas = 1;
        result = js_AddStream(NULL, broker->jetstream, config, NULL, &code);
    }
    return broker_check(result, "make the stream with --stream-mb and --nats-replicas as they are");
}

/* Whatever an operator has changed in the stream's limits stays. */
Status stream_claim(Broker *broker, const Lineage *lineage, const BrokerOptions *options)
{
    char name[STREAM_NAME_BYTES], subjects[KIND_COUNT][SUBJECT_BYTES];
    const char *list[KIND_COUNT];
    stream_name(lineage->id, name);
    for (MessageKind kind = 0; kind < KIND_COUNT; kind++) {
        stream_subject(lineage, kind, "*", subjects[kind]);
        list[kind] = subjects[kind];
    }

    jsStreamInfo *info;
    TRY(read_info(broker, lineage->id, &info));
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    if (info) config = *info->Config;
    const int64_t epoch = epoch_of(&config);
    config.Name = name;
    config.Subjects = list;
    config.SubjectsLen = KIND_COUNT;
    Status status = STATUS_OK;
    if (!info)
        status = create(broker, &config, options);
    else if (epoch < lineage->epoch)
        status = broker_check(js_UpdateStream(NULL, broker->jetstream, &config, NULL, NULL), "take over the stream");
    jsStreamInfo_Destroy(info);
    return status;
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
