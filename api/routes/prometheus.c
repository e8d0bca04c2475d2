#include "api/routes/prometheus.h"

#include "service/base/simd.h"
#include "service/runtime/resident.h"

#include <inttypes.h>
#include <time.h>

/* By Prometheus's convention, a counter's name ends in _total. */
static void put_head(Buffer *out, const char *name, const char *type, const char *help)
{
    buffer_printf(out, "# HELP voxeld_%s %s\n# TYPE voxeld_%s %s\n", name, help, name,
                  type                     ? type
                  : strstr(name, "_total") ? "counter"
                                           : "gauge");
}

static void put_one(Buffer *out, const char *name, double value, const char *help)
{
    put_head(out, name, NULL, help);
    buffer_printf(out, "voxeld_%s %.15g\n", name, value);
}

static void open_route_line(Buffer *out, const char *name, const Route *route)
{
    buffer_printf(out, "voxeld_%s{method=\"%s\",route=\"%s\"", name, route ? route->method : "other",
                  route ? route->pattern : "other");
}

static void put_durations(Buffer *out, const RouteCounts *counts, const Route *route)
{
    uint64_t by_bound[DURATION_BUCKETS + 1], total = 0;
    for (int bucket = 0; bucket <= DURATION_BUCKETS; bucket++) by_bound[bucket] = total += counts->by_duration[bucket];
    if (total == 0) return;
    for (int bucket = 0; bucket <= DURATION_BUCKETS; bucket++) {
        open_route_line(out, "request_duration_seconds_bucket", route);
        if (bucket < DURATION_BUCKETS)
            buffer_printf(out, ",le=\"%g\"} %" PRIu64 "\n", (double)duration_bounds_us[bucket] / 1e6, by_bound[bucket]);
        else
            buffer_printf(out, ",le=\"+Inf\"} %" PRIu64 "\n", total);
    }
    open_route_line(out, "request_duration_seconds_sum", route);
    buffer_printf(out, "} %.6f\n", (double)counts->total_us / 1e6);
    open_route_line(out, "request_duration_seconds_count", route);
    buffer_printf(out, "} %" PRIu64 "\n", total);
}

/* NULL stands for the requests that match none. */
static const Route *route_at(const Site *site, size_t number)
{
    return number < site->table.count ? &site->table.routes[number] : NULL;
}

static void put_requests(Buffer *out, const Site *site)
{
    put_head(out, "requests_total", NULL, "HTTP requests answered, by route and class of status.");
    for (size_t number = 0; number <= site->table.count; number++)
        for (int digit = 1; digit < STATUS_CLASSES; digit++) {
            const uint64_t count = site->traffic->counts[number].by_class[digit];
            if (count == 0) continue;
            open_route_line(out, "requests_total", route_at(site, number));
            buffer_printf(out, ",status=\"%dxx\"} %" PRIu64 "\n", digit, count);
        }
    put_head(out, "request_duration_seconds", "histogram", "From a request's head until its reply is ready.");
    for (size_t number = 0; number <= site->table.count; number++)
        put_durations(out, &site->traffic->counts[number], route_at(site, number));
    put_one(out, "http_connections", site->traffic->connections, "Open HTTP connections.");
    put_one(out, "requests_in_progress", site->traffic->suspended, "Requests that are queued or being worked on.");
    put_one(out, "request_memory_bytes", (double)site->traffic->memory_bytes, "Large bodies and replies on their way.");
}

static void put_work(Buffer *out)
{
    static const char *const counters[COUNTER_COUNT][2] = {
        [COUNTER_CHUNKS_GENERATED] = {"nodes_generated_total", "Chunks and coarse nodes made by a generator."},
        [COUNTER_MESHES_BUILT] = {"meshes_built_total", "Runs of the mesher."},
        [COUNTER_CHUNKS_LIT] = {"chunks_lit_total", "Runs of the light kernel."},
        [COUNTER_COMMITS] = {"commits_total", "Commits to worlds."},
        [COUNTER_VOXELS_CHANGED] = {"voxels_changed_total", "Voxels that commits changed."},
        [COUNTER_DISK_COMMITS] = {"disk_commits_total", "Durable transactions; each holds a group of commits."},
        [COUNTER_DISK_FAILURES] = {"disk_failures_total", "Transactions that failed."},
        [COUNTER_GENERATED_DROPPED] = {"generated_dropped_total", "Generated chunks that were not stored."},
        [COUNTER_SOCKET_MESSAGES] = {"socket_messages_total", "Messages sent on WebSockets."},
        [COUNTER_SOCKET_RESYNCS] = {"socket_resyncs_total", "Subscribers that were told to resync."},
        [COUNTER_COPIES] = {"replication_copies_total", "Times that this follower has started from a backup."},
        [COUNTER_SCRUB_PASSES] = {"scrub_passes_total", "Times that the background check has read the worlds' file."},
    };
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        put_one(out, counters[counter][0], (double)metrics_counter(counter), counters[counter][1]);
    put_head(out, "stage_seconds_total", NULL,
             "Time in each stage of work; apply includes the loading that it causes.");
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        buffer_printf(out, "voxeld_stage_seconds_total{stage=\"%s\"} %.6f\n", stage_names[stage],
                      (double)metrics_stage_total_us(stage) / 1e6);
}

static void put_service(Buffer *out, const ServiceStats *stats)
{
    put_one(out, "worlds", (double)stats->worlds, "Worlds that exist.");
    put_one(out, "cache_bytes", (double)stats->cache.bytes, "Memory in cached chunks and blobs.");
    put_one(out, "cache_entries", (double)stats->cache.entries, "Cached chunks and blobs.");
    put_one(out, "cache_hits_total", (double)stats->cache.hits, "Look-ups that the cache answered.");
    put_one(out, "cache_misses_total", (double)stats->cache.misses, "Chunks and blobs that had to be loaded or made.");
    put_one(out, "cache_evictions_total", (double)stats->cache.evictions, "Entries dropped to stay within --cache-mb.");
    put_head(out, "queue_length", NULL, "Tasks waiting for a thread.");
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        buffer_printf(out, "voxeld_queue_length{lane=\"%s\"} %zu\n", lane_names[lane], stats->waiting[lane]);
    put_one(out, "edits_waiting", (double)stats->waiting_edits, "Edits waiting for their world's turn.");
    put_one(out, "database_used_bytes", (double)stats->database_bytes, "Worlds and history, which --database-mb caps.");
    put_one(out, "journal_bytes", (double)stats->journal_bytes, "Writes kept for publishing, which --journal-mb caps.");
    put_one(out, "database_file_bytes", (double)stats->database_file_bytes, "Both, with the file's free pages.");
    put_one(out, "generated_file_bytes", (double)stats->generated_file_bytes, "The file of generated chunks.");
    put_one(out, "disk_free_bytes", (double)stats->disk_free_bytes, "Room left on the data directory's disk.");
    put_one(out, "disk_full", stats->disk_full, "1 if the last write found no room.");
    put_one(out, "damaged", stats->is_damaged, "1 once the worlds' file is known to be damaged.");
    put_one(out, "clock_ahead_seconds", (double)stats->clock_ahead_ms / 1000,
            "How far the clock has leapt, or a commit is ahead of it.");
}

static void put_replication(Buffer *out, Cluster *cluster)
{
    const ClusterReport report = cluster_report(cluster);
    put_head(out, "replication_role", NULL, "This daemon's part: alone, primary, follower or superseded.");
    buffer_printf(out, "voxeld_replication_role{role=\"%s\"} 1\n", part_names[report.part]);
    put_one(out, "broker_connected", report.has_broker, "1 while it publishes to the stream, or follows it.");
    put_one(out, "replication_lag_entries", (double)report.lag_entries,
            "Writes that a primary has yet to publish, or a follower to apply.");
    put_one(out, "replication_lag_seconds", (double)report.lag_us / 1e6,
            "How long the oldest of those has been known.");
    put_one(out, "replication_waits", (double)report.waits, "Requests that wait for this follower to catch up.");
}

void prometheus_write(const Site *site, Buffer *out)
{
    const ServiceStats service = service_stats(site->service);
    const SocketStats hub = hub_stats(site->hub);
    put_requests(out, site);
    put_work(out);
    put_service(out, &service);
    put_replication(out, site->cluster);
    put_one(out, "sockets", (double)hub.sockets, "Open WebSockets.");
    put_one(out, "subscribers", (double)hub.subscribers, "WebSockets with a subscription.");
    put_one(out, "subscriber_lag_revisions", (double)hub.greatest_lag,
            "How far the slowest subscriber is behind its world.");
    put_one(out, "heap_bytes", (double)resident_allocated_bytes(), "Memory allocated, apart from the database's map.");
    put_one(out, "cpu_seconds_total", (double)clock() / CLOCKS_PER_SEC, "Processor time of the whole process.");
    put_head(out, "simd_info", NULL, "The instruction set that the kernels use.");
    buffer_printf(out, "voxeld_simd_info{set=\"%s\"} 1\n", simd_names[simd_current()]);
}
