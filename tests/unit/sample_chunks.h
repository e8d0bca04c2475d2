/* sample_chunks.h: chunks for tests and benchmarks to work on. Each function returns references to release. */
#pragma once

#include "service/voxel/generator/generator.h"
#include "service/voxel/mesh/mesher.h"
#include "tests/unit/random.h"

/* Ids below `type_count`, in runs that go on with this chance in 100. */
Chunk *sample_random_chunk(Random *random, uint32_t type_count, int run_percent);

/* The default terrain of the world `main`. */
Generator *sample_generator(void);

/* Hills of every steepness, 200 by 150 pixels, from black to nearly white. It is never to be released. */
const Elevation *sample_elevation(void);
/* Gives a spec a palette that swaps blocks, and veins of every sort, with ids from `first_id` up. */
void sample_own_blocks(GeneratorSpec *spec, BlockId first_id);

/* Fills `inputs` with neighbourhoods of default terrain whose centres are mixed, spread over a wide area. */
void sample_terrain(MeshInput *inputs, int count, const BlockTable *blocks);
void sample_release(MeshInput *input);
