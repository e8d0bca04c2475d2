#include "api/cluster/cluster.h"

#include "api/cluster/follower_state.h"
#include "api/cluster/inquiry.h"
#include "api/cluster/publisher.h"
#include "api/cluster/relay.h"
#include "api/wire/json_out.h"
#include "service/base/text.h"
#include "service/runtime/clock.h"
#include "service/runtime/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { SETTLE_US = 3000000, SETTLE_PAUSE_US = 10000 };

struct Cluster {
    const ClusterOptions *options;
    Service *service;
    Publisher *publisher; /* at most one of these two is set */
    Follower *follower;
    Board *board;
    Relay *relay;
};

Status cluster_prepare(ClusterOptions *options)
{
    return options->broker.url_count ? broker_settings_create(&options->broker, &options->broker_settings) : STATUS_OK;
}

void cluster_release(ClusterOptions *options)
{
    broker_settings_free(options->broker_settings);
    options->broker_settings = NULL;
    broker_release_library();
}

Status cluster_confirm_role(const ClusterOptions *options, Service *service, bool *reopens)
{
    const Lineage own = lineage_of(service_lineage(service));
    *reopens = false;
    if (own.role != ROLE_PROMOTED || !options->primary_count) return STATUS_OK;
    Uplink *uplink = uplink_start();
    for (size_t i = 0; i < options->primary_count && !*reopens; i++) {
        Answer answer;
        *reopens = inquiry_ask(uplink, options->tokens, &options->primaries[i], &answer) == STATUS_OK &&
                   answer.part == PART_PRIMARY && strcmp(answer.lineage.id, own.id) == 0 &&
                   answer.lineage.epoch >= own.epoch;
    }
    uplink_stop(uplink);
    if (*reopens) return lineage_supersede(service_lineage(service));
    log_message(LOG_INFO, "this daemon was promoted, so it is the primary in spite of --follow");
    return STATUS_OK;
}

Cluster *cluster_start(const ClusterOptions *options, Service *service)
{
    Cluster *cluster = memory_alloc(sizeof *cluster);
    *cluster =
        (Cluster){.options = options, .service = service, .board = board_create(options->broker_settings != NULL)};
    if (options->broker_settings) cluster->relay = relay_start(options->broker_settings, service, cluster->board);
    if (lineage_follows(service_lineage(service)))
        cluster->follower = follower_start(options, service);
    else if (options->broker_settings)
        cluster->publisher = publisher_start(options, service);
    return cluster;
}

Status cluster_settle(Cluster *cluster, bool at_start_up, bool *reopens)
{
    for (const int64_t until_us = clock_elapsed_us() + SETTLE_US; clock_elapsed_us() < until_us;
         usleep(SETTLE_PAUSE_US)) {
        bool settled = true;
        if (cluster->publisher) settled = publisher_has_tried(cluster->publisher);
        const Status status = cluster->follower ? follower_settle(cluster->follower, &settled) : STATUS_OK;
        if (at_start_up) TRY(status);
        if (settled) break;
    }
    *reopens = cluster->follower && cluster->follower->retired;
    return STATUS_OK;
}

void cluster_wind_down(Cluster *cluster)
{
    if (cluster->follower) uplink_wind_down(cluster->follower->uplink);
}

void cluster_stop(Cluster *cluster)
{
    if (!cluster) return;
    relay_stop(cluster->relay);
    board_destroy(cluster->board);
    if (cluster->publisher) publisher_stop(cluster->publisher);
    if (cluster->follower) follower_stop(cluster->follower);
    free(cluster);
}

Board *cluster_board(const Cluster *cluster)
{
    return cluster->board;
}

Follower *cluster_follower(const Cluster *cluster)
{
    return cluster->follower;
}

static Part part_of(const Cluster *cluster)
{
    if (cluster->follower) return PART_FOLLOWER;
    if (lineage_of(service_lineage(cluster->service)).role == ROLE_SUPERSEDED) return PART_SUPERSEDED;
    if (!cluster->publisher) return PART_ALONE;
    return publisher_check_standing(cluster->publisher) == STATUS_OK ? PART_PRIMARY : PART_SUPERSEDED;
}

Status cluster_check_write(const Cluster *cluster, const char *forwarded_for)
{
    const Part part = part_of(cluster);
    if (cluster->publisher) TRY(publisher_check_standing(cluster->publisher));
    if (part == PART_SUPERSEDED)
        return FAIL(STATUS_NOT_PRIMARY,
                    "another daemon has taken over from this one as the primary, so send writes there. Start this one "
                    "with --follow; or, to go on from its worlds, run voxeld restore on its worlds.mdb");
    if (!forwarded_for ||
        (part == PART_PRIMARY && strcmp(forwarded_for, lineage_of(service_lineage(cluster->service)).id) == 0))
        return STATUS_OK;
    return FAIL(STATUS_NOT_PRIMARY, "the write was forwarded to a daemon that is not the primary of these worlds, and "
                                    "was not made; try again shortly");
}

void cluster_position(const Cluster *cluster, char text[POSITION_TEXT_BYTES])
{
    snprintf(text, POSITION_TEXT_BYTES, "%" PRId64 " %" PRId64, lineage_of(service_lineage(cluster->service)).epoch,
             journal_newest(service_journal(cluster->service)).sequence);
}

ClusterReport cluster_report(Cluster *cluster)
{
    ClusterReport report = {.part = part_of(cluster),
                            .lineage = lineage_of(service_lineage(cluster->service)),
                            .position = journal_newest(service_journal(cluster->service)),
                            .has_tokens = cluster->options->tokens->secret != NULL};
    if (cluster->follower) follower_report(cluster->follower, &report);
    if (report.part == PART_PRIMARY) publisher_report(cluster->publisher, &report);
    if (report.part == PART_SUPERSEDED) failure_capture(&report.unready, cluster_check_write(cluster, NULL));
    if (report.problem.status == STATUS_OK) report.problem = report.unready;
    return report;
}

void cluster_report_to_json(Buffer *out, const ClusterReport *report)
{
    const bool has_lineage = report->lineage.id[0];
    char stream[STREAM_NAME_BYTES], hash[17] = "";
    text_put_hex(hash, report->position.hash);
    stream_name(report->lineage.id, stream);
    out_open(out, NULL, '{');
    out_text(out, "role", part_names[report->part]);
    out_text(out, "lineage", has_lineage ? report->lineage.id : NULL);
    out_integer(out, "epoch", report->lineage.epoch);
    out_integer(out, "sequence", report->position.sequence);
    out_text(out, "hash", hash);
    out_text(out, "stream", has_lineage && report->part != PART_ALONE ? stream : NULL);
    out_bool(out, "broker", report->has_broker);
    out_text(out, "primary", report->primary ? report->primary->url : NULL);
    out_open(out, "lag", '{');
    out_integer(out, "entries", report->lag_entries);
    const int64_t lag_ms = report->lag_us / 1000;
    out_number(out, "seconds", (double)lag_ms / 1000);
    out_close(out, '}');
    out_bool(out, "ready", report->unready.status == STATUS_OK);
    out_text(out, "problem", report->problem.status == STATUS_OK ? NULL : report->problem.detail);
    out_bool(out, "tokens", report->has_tokens);
    out_close(out, '}');
}

Status cluster_promote(Cluster *cluster, bool force, ClusterReport *report)
{
    if (cluster->follower) return promotion_run(cluster->follower, force, report);
    *report = cluster_report(cluster);
    if (report->part != PART_SUPERSEDED) return STATUS_OK;
    if (cluster->publisher && publisher_check_standing(cluster->publisher) != STATUS_OK) return STATUS_INVALID;
    return FAIL(STATUS_INVALID,
                "this daemon was the primary before another took over; start it with --follow, and then promote it");
}
