/* land.h: nodes as generated: from the cache, else from the store, else from the generator. Private to this folder.
 *
 * New chunks are stored behind the request that made them. They can always be made again, so a backlog that is full,
 * or a write that fails, just drops them. Coarse nodes are only cached.
 * Threads: any. */
#pragma once

#include "service/voxel/mesh/mesher.h"
#include "service/world/state.h"

/* Shared by a world and its forks. */
struct Land {
    _Atomic uint32_t references;
    int64_t id; /* a hash of the generator's spec */
    Generator *generator;
    VoxelBox bounds;
};

Status land_create(const GeneratorSpec *spec, Land **land);
Land *land_retain(Land *land);
/* NULL is ignored. */
void land_release(Land *land);

/* A reference, for chunk_release(). */
Status land_node(Service *service, const Land *land, NodePos node, const Chunk **chunk);
/* Generates a chunk, past the cache, and adds it to what generated_add() will store. */
void land_generate_for_store(const Land *land, ChunkPos pos, Writes *writes);

/* The calling thread's own working space, freed when it ends. */
GeneratorScratch *land_scratch(void);
Mesher *land_mesher(void);

Backlog *backlog_start(Service *service);
/* Stores what is waiting. NULL is ignored. */
void backlog_stop(Backlog *backlog);
