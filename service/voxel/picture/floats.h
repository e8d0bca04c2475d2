/* floats.h: as many floats as one instruction works on, and what C has no operator for. Include it from a `*.kernel.c`
 * only. Threads: any. */
#pragma once

#include "service/voxel/rows/rows.h"

#if defined(SIMD_TARGET_AVX2) || defined(SIMD_TARGET_AVX512)
#include <immintrin.h>
#define FLOAT_LANES 8
#else
#define FLOAT_LANES 4
#endif

typedef float Floats __attribute__((vector_size(4 * FLOAT_LANES), may_alias));
/* What a comparison gives: all bits, or none. */
typedef int32_t Truths __attribute__((vector_size(4 * FLOAT_LANES)));

INLINE Floats floats_where(Truths truths, Floats then, Floats otherwise)
{
    return (Floats)((truths & (Truths)then) | (~truths & (Truths)otherwise));
}

#if FLOAT_LANES == 8
#define floats_min(a, b) ((Floats)_mm256_min_ps(a, b))
#define floats_max(a, b) ((Floats)_mm256_max_ps(a, b))
#define truths_bits(truths) ((uint32_t)_mm256_movemask_ps((__m256)(truths)))

/* Bit n is set if any lane of the nth is true. */
INLINE uint32_t truths_any_of_eight(const Truths truths[8])
{
    __m256i pairs[4];
    for (int i = 0; i < 4; i++) pairs[i] = _mm256_packs_epi32((__m256i)truths[2 * i], (__m256i)truths[2 * i + 1]);
    const __m256i first = _mm256_packs_epi16(pairs[0], pairs[1]), second = _mm256_packs_epi16(pairs[2], pairs[3]);
    const __m256i words = _mm256_permute2x128_si256(first, second, 0x20) | _mm256_permute2x128_si256(first, second, 0x31);
    return truths_bits((Truths)words != 0);
}
#else
INLINE Floats floats_min(Floats a, Floats b)
{
    return floats_where(a < b, a, b);
}

INLINE Floats floats_max(Floats a, Floats b)
{
    return floats_where(a > b, a, b);
}

INLINE uint32_t truths_bits(Truths truths)
{
    truths &= (Truths){1, 2, 4, 8};
    return (uint32_t)(truths[0] | truths[1] | truths[2] | truths[3]);
}

INLINE uint32_t truths_any_of_eight(const Truths truths[8])
{
    Truths bits = {0};
    for (int i = 0; i < 8; i++) bits |= truths[i] & 1 << i;
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}
#endif
