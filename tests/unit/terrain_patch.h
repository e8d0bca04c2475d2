/* terrain_patch.h: generated land for the generator's tests to look at, cell by cell. */
#pragma once

#include "service/voxel/blocks/block_type.h"
#include "service/voxel/generator/generator.h"

/* A generator that keeps the nodes it is asked for. */
typedef struct Patch Patch;

GeneratorSpec standard_spec(GeneratorKind kind, int64_t seed);
/* Returns the spec with one parameter changed. Aborts if its kind has no such parameter. */
GeneratorSpec with_param(GeneratorSpec spec, const char *name, double value);
GeneratorSpec with_bounds(GeneratorSpec spec, VoxelBox bounds);

Patch *patch_open(GeneratorSpec spec);
void patch_close(Patch *patch);
const Generator *patch_generator(const Patch *patch);
GeneratorScratch *patch_scratch(const Patch *patch);

/* Valid until the patch is next used. */
const Chunk *patch_node(Patch *patch, NodePos node);
/* Air past the ends of the range. */
BlockId patch_cell(Patch *patch, int lod, int64_t x, int64_t y, int64_t z);
/* The highest cell of a column from `from` down to `to` that is not air, or `to` − 1. */
int64_t patch_top(Patch *patch, int lod, int64_t x, int64_t z, int64_t from, int64_t to);
/* Adds the cells of these nodes to `counts`, which has an entry for each built-in block. */
void patch_count(Patch *patch, int lod, ChunkBox nodes, int64_t *counts);

bool is_leaves(BlockId block);
bool is_wood(BlockId block);
bool is_ore(BlockId block);
