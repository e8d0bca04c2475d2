#include "service/generated/land.h"

#include "service/base/hash.h"
#include "service/database/records.h"
#include "service/generated/backlog.h"
#include "service/generated/elevations.h"
#include "service/generated/scratch.h"
#include "service/runtime/clock.h"
#include "service/runtime/log.h"
#include "service/runtime/metrics.h"
#include "service/values/cache_keys.h"
#include "service/voxel/codec/chunk_blob.h"

struct Lands {
    Cache *cache;
    const Chunk *air;
    Elevations *elevations;
    GeneratedStore *store; /* NULL, like the backlog, while a command reads the directory */
    Backlog *backlog;
    _Atomic bool has_orphans; /* some stored chunks may be no world's any more */
};

Lands *lands_create(Cache *cache)
{
    return memory_copy(&(Lands){cache, chunk_create_uniform(BLOCK_AIR), elevations_create(), .has_orphans = true},
                       sizeof(Lands));
}

Status lands_open_store(Lands *lands, const Directory *directory, uint64_t cap_bytes)
{
    bool replaced;
    TRY(generated_open(directory, cap_bytes, &lands->store, &replaced));
    if (replaced) log_message(LOG_WARNING, "generated chunks will be made again: %s", status_detail());
    lands->backlog = backlog_start(lands->store);
    return STATUS_OK;
}

void lands_destroy(Lands *lands)
{
    if (!lands) return;
    backlog_stop(lands->backlog);
    generated_close(lands->store);
    chunk_release(lands->air);
    elevations_destroy(lands->elevations);
    free(lands);
}

GeneratedStore *lands_store(const Lands *lands)
{
    return lands->store;
}

Status lands_collect(Lands *lands, bool (*wanted)(void *context, int64_t id), void *context, bool *more)
{
    *more = atomic_exchange(&lands->has_orphans, false);
    const Status status = *more ? generated_drop_unwanted(lands->store, wanted, context, more) : STATUS_OK;
    if (*more || status != STATUS_OK) lands->has_orphans = true;
    return status;
}

Status land_create(Lands *lands, Store *store, const GeneratorSpec *spec, Land **land)
{
    Generator *generator;
    GeneratorSpec whole = *spec;
    whole.elevation = NULL;
    if (spec->kind == GENERATOR_HEIGHTMAP)
        TRY(elevations_acquire(lands->elevations, store, spec->heightmap, &whole.elevation));
    const Status status = generator_create(&whole, &generator);
    if (status != STATUS_OK) {
        elevations_release(lands->elevations, whole.elevation);
        return status;
    }
    Buffer bytes = {0};
    records_put_spec(&bytes, spec);
    *land = memory_alloc(sizeof **land);
    **land = (Land){1,
                    lands,
                    (int64_t)hash_bytes(bytes.data, bytes.size, 0),
                    generator,
                    whole.elevation,
                    spec->bounds,
                    spec->kind == GENERATOR_EMPTY};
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
    land->lands->has_orphans = true;
    generator_destroy(land->generator);
    elevations_release(land->lands->elevations, land->elevation);
    free(land);
}

static Chunk *generate(const Land *land, NodePos node)
{
    const int64_t started_us = clock_elapsed_us();
    Chunk *chunk = generator_generate(land->generator, scratch_generator(), node);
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
static Chunk *read_stored(const Land *land, ChunkPos pos)
{
    const int64_t started_us = clock_elapsed_us();
    const Key key = generated_key(land->id, pos.axis);
    Txn *txn;
    Bytes blob = {0};
    Chunk *chunk = NULL;
    Status status = generated_begin_read(land->lands->store, &txn);
    if (status == STATUS_OK) status = txn_get(txn, TABLE_GENERATED, &key, &blob);
    if (blob.data) status = chunk_decode(blob, &chunk);
    generated_end_read(land->lands->store, txn);
    if (status != STATUS_OK && status != STATUS_BUSY)
        log_message(LOG_WARNING, "making a generated chunk again: %s", status_detail());
    metrics_stage(STAGE_LOAD, started_us);
    return chunk;
}

typedef struct {
    const Land *land;
    NodePos node;
    bool may_be_stored;
} Wanted;

static Status make_node(void *context, const void **object)
{
    const Wanted *wanted = context;
    const NodePos node = wanted->node;
    const bool storable = node.lod == 0 && wanted->land->lands->store;
    *object = storable && wanted->may_be_stored ? read_stored(wanted->land, node.pos) : NULL;
    if (*object) return STATUS_OK;

    *object = generate(wanted->land, node);
    if (storable) {
        Writes writes = {0};
        put_for_store(wanted->land, node.pos, *object, &writes);
        backlog_add(wanted->land->lands->backlog, &writes);
        writes_free(&writes);
    }
    return STATUS_OK;
}

const Chunk *land_air(const Land *land)
{
    return chunk_retain(land->lands->air);
}

uint64_t land_stored_chunks(const Land *land)
{
    return generated_count(land->lands->store, land->id);
}

static Status find_node(const Land *land, NodePos node, bool in_passing, const Chunk **chunk)
{
    if (land->is_empty || !box_overlaps(land->bounds, node_box(node))) {
        *chunk = land_air(land);
        return STATUS_OK;
    }
    Cache *cache = land->lands->cache;
    const CacheKey key = cache_key(CACHED_GENERATED, land->id, 0, node.lod, node.pos);
    if (in_passing && land->lands->store) {
        *chunk = cache_get_in_passing(cache, &key);
        if (*chunk) return STATUS_OK;
        *chunk = read_stored(land, node.pos);
        if (*chunk) cache_put_in_passing(cache, &key, *chunk);
        if (*chunk) return STATUS_OK;
    }
    const void *object = NULL;
    Status status = cache_get_or_make(cache, &key, make_node, &(Wanted){land, node, !in_passing}, &object);
    *chunk = object;
    return status;
}

Status land_node(const Land *land, NodePos node, const Chunk **chunk)
{
    return find_node(land, node, false, chunk);
}

Status land_chunk_in_passing(const Land *land, ChunkPos pos, const Chunk **chunk)
{
    return find_node(land, (NodePos){0, pos}, true, chunk);
}
