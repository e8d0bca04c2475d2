#include "service/world/service.h"

#include "service/world/backup.h"
#include "service/world/catalog.h"
#include "service/world/feed.h"
#include "service/world/jobs.h"
#include "service/world/journal_writing.h"
#include "service/world/land.h"
#include "service/world/loading.h"
#include "service/world/records.h"
#include "service/world/upkeep.h"
#include "service/world/writer.h"

#include "service/runtime/log.h"

#include <unistd.h>

enum { QUEUE_CAPACITY = 4096, BULK_QUEUE_CAPACITY = 256, LEAST_EDIT_THREADS = 4, ADMIN_THREADS = 16 };

const char *const lane_names[LANE_COUNT] = {"read", "bulk", "edit", "admin", "jobs"};

ServiceOptions service_options(void)
{
    ServiceOptions options = {.threads = thread_usable_cores(),
                              .cache_bytes = 256 << 20,
                              .database_bytes = UINT64_C(256) << 30,
                              .generated_bytes = UINT64_C(4) << 30,
                              .first_seed = 1};
#if defined(__SANITIZE_THREAD__)
    options.database_bytes = UINT64_C(8) << 30; /* the sanitizer leaves no room for a larger map */
#endif
    return options;
}

static void start_pools(Service *service)
{
    const int threads = service->options.threads;
    /* Edits have spare threads, so that huge ones in a few worlds leave the other worlds a share of the cores.
     * Admin threads mostly wait, for the disk or for a world's turn. */
    const int sizes[LANE_COUNT] = {threads, GREATER(threads, 2), GREATER(threads, LEAST_EDIT_THREADS), ADMIN_THREADS,
                                   threads};
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        service->pools[lane] = pool_create(lane_names[lane], sizes[lane],
                                           lane == LANE_BULK ? BULK_QUEUE_CAPACITY : QUEUE_CAPACITY, lane == LANE_JOBS);
}

static Status create_first_world(Service *service)
{
    WorldPlan *plan = world_plan_create("main", GENERATOR_TERRAIN, service->options.first_seed);
    World *world = NULL;
    Status status = catalog_create(service, plan, &world);
    world_plan_free(plan);
    world_release(world);
    return status;
}

static Status start(Service *service)
{
    const ServiceOptions *options = &service->options;
    TRY(directory_open(options->data_path, true, &service->directory));
    TRY(backup_install_copy(service));
    TRY(directory_open_store(service->directory, WORLDS_FILE,
                             writer_map_bytes(options->database_bytes + options->journal_bytes), &service->store));
    TRY(journal_open(service));
    bool replaced;
    TRY(generated_open(service->directory, options->generated_bytes, &service->generated, &replaced));
    if (replaced) log_message(LOG_WARNING, "generated chunks will be made again: %s", status_detail());

    service->cache = cache_create(options->cache_bytes);
    service->writer = writer_start(service);
    service->backlog = backlog_start(service);
    service->jobs = jobs_create();
    start_pools(service);
    TRY(lineage_open(service));
    TRY(loading_enter_all(service));
    if (service->next_world_key == FIRST_WORLD_KEY && !lineage_follows(service)) TRY(create_first_world(service));
    service->upkeep = upkeep_start(service);
    return STATUS_OK;
}

Status service_open(const ServiceOptions *options, Service **service)
{
    *service = memory_alloc(sizeof **service);
    **service = (Service){.options = *options,
                          .air = chunk_create_uniform(BLOCK_AIR),
                          .change_lock = PTHREAD_MUTEX_INITIALIZER,
                          .next_world_key = FIRST_WORLD_KEY,
                          .pictures_orphaned = true,
                          .lands_orphaned = true,
                          .catalog_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
                          .listener_lock = PTHREAD_MUTEX_INITIALIZER};
    Failure failure;
    failure_capture(&failure, start(*service));
    if (failure.status != STATUS_OK) {
        service_close(*service);
        *service = NULL;
    }
    return failure_raise(&failure);
}

void service_close(Service *service)
{
    if (!service) return;
    pool_destroy(service->pools[LANE_READ]);
    pool_destroy(service->pools[LANE_BULK]);
    pool_destroy(service->pools[LANE_ADMIN]);
    jobs_cancel_all(service->jobs);
    pool_destroy(service->pools[LANE_JOBS]);
    upkeep_stop(service->upkeep);
    /* Edits pass back and forth between their pool and the writer, so neither may stop until all are answered. */
    while (service->busy_worlds) usleep(1000);
    writer_stop(service->writer);
    pool_destroy(service->pools[LANE_EDIT]);
    backlog_stop(service->backlog);
    jobs_destroy(service->jobs);
    loading_release_all(service);
    journal_close(service->journal);
    cache_destroy(service->cache);
    generated_close(service->generated);
    store_close(service->store);
    directory_close(service->directory);
    chunk_release(service->air);
    free(service);
}

Pool *service_pool(Service *service, Lane lane)
{
    return service->pools[lane];
}

ServiceStats service_stats(Service *service)
{
    ServiceStats stats = {.cache = cache_stats(service->cache),
                          .waiting_edits = service->waiting_edits,
                          .database_file_bytes = store_file_bytes(service->store),
                          .generated_file_bytes = store_file_bytes(generated_tables(service->generated)),
                          .disk_free_bytes = directory_free_bytes(service->directory),
                          .disk_full = writer_found_no_room(service->writer)};
    for (Lane lane = 0; lane < LANE_COUNT; lane++) stats.waiting[lane] = pool_waiting(service->pools[lane]);
    pthread_rwlock_rdlock(&service->catalog_lock);
    stats.worlds = service->by_name.count;
    pthread_rwlock_unlock(&service->catalog_lock);
    Txn *txn;
    if (txn_begin_read(service->store, &txn) == STATUS_OK) {
        stats.journal_bytes = txn_table_bytes(txn, TABLE_JOURNAL);
        stats.database_bytes = txn_used_bytes(txn) - stats.journal_bytes;
    }
    txn_end(txn);
    return stats;
}
