/* spec.h: all that decides what a generator makes. The folder of each released version is frozen: its output never
 * changes. Threads: plain values; a scratch is for one at a time. */
#pragma once

#include "service/voxel/grid/chunk.h"

typedef enum { GENERATOR_TERRAIN, GENERATOR_DENSITY, GENERATOR_LAYERS, GENERATOR_EMPTY, GENERATOR_COUNT } GeneratorKind;

enum { GENERATOR_VERSION = 1, GENERATOR_PARAMS_MAX = 12, GENERATOR_LAYERS_MAX = 256 };

typedef struct {
    const char *name;
    double least, most, standard;
    bool whole;
} GeneratorParam;

/* Fills from the layer before up to, not including, `below`. The first has no bottom. */
typedef struct {
    BlockId block;
    int64_t below;
} GeneratorLayer;

typedef struct {
    GeneratorKind kind;
    uint32_t version;
    int64_t seed;
    VoxelBox bounds;                     /* outside is air; box_everywhere for an endless world */
    double params[GENERATOR_PARAMS_MAX]; /* in the order of generator_params() */
    uint32_t layer_count;
    GeneratorLayer layers[GENERATOR_LAYERS_MAX];
} GeneratorSpec;

typedef struct GeneratorScratch GeneratorScratch;
