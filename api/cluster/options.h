/* options.h: how a daemon's part in a cluster is set, and what is reported of it. Threads: plain values. */
#pragma once

#include "api/access/token.h"
#include "api/remote/address.h"
#include "service/service.h"

typedef struct BrokerSettings BrokerSettings;
typedef struct Follower Follower;

enum { CLUSTER_URLS_MAX = 32 };

/* The texts must outlive the cluster. All but `urls` may be NULL. */
typedef struct {
    const char *urls[CLUSTER_URLS_MAX];
    size_t url_count; /* 0 for a daemon that is alone */
    const char *token, *user, *password, *credentials_path;
    const char *ca_path, *certificate_path, *key_path;
    int replicas; /* 0 for three, or one on a lone node */
    uint64_t stream_bytes;
} BrokerOptions;

typedef struct {
    BrokerOptions broker;
    BrokerSettings *broker_settings;     /* see cluster_prepare() */
    Address primaries[CLUSTER_URLS_MAX]; /* a follower uses whichever is the primary */
    size_t primary_count;
    const TokenRules *tokens; /* its own, by which it also signs what it asks of others */
    int max_lag_seconds;
    bool takes_over;      /* once restored, also from a primary that is alive */
    void (*reopen)(void); /* asks for the service to be closed and opened again; it must not wait for that */
} ClusterOptions;

typedef enum { PART_ALONE, PART_PRIMARY, PART_FOLLOWER, PART_SUPERSEDED, PART_COUNT } Part;

static const char *const part_names[PART_COUNT] = {"alone", "primary", "follower", "superseded"};

typedef struct {
    Part part;
    Lineage lineage;
    JournalPosition position;
    bool has_broker, has_tokens;
    const Address *primary; /* NULL unless one answers */
    int64_t lag_entries, lag_us;
    size_t waits;    /* requests and socket messages that a follower holds until it has caught up */
    Failure unready; /* why it should be sent no requests, if so */
    Failure problem; /* that, or else whatever keeps it from publishing or following */
} ClusterReport;

/* Once, before any thread starts. It makes `broker_settings`, and fails for a setting that is unusable. */
Status cluster_prepare(ClusterOptions *options);
/* Once no cluster will be started again. It is safe whether or not the options were prepared. */
void cluster_release(ClusterOptions *options);
