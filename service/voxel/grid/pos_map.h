/* pos_map.h: a set of positions, numbered in the order they were added, so that an array beside it makes a map.
 * Threads: one at a time. */
#pragma once

#include "service/voxel/grid/coords.h"

/* `{0}` is an empty one; its owner calls pos_map_free(). */
typedef struct {
    ChunkPos *positions;
    uint32_t count;
    uint32_t slot_count;
    uint32_t *slots; /* open addressing: a position's number plus 1, or 0 */
} PosMap;

void pos_map_free(PosMap *map);
/* The position's number, or -1. */
int pos_map_find(const PosMap *map, ChunkPos pos);
/* The position's number, which equals the former count if it is new. */
uint32_t pos_map_add(PosMap *map, ChunkPos pos);
/* Puts `positions` in order, which renumbers them. */
void pos_map_sort(PosMap *map);
