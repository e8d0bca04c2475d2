/* lanes.h: the integer operations that the terrain's kernels are written in, for the set being compiled.
 *
 * `Shorts` is SHORT_LANES of int16_t, `Ints` is INT_LANES of int32_t, and a `Choice` is a truth for each short.
 * lanes_scalar.h says what each operation means. Sums and products wrap, and no pointer need be aligned.
 * For `*.kernel.c` files only. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define LANE_OP static inline __attribute__((always_inline, unused))

#if defined(SIMD_TARGET_AVX512)
#include "service/voxel/terrain/frozen_v1/noise/lanes_avx512.h"
#elif defined(SIMD_TARGET_AVX2)
#include "service/voxel/terrain/frozen_v1/noise/lanes_avx2.h"
#elif defined(SIMD_TARGET_NEON)
#include "service/voxel/terrain/frozen_v1/noise/lanes_neon.h"
#else
#include "service/voxel/terrain/frozen_v1/noise/lanes_scalar.h"
#endif
