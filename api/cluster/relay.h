/* relay.h: carries presence between the daemons of a lineage, as plain NATS messages that no stream stores. It has a
 * connection and a thread of its own, so it neither waits for the journal nor holds that up.
 * Private to this folder. Threads: start and stop from one. */
#pragma once

#include "api/cluster/options.h"
#include "api/presence/board.h"

typedef struct Relay Relay;

/* All are borrowed. */
Relay *relay_start(const BrokerSettings *settings, Service *service, Board *board);
/* NULL is ignored. */
void relay_stop(Relay *relay);
