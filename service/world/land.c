#include "service/world/land.h"

#include "service/base/hash.h"
#include "service/runtime/clock.h"
#include "service/runtime/log.h"
#include "service/runtime/metrics.h"
#include "service/voxel/codec/chunk_blob.h"
#include "service/world/cache_keys.h"
#include "service/world/records.h"

enum { BACKLOG_PAUSE_MS = 200, BACKLOG_WAKE_BYTES = 2 << 20, BACKLOG_MAX_BYTES = 12 << 20 };

Status land_create(const GeneratorSpec *spec, Land **land)
{
    Generator *generator;
    TRY(generator_create(spec, &generator));
    Buffer bytes = {0};
    records_put_spec(&bytes, spec);
    *land = memory_alloc(sizeof **land);
    **land = (Land){1, (int64_t)hash_bytes(bytes.data, bytes.size, 0), generator, spec->bounds};
    buffer_free(&bytes);
    return STATUS_OK;
}

Land *land_retain(Land *land)
{
    atomic_fetch_add(&land->references, 1);
    return land;
}

void land_release(Land *land)
{
    if (!land || atomic_fetch_sub(&land->references, 1) != 1) return;
    generator_destroy(land->generator);
    free(land);
}

static pthread_key_t scratch_key, mesher_key;

static void free_scratch(void *scratch)
{
    generator_scratch_destroy(scratch);
}

static void free_mesher(void *mesher)
{
    mesher_destroy(mesher);
}

__attribute__((constructor)) static void create_thread_keys(void)
{
    if (pthread_key_create(&scratch_key, free_scratch) || pthread_key_create(&mesher_key, free_mesher)) abort();
}

GeneratorScratch *land_scratch(void)
{
    if (!pthread_getspecific(scratch_key)) pthread_setspecific(scratch_key, generator_scratch_create());
    return pthread_getspecific(scratch_key);
}

Mesher *land_mesher(void)
{
    if (!pthread_getspecific(mesher_key)) pthread_setspecific(mesher_key, mesher_create());
    return pthread_getspecific(mesher_key);
}

struct Backlog {
    Service *service;
    Ticker *ticker;
    pthread_mutex_t lock;
    Writes writes;
    size_t count;
    bool failing; /* the ticker's own: it logs the first of a series of failures */
};

static void flush_backlog(void *context)
{
    Backlog *backlog = context;
    pthread_mutex_lock(&backlog->lock);
    Writes writes = backlog->writes;
    size_t count = backlog->count;
    backlog->writes = (Writes){0};
    backlog->count = 0;
    pthread_mutex_unlock(&backlog->lock);
    if (count == 0) return;

    const bool failed = generated_add(backlog->service->generated, &writes) != STATUS_OK;
    if (failed) metrics_count(COUNTER_GENERATED_DROPPED, count);
    if (failed && !backlog->failing)
        log_message(LOG_WARNING, "generated chunks are not being stored: %s", status_detail());
    backlog->failing = failed;
    writes_free(&writes);
}

Backlog *backlog_start(Service *service)
{
    Backlog *backlog = memory_alloc(sizeof *backlog);
    *backlog = (Backlog){.service = service, .lock = PTHREAD_MUTEX_INITIALIZER};
    backlog->ticker = ticker_start("backlog", BACKLOG_PAUSE_MS, flush_backlog, backlog);
    return backlog;
}

void backlog_stop(Backlog *backlog)
{
    if (!backlog) return;
    ticker_stop(backlog->ticker);
    flush_backlog(backlog);
    free(backlog);
}

static void add_to_backlog(Backlog *backlog, const Writes *chunk)
{
    pthread_mutex_lock(&backlog->lock);
    const size_t before = backlog->writes.entries.size;
    if (before < BACKLOG_MAX_BYTES) {
        buffer_put(&backlog->writes.entries, chunk->entries.data, chunk->entries.size);
        backlog->count++;
    }
    pthread_mutex_unlock(&backlog->lock);
    if (before >= BACKLOG_MAX_BYTES) metrics_count(COUNTER_GENERATED_DROPPED, 1);
    if (before < BACKLOG_WAKE_BYTES && before + chunk->entries.size >= BACKLOG_WAKE_BYTES) ticker_wake(backlog->ticker);
}

static Chunk *generate(const Land *land, NodePos node)
{
    const int64_t started_us = clock_elapsed_us();
    Chunk *chunk = generator_generate(land->generator, land_scratch(), node);
    metrics_stage(STAGE_GENERATE, started_us);
    metrics_count(COUNTER_CHUNKS_GENERATED, 1);
    return chunk;
}

static void put_for_store(const Land *land, ChunkPos pos, const Chunk *chunk, Writes *writes)
{
    const int64_t started_us = clock_elapsed_us();
    const Key key = generated_key(land->id, pos.axis);
    Buffer blob = {0};
    chunk_encode(chunk, &blob);
    writes_put(writes, TABLE_GENERATED, &key, buffer_bytes(&blob));
    buffer_free(&blob);
    metrics_stage(STAGE_ENCODE, started_us);
}

void land_generate_for_store(const Land *land, ChunkPos pos, Writes *writes)
{
    Chunk *chunk = generate(land, (NodePos){0, pos});
    put_for_store(land, pos, chunk, writes);
    chunk_release(chunk);
}

/* NULL if it is not there, or cannot be read: either way it is made again, and the new one replaces it. */
static Chunk *read_stored(Service *service, const Land *land, ChunkPos pos)
{
    const int64_t started_us = clock_elapsed_us();
    const Key key = generated_key(land->id, pos.axis);
    Txn *txn;
    Bytes blob = {0};
    Chunk *chunk = NULL;
    Status status = txn_begin_read(generated_tables(service->generated), &txn);
    if (status == STATUS_OK) status = txn_get(txn, TABLE_GENERATED, &key, &blob);
    if (blob.data) status = chunk_decode(blob, &chunk);
    txn_end(txn);
    if (status != STATUS_OK) log_message(LOG_WARNING, "making a generated chunk again: %s", status_detail());
    metrics_stage(STAGE_LOAD, started_us);
    return chunk;
}

typedef struct {
    Service *service;
    const Land *land;
    NodePos node;
} Wanted;

static Status make_node(void *context, const void **object)
{
    const Wanted *wanted = context;
    const NodePos node = wanted->node;
    const bool storable = node.lod == 0 && wanted->service->generated;
    *object = storable ? read_stored(wanted->service, wanted->land, node.pos) : NULL;
    if (*object) return STATUS_OK;

    *object = generate(wanted->land, node);
    if (storable) {
        Writes writes = {0};
        put_for_store(wanted->land, node.pos, *object, &writes);
        add_to_backlog(wanted->service->backlog, &writes);
        writes_free(&writes);
    }
    return STATUS_OK;
}

Status land_node(Service *service, const Land *land, NodePos node, const Chunk **chunk)
{
    if (!box_overlaps(land->bounds, node_box(node))) {
        *chunk = chunk_retain(service->air);
        return STATUS_OK;
    }
    const CacheKey key = cache_key(CACHED_GENERATED, land->id, 0, node.lod, node.pos);
    const void *object = NULL;
    Status status = cache_get_or_make(service->cache, &key, make_node, &(Wanted){service, land, node}, &object);
    *chunk = object;
    return status;
}
