/* lanes_avx2.h: the operations of lanes.h for AVX2. */
#pragma once

#include <immintrin.h>

typedef __m256i Shorts;
typedef __m256i Ints;
typedef __m256i Choice;

enum { SHORT_LANES = 16, INT_LANES = 8 };

LANE_OP Shorts shorts_all(int value)
{
    return _mm256_set1_epi16((short)value);
}

LANE_OP Shorts shorts_all_twins(int32_t twins)
{
    return _mm256_set1_epi32(twins);
}

LANE_OP Shorts shorts_load(const int16_t *from)
{
    return _mm256_loadu_si256((const void *)from);
}

LANE_OP void shorts_store(int16_t *to, Shorts a)
{
    _mm256_storeu_si256((void *)to, a);
}

LANE_OP void shorts_store_bytes(uint8_t *to, Shorts a)
{
    _mm_storeu_si128((void *)to, _mm_packus_epi16(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1)));
}

LANE_OP Shorts shorts_add(Shorts a, Shorts b)
{
    return _mm256_add_epi16(a, b);
}

LANE_OP Shorts shorts_sub(Shorts a, Shorts b)
{
    return _mm256_sub_epi16(a, b);
}

LANE_OP Shorts shorts_mul(Shorts a, Shorts b)
{
    return _mm256_mullo_epi16(a, b);
}

LANE_OP Shorts shorts_scale(Shorts a, Shorts fraction)
{
    return _mm256_mulhrs_epi16(a, fraction);
}

LANE_OP Shorts shorts_xor(Shorts a, Shorts b)
{
    return _mm256_xor_si256(a, b);
}

LANE_OP Shorts shorts_abs(Shorts a)
{
    return _mm256_abs_epi16(a);
}

LANE_OP Shorts shorts_max(Shorts a, Shorts b)
{
    return _mm256_max_epi16(a, b);
}

LANE_OP Shorts shorts_min(Shorts a, Shorts b)
{
    return _mm256_min_epi16(a, b);
}

LANE_OP Choice shorts_less(Shorts a, Shorts b)
{
    return _mm256_cmpgt_epi16(b, a);
}

LANE_OP Shorts shorts_choose(Choice choice, Shorts yes, Shorts no)
{
    return _mm256_blendv_epi8(no, yes, choice);
}

LANE_OP Ints ints_all(uint32_t value)
{
    return _mm256_set1_epi32((int)value);
}

LANE_OP Ints ints_load(const int32_t *from)
{
    return _mm256_loadu_si256((const void *)from);
}

LANE_OP void ints_store(int32_t *to, Ints a)
{
    _mm256_storeu_si256((void *)to, a);
}

LANE_OP Ints ints_add(Ints a, Ints b)
{
    return _mm256_add_epi32(a, b);
}

LANE_OP Ints ints_sub(Ints a, Ints b)
{
    return _mm256_sub_epi32(a, b);
}

LANE_OP Ints ints_mul(Ints a, Ints b)
{
    return _mm256_mullo_epi32(a, b);
}

LANE_OP Ints ints_abs(Ints a)
{
    return _mm256_abs_epi32(a);
}

LANE_OP Ints ints_and(Ints a, Ints b)
{
    return _mm256_and_si256(a, b);
}

LANE_OP Ints ints_xor(Ints a, Ints b)
{
    return _mm256_xor_si256(a, b);
}

LANE_OP Ints ints_shift_left(Ints a, int bits)
{
    return _mm256_sllv_epi32(a, _mm256_set1_epi32(bits));
}

LANE_OP Ints ints_shift_right(Ints a, int bits)
{
    return _mm256_srav_epi32(a, _mm256_set1_epi32(bits));
}

LANE_OP Ints ints_dot(Ints a, Ints b)
{
    return _mm256_madd_epi16(a, b);
}

LANE_OP void row_fill_air(uint8_t *row, uint32_t bits, uint8_t block)
{
    const __m256i byte_of_cell = _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303);
    const __m256i bit_of_cell = _mm256_set1_epi64x((long long)0x8040201008040201);
    __m256i cells = _mm256_loadu_si256((const void *)row);
    __m256i clear = _mm256_andnot_si256(_mm256_shuffle_epi8(ints_all(bits), byte_of_cell), bit_of_cell);
    __m256i chosen = _mm256_cmpeq_epi8(_mm256_or_si256(cells, clear), _mm256_setzero_si256());
    _mm256_storeu_si256((void *)row, _mm256_blendv_epi8(cells, _mm256_set1_epi8((char)block), chosen));
}
