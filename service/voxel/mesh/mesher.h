/* mesher.h: turns a node and its 26 neighbours into quads. docs/formats.md says which faces are drawn.
 * Threads: one at a time for each Mesher. */
#pragma once

#include "service/voxel/mesh/neighbours.h"
#include "service/voxel/mesh/quad.h"

/* Bit 4x + 2y + z stands for an eighth of the node. */
typedef struct {
    uint8_t seen;  /* it has a face, or a neighbour has one towards it */
    uint8_t solid; /* all its cells are opaque */
} Octants;

typedef struct Mesher Mesher;

Mesher *mesher_create(void);
void mesher_destroy(Mesher *mesher);

/* The quads belong to the mesher, and last until its next build. `octants` may be NULL. */
Mesh mesher_build(Mesher *mesher, const MeshInput *input, Octants *octants);
