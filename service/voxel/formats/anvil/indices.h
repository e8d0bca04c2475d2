/* indices.h: a section's palette indices, which are packed into big-endian longs from the lowest bit up.
 * Private to this folder. */
#pragma once

#include "service/base/simd.h"
#include "service/voxel/grid/chunk.h"

/* A long's indices are all written, also past the section's end. */
enum { INDEX_COUNT = 4096, INDEX_BITS_MIN = 4, INDEX_BITS_MAX = 12, CELLS_SLACK = 16 };

/* Writes `values[index]` for each, and gives the bits of all those together. If `is_padded`, no index spans two longs.
 * There are 1 << bits values. */
typedef BlockId IndexUnpacker(const uint8_t *longs, int bits, bool is_padded, const BlockId *values, BlockId *cells);
KERNEL_DECLARE(IndexUnpacker, unpack_indices);
