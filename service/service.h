/* service.h: opens and closes, in the right order, all the parts that serve one data directory.
 * Threads: open and close from one; the rest from any. */
#pragma once

#include "service/copies/backup.h"
#include "service/manage/catalog.h"
#include "service/manage/jobs.h"
#include "service/write/sequencer.h"

typedef struct Service Service;

typedef struct {
    const char *data_path;
    int threads;
    size_t cache_bytes;
    uint64_t database_bytes;  /* the cap on worlds and their history */
    uint64_t generated_bytes; /* the cap on stored generated chunks */
    uint64_t journal_bytes;   /* the cap on the journal; 0 to keep none */
    bool may_follow;          /* see lineage_follows() */
    void (*reopen)(void);     /* asks for it to be closed and opened again, after the disk has failed it; may be NULL */
    int64_t first_seed;       /* of the world `main`, which a new directory gets */
} ServiceOptions;

/* Each kind of work has slots of its own, so that the slow kinds never stand in line before the quick ones. Reads and
 * edits have three each, and move down them by the time that they take; see pool.h. */
typedef enum {
    LANE_READ,
    LANE_LONG_READ,
    LANE_BULK, /* reading or parsing that may take seconds */
    LANE_EDIT, /* applying edits; nothing in these three may wait for an edit */
    LANE_LONG_EDIT,
    LANE_BULK_EDIT,
    LANE_ADMIN, /* changes to worlds, block types and textures, which wait for the disk */
    LANE_JOBS,  /* yields the processor to all others */
    LANE_COUNT
} Lane;

extern const char *const lane_names[LANE_COUNT];

typedef struct {
    CacheStats cache;
    size_t waiting[LANE_COUNT];
    size_t worlds, waiting_edits;
    uint64_t database_bytes, journal_bytes, database_file_bytes, generated_file_bytes, disk_free_bytes;
    int64_t clock_ahead_ms;
    bool is_damaged;
    bool disk_full; /* the last write found no room */
} ServiceStats;

/* The standard options, with no path. */
ServiceOptions service_options(void);
Status service_open(const ServiceOptions *options, Service **service);
/* Work that is not done in two seconds from now is cancelled. */
void service_wind_down(Service *service);
/* Answers the edits that were accepted. The caller has stopped giving it work, and holds no world. */
void service_close(Service *service);

/* The parts last as long as the service. */
Registry *service_registry(const Service *service);
Sequencer *service_sequencer(const Service *service);
Catalog *service_catalog(const Service *service);
Jobs *service_jobs(const Service *service);
Journal *service_journal(const Service *service);
LineageKeeper *service_lineage(const Service *service);
Backups *service_backups(const Service *service);
Pool *service_pool(Service *service, Lane lane);
/* Fails while the database waits to be opened again. */
Status service_check_alive(const Service *service);
/* That, and also once it is known to be damaged. */
Status service_check_sound(const Service *service);
ServiceStats service_stats(Service *service);
