/* skyline.h: how far down the sky reaches in a column of chunks. Threads: one until it is complete, then any. */
#pragma once

#include "service/voxel/light/light.h"

/* A shared object. By 32x + z, the lowest voxel that is clear, with all above it; INT64_MIN if there is no end. */
typedef struct {
    Shared shared;
    int64_t lowest[CHUNK_AREA];
    int open_count; /* of those inside the bounds that are still INT64_MIN */
} Skyline;

/* `inside_count` of the 1,024 lie within the world's bounds. */
Skyline *skyline_create(int inside_count);
/* Takes in the chunks of a column, from the top down. Those that let all of the sky through and have no shade may be
 * left out. `above` is the chunk just over this one, or NULL if that was left out. */
void skyline_add(Skyline *skyline, const BlockTable *blocks, const Chunk *chunk, const Chunk *above, int32_t y);
/* Whether the sky falls through a chunk without a trace. It errs towards no. */
bool skyline_passes(const BlockTable *blocks, const Chunk *chunk);

/* Bit z of word x is set where the sky reaches a height, over the window of the middle one of nine columns. They come
 * in order of x and then z, and are NULL past the range of voxels. */
void skyline_mask(const Skyline *const columns[9], int64_t y, uint64_t rows[WINDOW_SIDE]);
