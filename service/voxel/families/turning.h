/* turning.h: what a block becomes when the build around it is turned or mirrored. Threads: any. */
#pragma once

#include "service/voxel/blocks/block_type.h"

/* False if it stays the type that it is. The turned type borrows from it, and has no guid. */
bool block_type_turn(const BlockType *type, Turning turning, BlockType *turned);
/* Whether `result` has the boxes that `type` would have if it were turned. */
bool block_type_is_turned(const BlockType *type, Turning turning, const BlockType *result);
