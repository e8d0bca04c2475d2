#include "api/cluster/relay.h"

#include "api/cluster/stream.h"
#include "service/runtime/clock.h"
#include "service/runtime/thread.h"

#include <stdio.h>

enum { ROUND_MS = 100, RETRY_US = 1000000 };
/* Every broker takes this much. A larger troupe goes alone. */
enum { SHARED_MESSAGE_BYTES_MAX = 32 << 10 };

struct Relay {
    const BrokerSettings *settings;
    Service *service;
    Board *board;
    Broker broker;
    char subject[SUBJECT_BYTES];
    int64_t retry_us;
    Ticker *ticker;
};

static bool join(Relay *relay)
{
    const Lineage lineage = lineage_of(service_lineage(relay->service));
    snprintf(relay->subject, sizeof relay->subject, "voxeld.%s.presence", lineage.id);
    return lineage.id[0] && broker_connect(relay->settings, &relay->broker) == STATUS_OK &&
           natsConnection_SubscribeSync(&relay->broker.subscription, relay->broker.connection, relay->subject) ==
               NATS_OK;
}

static bool hear(Relay *relay)
{
    int waiting = 0;
    if (natsSubscription_GetPending(relay->broker.subscription, &waiting, NULL) != NATS_OK) return false;
    for (natsMsg *message;
         waiting-- > 0 && natsSubscription_NextMsg(&message, relay->broker.subscription, 0) == NATS_OK;) {
        Reader reader =
            reader_over((Bytes){(const uint8_t *)natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message)});
        for (const Troupe *troupe; (troupe = troupe_decode(&reader));) board_hear(relay->board, troupe);
        natsMsg_Destroy(message);
    }
    return true;
}

/* Without a connection it goes nowhere, and is repeated within a second. */
static void tell(Relay *relay)
{
    const Troupe **troupes = NULL;
    size_t count = 0;
    Buffer message = {0};
    board_collect(relay->board, &troupes, &count);
    for (size_t i = 0; i < count; i++) {
        troupe_encode(troupes[i], &message);
        shared_release(troupes[i]);
        if (i + 1 < count && message.size + troupes[i + 1]->shared.bytes <= SHARED_MESSAGE_BYTES_MAX) continue;
        if (relay->broker.subscription)
            natsConnection_Publish(relay->broker.connection, relay->subject, message.data, (int)message.size);
        message.size = 0;
    }
    buffer_free(&message);
    free((void *)troupes);
}

/* The journal's own connection tells the log of a broker that is away. */
static void run_round(void *context)
{
    Relay *relay = context;
    if (relay->broker.subscription ? !hear(relay) : clock_elapsed_us() >= relay->retry_us && !join(relay)) {
        broker_close(&relay->broker);
        relay->retry_us = clock_elapsed_us() + RETRY_US;
    }
    tell(relay);
}

Relay *relay_start(const BrokerSettings *settings, Service *service, Board *board)
{
    Relay *relay = memory_copy(&(Relay){settings, service, .board = board}, sizeof *relay);
    relay->ticker = ticker_start("relay", ROUND_MS, run_round, relay);
    return relay;
}

void relay_stop(Relay *relay)
{
    if (!relay) return;
    ticker_stop(relay->ticker);
    tell(relay);
    broker_close(&relay->broker);
    free(relay);
}
