/* tops.h: the highest block in each column of a stack of nodes, and the map that they make. Threads: plain values. */
#pragma once

#include "service/voxel/blocks/block_table.h"

/* Columns are at 32x + z, and heights count the level's cells. A block of 0 means that none was found. */
typedef struct {
    int64_t heights[CHUNK_AREA];
    BlockId blocks[CHUNK_AREA];
    int found;
} Tops;

/* Looks through the next node down, in the columns that have no top yet. `part` is the box to look in, in the
 * level's cells, and lies within the node. `ignored` has an entry for each block id; air is always ignored. */
void tops_scan(Tops *tops, const Chunk *node, VoxelBox part, const bool *ignored);

typedef struct {
    Tops surface;             /* whatever is seen first */
    Tops ground, west, north; /* the first opaque blocks: of the tile, and of its neighbours at -x and -z */
} MapColumns;

/* 32 by 32 pixels, x to the right and z down, lit from the north-west. */
void tops_paint_map(const MapColumns *columns, const BlockTable *blocks, int lod, uint8_t rgba[CHUNK_AREA * 4]);

/* How much of what lies beneath a block it hides on a map, from 0 to 1. */
double tops_share_hidden(const BlockType *type);
