/* floats.h: as many floats as one instruction works on, and what C has no operator for. Include it from a `*.kernel.c`
 * only. Threads: any. */
#pragma once

#include "service/voxel/picture/vec.h"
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
#define floats_sqrt(a) ((Floats)_mm256_sqrt_ps(a))
#define truths_bits(truths) ((uint32_t)_mm256_movemask_ps((__m256)(truths)))

/* Eight in the room of one, which may be joined to others with |. */
INLINE Truths truths_gather_eight(const Truths truths[8])
{
    __m256i pairs[4];
    for (int i = 0; i < 4; i++) pairs[i] = _mm256_packs_epi32((__m256i)truths[2 * i], (__m256i)truths[2 * i + 1]);
    const __m256i first = _mm256_packs_epi16(pairs[0], pairs[1]), second = _mm256_packs_epi16(pairs[2], pairs[3]);
    return (Truths)(_mm256_permute2x128_si256(first, second, 0x20) | _mm256_permute2x128_si256(first, second, 0x31));
}

/* Bit n is set if any lane of the nth was true. */
INLINE uint32_t gathered_bits(Truths gathered)
{
    return truths_bits(gathered == 0) ^ 0xff;
}
#else
#define floats_sqrt vec_sqrt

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
    const Truths bits = truths & (Truths){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}

INLINE Truths truths_gather_eight(const Truths truths[8])
{
    Truths bits = {0};
    for (int i = 0; i < 8; i++) bits |= truths[i] & 1 << i;
    return bits;
}

INLINE uint32_t gathered_bits(Truths gathered)
{
    return (uint32_t)(gathered[0] | gathered[1] | gathered[2] | gathered[3]);
}
#endif

/* Lane n is bit n. */
INLINE Truths truths_from_bits(uint32_t bits)
{
    Truths own_bit;
    for (int lane = 0; lane < FLOAT_LANES; lane++) own_bit[lane] = 1 << lane;
    return (own_bit & (int32_t)bits) != 0;
}

INLINE float floats_least(Floats floats)
{
    float least = floats[0];
    for (int lane = 1; lane < FLOAT_LANES; lane++) least = least < floats[lane] ? least : floats[lane];
    return least;
}
