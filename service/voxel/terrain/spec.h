/* spec.h: all that decides what a generator makes. The folder of each released version is frozen: its output never
 * changes. Threads: plain values; a scratch is for one at a time. */
#pragma once

#include "service/voxel/blocks/block_type.h"
#include "service/voxel/grid/chunk.h"
#include "service/voxel/terrain/elevation.h"

typedef enum {
    GENERATOR_TERRAIN,
    GENERATOR_DENSITY,
    GENERATOR_LAYERS,
    GENERATOR_EMPTY,
    GENERATOR_HEIGHTMAP,
    GENERATOR_COUNT
} GeneratorKind;

enum {
    GENERATOR_VERSION = 1,
    GENERATOR_PARAMS_MAX = 12,
    GENERATOR_LAYERS_MAX = 256,
    GENERATOR_VEINS_MAX = 16,
    GENERATOR_VEIN_AMOUNT_MAX = 100,
};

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

/* Replaces about `amount` percent of the block `in`, from y = `above` up to, not including, `below`. */
typedef struct {
    BlockId block, in;
    int64_t above, below;
    double amount;
} GeneratorVein;

typedef struct {
    GeneratorKind kind;
    uint32_t version;
    int64_t seed;
    VoxelBox bounds;                     /* outside is air; box_everywhere for an endless world */
    double params[GENERATOR_PARAMS_MAX]; /* in the order of generator_params() */
    uint32_t layer_count;
    GeneratorLayer layers[GENERATOR_LAYERS_MAX];
    BlockId palette[BLOCK_BUILTIN_COUNT]; /* what stands for each block that the kind makes */
    uint32_t vein_count;
    GeneratorVein veins[GENERATOR_VEINS_MAX]; /* in order, after the palette */
    Hash128 heightmap;
    const Elevation *elevation; /* that heightmap, only while a generator is created; it must outlast the generator */
} GeneratorSpec;

static inline bool spec_has_own_blocks(const GeneratorSpec *spec)
{
    for (int block = 0; block < BLOCK_BUILTIN_COUNT; block++)
        if (spec->palette[block] != block) return true;
    return spec->vein_count > 0;
}

/* A block that a kind makes, and the heights that it keeps within: from `from` up to, not including, `to`. */
typedef struct {
    BlockId block;
    int64_t from, to;
} Stratum;

typedef struct GeneratorScratch GeneratorScratch;
