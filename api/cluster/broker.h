/* broker.h: one connection to NATS, through libnats. Private to this folder.
 *
 * libnats is told not to reconnect. After any failure its user connects anew and looks at the stream afresh, which is
 * also what it does at start-up, so there is only one way to recover.
 * Threads: the settings are for any; a connection is for one at a time. */
#pragma once

#include "api/cluster/options.h"

#include <nats/nats.h>

enum { BROKER_TIMEOUT_MS = 2000, BROKER_RETRY_MS = 250 };

typedef struct {
    natsConnection *connection;
    jsCtx *jetstream;
    natsSubscription *subscription; /* at most one, which lasts until broker_close() */
} Broker;

/* Reads the files that the options name. It changes the environment for a moment, so no other thread may be running. */
Status broker_settings_create(const BrokerOptions *options, BrokerSettings **created);
/* NULL is ignored. */
void broker_settings_free(BrokerSettings *settings);
/* Ends libnats's own threads, if it has any. */
void broker_release_library(void);

/* broker_close() is safe after a failure. */
Status broker_connect(const BrokerSettings *settings, Broker *broker);
void broker_close(Broker *broker);

/* Turns the result of this thread's last call of libnats into STATUS_BUSY. `doing` is as in "read the stream". */
Status broker_check(natsStatus result, const char *doing);
