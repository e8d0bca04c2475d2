/* light.h: the sky light and block light of a chunk, as a function of the voxels around it. docs/light.md has the
 * rules. Threads: one at a time for each Lighter. */
#pragma once

#include "service/voxel/mesh/neighbours.h"

/* Light fades by one a step, so only this window matters: a row of it along z fits a word. */
enum { LIGHT_REACH = LIGHT_MAX - 1, WINDOW_SIDE = CHUNK_SIDE + 2 * LIGHT_REACH, FULL_SKY = LIGHT_MAX << 4 };

typedef struct {
    const Chunk *chunks[NEIGHBOURHOOD_SIZE]; /* sealed, by neighbourhood_index(); NULL past the range of voxels */
    const BlockTable *blocks;
    uint64_t under_sky[WINDOW_SIDE]; /* bit z of word x: the sky reaches the window's top cell there */
} LightInput;

typedef struct Lighter Lighter;

Lighter *lighter_create(void);
void lighter_destroy(Lighter *lighter);

/* A sealed chunk whose cells are `sky << 4 | block`, for chunk_release(). */
Chunk *lighter_build(Lighter *lighter, const LightInput *input);

/* Whether the side of a block, and that of the next one which touches it, together cover the square. */
bool light_is_walled(const BlockType *type, Face face, const BlockType *next);
