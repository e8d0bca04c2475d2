/* neighbours.h: a node with the 26 around it. Threads: plain values. */
#pragma once

#include "service/voxel/blocks/block_table.h"

enum { NEIGHBOURHOOD_SIZE = 27, NEIGHBOURHOOD_CENTRE = 13 };

typedef struct {
    const Chunk *chunks[NEIGHBOURHOOD_SIZE]; /* sealed, by neighbourhood_index() */
    const BlockTable *blocks;                /* has every id in them */
    bool occlusion;                          /* without it, only the centre and its six face neighbours are read */
    bool skirts;
} MeshInput;

/* False if the neighbour at these steps cannot affect the quads, so that any chunk may stand in for it. It looks at
 * the centre, and for a diagonal neighbour also at the six face neighbours. */
bool mesher_needs_neighbour(const MeshInput *input, int dx, int dy, int dz);

/* Each step is -1, 0 or 1. */
static inline int neighbourhood_index(int dx, int dy, int dz)
{
    return NEIGHBOURHOOD_CENTRE + 9 * dx + 3 * dy + dz;
}

/* The block at a cell counted from the centre's least corner, from -1 to 32 on each axis. */
static inline BlockId neighbourhood_block(const MeshInput *input, int x, int y, int z)
{
    const Chunk *chunk = input->chunks[neighbourhood_index(x >> CHUNK_SHIFT, y >> CHUNK_SHIFT, z >> CHUNK_SHIFT)];
    return chunk_get(chunk, cell_index(x & 31, y & 31, z & 31));
}
