/* cluster_flags.h: the settings of `voxeld serve` for a primary or a follower. Threads: the main one. */
#pragma once

#include "api/cluster/cluster.h"
#include "api/command/command.h"

/* clang-format off */
#define CLUSTER_FLAGS                                                                                       \
    {"nats", "URL,URL", NULL, "Publish every write to this NATS JetStream broker, or follow through it"},   \
    {"follow", "URL,URL", NULL, "Be a follower of whichever of these daemons is the primary"},              \
    {"follow-ca-file", "FILE", NULL, "For https: trust these certificates, in place of the system's"},      \
    {"take-over", NULL, NULL, "After a restore: replace the primary even if it still runs"},                \
    {"max-lag", "SECONDS", "10", "A follower that is further behind is not ready"},                         \
    {"journal-mb", "N", "256", "The cap on writes that wait to be published"},                              \
    {"stream-mb", "N", "1024", "The size of the stream, when the primary makes it"},                        \
    {"nats-replicas", "N", NULL, "Its copies in the broker (default: 3, or 1 on a lone node)"},             \
    {"nats-credentials", "FILE", NULL, "A .creds file for the broker"},                                     \
    {"nats-ca-file", "FILE", NULL, "Use TLS with the broker, and trust only these certificates"},           \
    {"nats-cert-file", "FILE", NULL, "Show the broker this certificate"},                                   \
    {"nats-key-file", "FILE", NULL, "Its key, unless that is in the same file"}
/* clang-format on */

/* Fills in all but the secret and `reopen`, and the service's part. The options borrow from the arguments. */
Status cluster_flags_read(const Arguments *arguments, ClusterOptions *options, ServiceOptions *service);
