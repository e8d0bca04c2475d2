/* palette.h: puts a world's own blocks in the place of those that a kind of generator makes. Threads: any. */
#pragma once

#include "service/base/simd.h"
#include "service/voxel/terrain/spec.h"

/* The chunk is as a kind made it, with built-in blocks alone, and may be replaced. */
typedef void PaletteApply(const BlockId palette[BLOCK_BUILTIN_COUNT], Chunk **chunk);
KERNEL_DECLARE(PaletteApply, palette_apply);
