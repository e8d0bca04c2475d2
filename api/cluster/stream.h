/* stream.h: a lineage's JetStream stream. docs/change-feed.md has its subjects and messages. Private to this folder.
 *
 * The stream takes only subjects that end in the current epoch. That is the fence: once a later epoch has claimed it,
 * the broker itself stores nothing from an earlier one. Every message says where it stands in the journal, and they lie
 * in that order, so a primary or a follower finds its place by looking, and keeps no record of its own of the broker.
 * Threads: the connection's. */
#pragma once

#include "api/cluster/broker.h"
#include "service/database/journal.h"

enum { STREAM_NAME_BYTES = 32, SUBJECT_BYTES = 128 };

typedef enum { KIND_WORLD, KIND_BLOCKS, KIND_TEXTURE, KIND_DIFF, KIND_RESET, KIND_JOURNAL, KIND_COUNT } MessageKind;

extern const char *const kind_names[KIND_COUNT];

/* Publishing an entry takes `steps`: one for each of its `size` bytes, and then one for each change in it. A message
 * holds those from `from` up to, not including, `to`. A reset has none, and stands at the position before the next
 * entry. */
typedef struct {
    int64_t epoch;
    JournalPosition position;
    uint64_t size, steps, from, to;
} Place;

/* Of a stream that ends at this place: the last entry whose pieces are all in it, which followers can apply. */
static inline int64_t place_last_replayable(const Place *place)
{
    return place->position.sequence - (place->to < place->size);
}

/* The last whose JSON is all in it too. */
static inline int64_t place_last_published(const Place *place)
{
    return place->position.sequence - (place->to < place->steps);
}

typedef struct {
    bool exists;
    bool has_max_age;     /* so it empties by itself */
    int64_t epoch;        /* that its subjects take */
    uint64_t first, last; /* the broker's own numbers for its messages */
    Place newest;         /* all zero if it has no messages */
    size_t message_bytes; /* the most that a payload may have */
} Survey;

void stream_name(const char *lineage, char name[STREAM_NAME_BYTES]);
/* `world_id` may be empty. */
void stream_subject(const Lineage *lineage, MessageKind kind, const char *world_id, char subject[SUBJECT_BYTES]);
Status stream_set_place(natsMsg *message, const Place *place);
Status stream_read_place(natsMsg *message, Place *place);

Status stream_survey(Broker *broker, const char *lineage, Survey *survey);
/* Makes the stream if there is none, and fences out earlier epochs. A stream of a later one is left as it is. */
Status stream_claim(Broker *broker, const Lineage *lineage, const BrokerOptions *options);

/* An idle primary shows that it is alive by pulses, which the stream does not store. Waiting for one takes the
 * connection's subscription. */
Status stream_send_pulse(Broker *broker, const char *lineage);
Status stream_await_pulse(Broker *broker, const char *lineage, int timeout_ms, bool *has_come);

/* The number of the first message after a position in the lineage's epoch, or of the next to come. `has_gap` is set if
 * that message is not the beginning of the next entry. */
Status stream_locate(Broker *broker, const Lineage *lineage, const Survey *survey, int64_t sequence, uint64_t *number,
                     bool *has_gap);
/* Subscribes the connection to the pieces of the journal, from a message's number on. */
Status stream_subscribe(Broker *broker, const char *lineage, uint64_t number);
