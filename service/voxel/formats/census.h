/* census.h: which types an export holds, and how alike they look. For this folder only. Threads: any. */
#pragma once

#include "service/voxel/blocks/block_table.h"
#include "service/voxel/grid/volume.h"

typedef struct {
    BlockId id;
    const BlockType *type;
    uint64_t voxels;
} Tally;

/* The types in a volume, air included, most used first. The caller frees the array. */
Tally *census_take(const Volume *volume, const BlockTable *blocks, uint32_t *count);

/* The squared distance between two colours, weighted as the eye does. Glass is further from any opaque type than any
 * two colours are from each other. */
static inline uint32_t looks_distance(const BlockType *a, const BlockType *b)
{
    static const int weights[] = {2, 4, 3}; /* blue, green, red */
    int distance = (a->opacity < 1) == (b->opacity < 1) ? 0 : 1 << 20;
    for (int channel = 0; channel < 3; channel++) {
        int difference = (int)(a->color >> 8 * channel & 0xff) - (int)(b->color >> 8 * channel & 0xff);
        distance += weights[channel] * difference * difference;
    }
    return (uint32_t)distance;
}
