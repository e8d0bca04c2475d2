/* light_input.h: all that a chunk's light follows from. Threads: plain values. */
#pragma once

#include "service/voxel/mesh/neighbours.h"

/* Light fades by one a step, so only this window matters: a row of it along z fits a word. */
enum { LIGHT_REACH = LIGHT_MAX - 1, WINDOW_SIDE = CHUNK_SIDE + 2 * LIGHT_REACH, FULL_SKY = LIGHT_MAX << 4 };

typedef struct {
    const Chunk *chunks[NEIGHBOURHOOD_SIZE]; /* sealed, by neighbourhood_index(); NULL past the range of voxels */
    const BlockTable *blocks;
    uint64_t under_sky[WINDOW_SIDE]; /* bit z of word x: the sky reaches the window's top cell there */
} LightInput;
