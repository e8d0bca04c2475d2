/* scratch.h: the working memory of one thread's generation. Threads: one at a time. */
#pragma once

#include "service/voxel/terrain/frozen_v1/terrain_parts.h"

enum { SCRATCH_SWEEPS = 6, COLUMN_CACHE_SIDE = 8 };

struct GeneratorScratch {
    Sweep sweeps[SCRATCH_SWEEPS];
    Slice slices[ROCK_FIELD_COUNT];
    /* A column's place follows from its coordinates, so near ones never evict each other. Allocated on first use. */
    Column *columns[COLUMN_CACHE_SIDE][COLUMN_CACHE_SIDE];
};
