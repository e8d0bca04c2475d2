/* veins.h: scatters a world's own blocks through the land. Threads: Veins are immutable. */
#pragma once

#include "service/voxel/terrain/spec.h"

enum { POCKET_SHIFT = 3, POCKET_SIDE = 1 << POCKET_SHIFT, POCKET_VOXELS = 40, POCKET_SHAPES = 64 };

typedef struct {
    uint8_t voxels[POCKET_VOXELS][3];
} PocketShape;

typedef struct {
    GeneratorVein spec;
    uint64_t key;
    uint64_t pockets_per_site; /* with 32 fraction bits */
    bool is_most;              /* it takes over half, so the pockets are what it leaves */
} Vein;

typedef struct {
    uint32_t count;
    Vein items[GENERATOR_VEINS_MAX];
    PocketShape shapes[POCKET_SHAPES];
} Veins;

void veins_init(Veins *veins, const GeneratorSpec *spec);
/* The chunk is uniform or not yet sealed, and may be replaced. */
void veins_apply(const Veins *veins, const VoxelBox *bounds, NodePos node, Chunk **chunk);
