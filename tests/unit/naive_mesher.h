/* naive_mesher.h: one quad for each face, straight from the rules in docs/formats.md. The reference for the real
 * mesher's tests and benchmark. */
#pragma once

#include "service/voxel/mesh/mesher.h"

enum { NAIVE_QUADS_MAX = CHUNK_CELLS * FACE_COUNT };

/* Returns the number of quads written. Skirts are not among them. */
uint32_t naive_mesh(const MeshInput *input, Quad *quads);
