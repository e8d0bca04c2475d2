/* light.h: the sky light and block light of a chunk, as a function of the voxels around it. docs/light.md has the
 * rules. Threads: one at a time for each Lighter. */
#pragma once

#include "service/voxel/light/light_input.h"

typedef struct Lighter Lighter;

Lighter *lighter_create(void);
void lighter_destroy(Lighter *lighter);

/* A sealed chunk whose cells are `sky << 4 | block`, for chunk_release(). */
Chunk *lighter_build(Lighter *lighter, const LightInput *input);

/* Whether the side of a block, and that of the next one which touches it, together cover the square. */
bool light_is_walled(const BlockType *type, Face face, const BlockType *next);
