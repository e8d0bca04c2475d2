/* cluster.h: a daemon's dealings with other daemons: none, publishing its journal, or following another's.
 * docs/replication.md describes them for operators.
 *
 * A daemon changes role, or starts over from a backup, by closing its service and opening it again in the same process.
 * Threads: start, settle and stop from one; the rest from any. */
#pragma once

#include "api/cluster/options.h"
#include "api/presence/board.h"

typedef struct Cluster Cluster;

/* At start-up, before the daemon listens. One that was promoted stays the primary in spite of --follow, unless a daemon
 * named there is: then its directory is a copy, or has been taken over from. `reopens` is set if it must now follow. */
Status cluster_confirm_role(const ClusterOptions *options, Service *service, bool *reopens);
/* The options must outlive it. Whatever fails is tried again and again. */
Cluster *cluster_start(const ClusterOptions *options, Service *service);
/* Waits briefly for the first word from the broker or the primary. `at_start_up`, it fails if that shows a mistake in
 * the settings of a new follower. `reopens` is set if there is no use in serving. */
Status cluster_settle(Cluster *cluster, bool at_start_up, bool *reopens);
/* Gives the writes that are being forwarded a last few seconds, so that the server can stop. */
void cluster_wind_down(Cluster *cluster);
/* A primary first publishes what it can. NULL is ignored. */
void cluster_stop(Cluster *cluster);

Board *cluster_board(const Cluster *cluster);
/* NULL unless it follows. */
Follower *cluster_follower(const Cluster *cluster);
/* Whether this daemon may take a write, to make or to forward. `forwarded_for` is the lineage that a follower named,
 * or NULL. */
Status cluster_check_write(const Cluster *cluster, const char *forwarded_for);
/* "epoch sequence": what a follower must reach to show the writes that have been answered. */
enum { POSITION_TEXT_BYTES = 48 };
void cluster_position(const Cluster *cluster, char text[POSITION_TEXT_BYTES]);
ClusterReport cluster_report(Cluster *cluster);
void cluster_report_to_json(Buffer *out, const ClusterReport *report);

/* Makes a follower the primary, which it is once it has reopened; `report` says so already. It may take seconds. */
Status cluster_promote(Cluster *cluster, bool force, ClusterReport *report);
