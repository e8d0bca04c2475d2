/* axes.h: a number for each of x, y and z, or for each of eight slabs, worked on at once; and what C has no operator
 * for. Include it from a `*.kernel.c` only. Threads: any. */
#pragma once

#include "service/base/memory.h"
#include "service/voxel/rows/rows.h"

#include <math.h>

/* All that takes or gives a vector is inlined. */
#pragma GCC diagnostic ignored "-Wpsabi"

/* The fourth lane only fills the vector. */
typedef double Axes __attribute__((vector_size(32)));
typedef int32_t AxesInts __attribute__((vector_size(16)));
/* What a comparison gives: all bits, or none. */
typedef int64_t AxesTruths __attribute__((vector_size(32)));
typedef int32_t Eight __attribute__((vector_size(32)));

#if defined(SIMD_TARGET_AVX2) || defined(SIMD_TARGET_AVX512)
#define axes_lesser(a, b) ((Axes)_mm256_min_pd(a, b))
#define axes_greater(a, b) ((Axes)_mm256_max_pd(a, b))
#define axes_floor(a) ((Axes)_mm256_floor_pd(a))
#define axes_bits(truths) ((uint32_t)_mm256_movemask_pd((__m256d)(truths)))
#define eight_signs(a) ((uint32_t)_mm256_movemask_ps((__m256)(a)))

INLINE Eight eight_within(Eight a, int32_t low, int32_t high)
{
    return (Eight)_mm256_min_epi32(_mm256_max_epi32((__m256i)a, _mm256_set1_epi32(low)), _mm256_set1_epi32(high));
}
#else
INLINE Axes axes_lesser(Axes a, Axes b)
{
    return (Axes){LESSER(a[0], b[0]), LESSER(a[1], b[1]), LESSER(a[2], b[2]), LESSER(a[3], b[3])};
}

INLINE Axes axes_greater(Axes a, Axes b)
{
    return (Axes){GREATER(a[0], b[0]), GREATER(a[1], b[1]), GREATER(a[2], b[2]), GREATER(a[3], b[3])};
}

INLINE Axes axes_floor(Axes a)
{
    return (Axes){floor(a[0]), floor(a[1]), floor(a[2]), floor(a[3])};
}

/* Bit n is set if the comparison holds in lane n. */
INLINE uint32_t axes_bits(AxesTruths truths)
{
    return (uint32_t)((truths[0] & 1) | (truths[1] & 2) | (truths[2] & 4) | (truths[3] & 8));
}

/* Bit n is set if lane n is negative. */
INLINE uint32_t eight_signs(Eight a)
{
    uint32_t bits = 0;
    for (int i = 0; i < 8; i++) bits |= (uint32_t)(a[i] < 0) << i;
    return bits;
}

INLINE Eight eight_within(Eight a, int32_t low, int32_t high)
{
    for (int i = 0; i < 8; i++) a[i] = LESSER(GREATER(a[i], low), high);
    return a;
}
#endif

INLINE Axes axes_of(const double numbers[3])
{
    return (Axes){numbers[0], numbers[1], numbers[2], 0};
}

INLINE Axes axes_all(double number)
{
    return (Axes){number, number, number, number};
}

/* Zero where the comparison fails. */
INLINE Axes axes_if(AxesTruths truths, Axes a)
{
    return (Axes)(truths & (AxesTruths)a);
}

/* Both give one number, in every lane. */
INLINE Axes axes_least(Axes a)
{
    a = axes_lesser(a, __builtin_shufflevector(a, a, 1, 0, 3, 2));
    return axes_lesser(a, __builtin_shufflevector(a, a, 2, 3, 0, 1));
}

INLINE Axes axes_greatest(Axes a)
{
    a = axes_greater(a, __builtin_shufflevector(a, a, 1, 0, 3, 2));
    return axes_greater(a, __builtin_shufflevector(a, a, 2, 3, 0, 1));
}
