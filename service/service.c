#include "service/service.h"

#include "service/manage/scrubber.h"
#include "service/runtime/log.h"
#include "service/runtime/thread.h"
#include "service/state/loader.h"
#include "storage/crash.h"

enum { QUEUE_CAPACITY = 4096, BULK_QUEUE_CAPACITY = 256, LEAST_EDIT_SLOTS = 4, ADMIN_SLOTS = 16 };
enum { READ_PATIENCE_US = 1000, EDIT_PATIENCE_US = 2000, LONG_PATIENCE_US = 250000, STOP_GRACE_US = 2000000 };

struct Service {
    Directory *directory;
    Database database;
    Cache *cache;
    Lands *lands;
    Registry *registry;
    Workers *workers, *job_workers;
    Sequencer *sequencer;
    LineageKeeper *lineage;
    Backups *backups;
    Jobs *jobs;
    Upkeep *upkeep;
    Scrubber *scrubber;
    Catalog *catalog;
};

const char *const lane_names[LANE_COUNT] = {"read",      "long_read", "bulk",  "edit",
                                            "long_edit", "bulk_edit", "admin", "jobs"};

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

static void start_pools(Service *service, int threads)
{
    const int slow_slots = GREATER(threads, 2);
    const PoolPlan plans[LANE_COUNT] = {
        {lane_names[LANE_READ], threads, QUEUE_CAPACITY, READ_PATIENCE_US, false},
        {lane_names[LANE_LONG_READ], threads, QUEUE_CAPACITY, LONG_PATIENCE_US, true},
        {lane_names[LANE_BULK], slow_slots, BULK_QUEUE_CAPACITY, 0, true},
        {lane_names[LANE_EDIT], GREATER(threads, LEAST_EDIT_SLOTS), 0, EDIT_PATIENCE_US, false},
        {lane_names[LANE_LONG_EDIT], slow_slots, 0, LONG_PATIENCE_US, true},
        {lane_names[LANE_BULK_EDIT], slow_slots, 0, 0, true},
        {lane_names[LANE_ADMIN], ADMIN_SLOTS, QUEUE_CAPACITY, 0, false},
        {lane_names[LANE_JOBS], threads, 0, 0, false},
    };
    service->workers = workers_create("worker", plans, LANE_JOBS, false);
    service->job_workers = workers_create("jobs", &plans[LANE_JOBS], 1, true);
}

static Status create_first_world(Catalog *catalog, int64_t seed)
{
    WorldPlan *plan = world_plan_create("main", GENERATOR_TERRAIN, seed);
    World *world = NULL;
    Status status = catalog_create(catalog, plan, &world);
    world_plan_free(plan);
    world_release(world);
    return status;
}

static void log_damaged_worlds(Registry *registry)
{
    WorldList all = registry_list(registry);
    for (size_t i = 0; i < all.count; i++)
        if (world_resolve_revision(all.items[i], &(int64_t){REVISION_NEWEST}) == STATUS_DAMAGED)
            log_message(LOG_ERROR, "%s", status_detail());
    world_list_release(&all);
}

static Status stop_at_page(void *context, FaultKind kind)
{
    (void)context;
    return kind == FAULT_IN_STRUCTURE ? STATUS_DAMAGED : STATUS_OK;
}

/* Every stored id is taken to have a block type, so no damaged page may hide one. */
static Status check_pages_of_blocks(Store *store)
{
    return store_walk(store,
                      &(PageWalk){.on_fault = stop_at_page, .takes_one_table = true, .place.table = TABLE_BLOCKS});
}

static Status start(Service *service, const ServiceOptions *options)
{
    TRY(directory_open(options->data_path, true, &service->directory));
    TRY(backup_install_copy(service->directory, options->may_follow));
    if (crash_was_noted(service->directory)) {
        log_message(LOG_WARNING, "the last run crashed, so the data is being checked first");
        TRY(crash_check_files(service->directory));
    }
    crash_note_in(service->directory);
    TRY(database_open(&service->database, service->directory,
                      (DatabaseCaps){options->database_bytes, options->journal_bytes}, options->reopen));
    TRY(check_pages_of_blocks(service->database.store));
    service->cache = cache_create(options->cache_bytes);
    service->lands = lands_create(service->cache);
    TRY(lands_open_store(service->lands, service->directory, options->generated_bytes));
    service->registry = registry_create(&service->database, service->lands, service->cache);
    TRY(lineage_open(service->registry, options->may_follow, options->data_path, &service->lineage));
    TRY(loader_enter_all(service->registry, NULL, NULL));
    log_damaged_worlds(service->registry);

    const bool follows = lineage_follows(service->lineage);
    start_pools(service, options->threads);
    service->sequencer = sequencer_create(service->registry, (EditPools){service_pool(service, LANE_EDIT),
                                                                         service_pool(service, LANE_LONG_EDIT),
                                                                         service_pool(service, LANE_BULK_EDIT)});
    service->backups = backups_create(&service->database, service->lineage);
    service->jobs = jobs_create(lands_store(service->lands), options->generated_bytes, service_pool(service, LANE_JOBS),
                                options->threads);
    service->upkeep = upkeep_start(service->registry, service->sequencer, follows);
    service->scrubber = scrubber_start(service->database.store);
    TRY(catalog_open(service->registry, service->upkeep, &service->catalog));
    return catalog_is_new(service->catalog) && !follows ? create_first_world(service->catalog, options->first_seed)
                                                        : STATUS_OK;
}

Status service_open(const ServiceOptions *options, Service **service)
{
    *service = memory_zeroed(1, sizeof **service);
    Failure failure;
    const Status status = start(*service, options);
    if (status == STATUS_DAMAGED)
        status_explain("%s; to keep what is sound, run: voxeld salvage --data %s", status_detail(), options->data_path);
    failure_capture(&failure, status);
    if (failure.status != STATUS_OK) {
        service_close(*service);
        *service = NULL;
    }
    return failure_raise(&failure);
}

void service_wind_down(Service *service)
{
    workers_cancel_after(service->workers, STOP_GRACE_US);
}

void service_close(Service *service)
{
    if (!service) return;
    if (service->workers) workers_drain(service->workers);
    jobs_cancel_all(service->jobs);
    workers_destroy(service->job_workers);
    scrubber_stop(service->scrubber);
    upkeep_stop(service->upkeep);
    /* Edits pass back and forth between their pool and the writer, so neither may stop until all are answered. */
    sequencer_destroy(service->sequencer);
    database_close(&service->database);
    workers_destroy(service->workers);
    free(service->catalog);
    jobs_destroy(service->jobs);
    free(service->backups);
    free(service->lineage);
    registry_destroy(service->registry);
    lands_destroy(service->lands);
    cache_destroy(service->cache);
    crash_note_in(NULL);
    directory_close(service->directory);
    free(service);
}

Registry *service_registry(const Service *service)
{
    return service->registry;
}

Sequencer *service_sequencer(const Service *service)
{
    return service->sequencer;
}

Catalog *service_catalog(const Service *service)
{
    return service->catalog;
}

Jobs *service_jobs(const Service *service)
{
    return service->jobs;
}

Journal *service_journal(const Service *service)
{
    return service->database.journal;
}

LineageKeeper *service_lineage(const Service *service)
{
    return service->lineage;
}

Backups *service_backups(const Service *service)
{
    return service->backups;
}

Pool *service_pool(Service *service, Lane lane)
{
    return lane == LANE_JOBS ? workers_pool(service->job_workers, 0) : workers_pool(service->workers, (int)lane);
}

Status service_check_alive(const Service *service)
{
    return store_check_writable(service->database.store) == STATUS_BUSY ? STATUS_BUSY : STATUS_OK;
}

Status service_check_sound(const Service *service)
{
    const Status status = store_check_writable(service->database.store);
    return status == STATUS_OK        ? scrubber_verdict(service->scrubber)
           : status == STATUS_DAMAGED ? STATUS_UNSOUND
                                      : status;
}

ServiceStats service_stats(Service *service)
{
    const Database *database = &service->database;
    ServiceStats stats = {.cache = cache_stats(service->cache),
                          .worlds = registry_count(service->registry),
                          .waiting_edits = sequencer_waiting(service->sequencer),
                          .database_file_bytes = store_file_bytes(database->store),
                          .generated_file_bytes = directory_file_bytes(service->directory, GENERATED_FILE),
                          .disk_free_bytes = directory_free_bytes(service->directory),
                          .clock_ahead_ms = upkeep_clock_ahead_ms(service->upkeep),
                          .is_damaged = service_check_sound(service) == STATUS_UNSOUND,
                          .disk_full = writer_found_no_room(database->writer)};
    for (Lane lane = 0; lane < LANE_COUNT; lane++) stats.waiting[lane] = pool_waiting(service_pool(service, lane));
    Txn *txn;
    if (txn_begin_read(database->store, &txn) == STATUS_OK) {
        stats.journal_bytes = txn_table_bytes(txn, TABLE_JOURNAL);
        stats.database_bytes = txn_used_bytes(txn) - stats.journal_bytes;
    }
    txn_end(txn);
    return stats;
}
