/* land.h: a land is all that one generator makes from one spec: a world before any edit. Its nodes come from the cache,
 * else from the generated store, else from the generator. Coarse nodes are only cached.
 * Threads: open and close from one; the rest from any. */
#pragma once

#include "service/database/database.h"
#include "service/runtime/cache.h"
#include "service/voxel/generator/generator.h"
#include "storage/generated_store.h"

/* What all lands share. */
typedef struct Lands Lands;

/* Shared by a world and its forks. Only this module changes it. */
typedef struct {
    _Atomic uint32_t references;
    Lands *lands;
    int64_t id; /* a hash of the generator's spec */
    Generator *generator;
    const Elevation *elevation; /* NULL unless it follows a heightmap */
    VoxelBox bounds;
    bool is_empty;
} Land;

/* The cache is borrowed. Until lands_open_store(), they store nothing. */
Lands *lands_create(Cache *cache);
Status lands_open_store(Lands *lands, const Directory *directory, uint64_t cap_bytes);
/* After the last land is released. NULL is ignored. */
void lands_destroy(Lands *lands);
GeneratedStore *lands_store(const Lands *lands);

/* If any land has been let go, drops some stored chunks of those that `wanted` refuses. `more` tells whether to call
 * again. */
Status lands_collect(Lands *lands, bool (*wanted)(void *context, int64_t id), void *context, bool *more);

/* `store` holds the heightmaps. STATUS_NOT_FOUND if it lacks the spec's. */
Status land_create(Lands *lands, Store *store, const GeneratorSpec *spec, Land **land);
Land *land_retain(Land *land);
/* NULL is ignored. */
void land_release(Land *land);

/* Each gives a reference, for chunk_release(). */
Status land_node(const Land *land, NodePos node, const Chunk **chunk);
/* For making a blob that is cached itself: a chunk from the store is not kept for long. */
Status land_chunk_in_passing(const Land *land, ChunkPos pos, const Chunk **chunk);
const Chunk *land_air(const Land *land);
/* Generates a chunk, past the cache, and adds it to what generated_add() will store. */
void land_generate_for_store(const Land *land, ChunkPos pos, Writes *writes);
uint64_t land_stored_chunks(const Land *land);
