/* trees.h: where trees may stand, and their shapes.
 *
 * Sites are a fixed scatter with a least spacing, so whether one has a tree depends on the ground there alone, and
 * every node that a tree reaches into finds it without asking its neighbours.
 * Threads: a Woodland is immutable. */
#pragma once

#include "service/voxel/terrain/frozen_v1/biome.h"

enum {
    TREE_LOD_MAX = 2, /* above this level, forests are a canopy */
    TREE_SPACING = 5,
    TREE_REACH = 4, /* voxels from the trunk */
    TREE_WIDTH = 2 * TREE_REACH + 1,
    TREE_HEIGHT_MAX = 20,
    TREE_VARIANTS = 8,
    CANOPY_HEIGHT = 9,
    SITE_SHIFT = 2,  /* a plot of 4 × 4 voxels has at most one site */
    SITE_PLOTS = 64, /* the scatter repeats after this many plots; the trees on it do not */
    NO_SITE = 0xff,
};

/* In cells of one level, from the foot of the trunk. */
typedef struct {
    uint8_t trunk_height;
    uint8_t crown_from, crown_to, reach;
    uint16_t leaves[TREE_WIDTH][TREE_HEIGHT_MAX]; /* by x and y, a bit for each z; the trunk is at TREE_REACH */
} TreeShape;

typedef struct {
    uint64_t key;
    uint8_t sites[SITE_PLOTS][SITE_PLOTS]; /* 4x + z within the plot, or NO_SITE */
    TreeShape shapes[TREE_LOD_MAX + 1][TREE_KIND_COUNT][TREE_VARIANTS];
} Woodland;

void woodland_init(Woodland *woodland, int64_t seed);
