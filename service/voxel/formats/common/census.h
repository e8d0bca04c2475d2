/* census.h: which types an export holds, and how alike they look. Threads: any. */
#pragma once

#include "service/voxel/blocks/block_table.h"
#include "service/voxel/grid/volume.h"

typedef struct {
    BlockId id;
    const BlockType *type;
    uint64_t voxels;
} TypeUse;

/* The types in a volume, air included, most used first. The caller frees the array. */
TypeUse *census_take(const Volume *volume, const BlockTable *blocks, uint32_t *count);

/* A squared distance between colours. A see-through type is further from any opaque one than any two colours are. */
uint32_t looks_distance(const BlockType *a, const BlockType *b);
