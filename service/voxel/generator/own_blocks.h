/* own_blocks.h: whether a new world's palette and veins make sense.
 *
 * Stored worlds are not asked again, so these rules may change without locking any out. Threads: any. */
#pragma once

#include "service/voxel/blocks/block_table.h"
#include "service/voxel/generator/generator.h"

/* Fails, naming the parameter, for one that can have no effect, and for rock that the sky would fall through without
 * end. The spec's ids must be those of `blocks`. */
Status own_blocks_check(const Generator *generator, const GeneratorSpec *spec, const BlockTable *blocks);
