/* lanes_avx512.h: the operations of lanes.h for AVX-512. */
#pragma once

#include <immintrin.h>

typedef __m512i Shorts;
typedef __m512i Ints;
typedef __mmask32 Choice;

enum { SHORT_LANES = 32, INT_LANES = 16 };

LANE_OP Shorts shorts_all(int value)
{
    return _mm512_set1_epi16((short)value);
}

LANE_OP Shorts shorts_all_twins(int32_t twins)
{
    return _mm512_set1_epi32(twins);
}

LANE_OP Shorts shorts_load(const int16_t *from)
{
    return _mm512_loadu_si512(from);
}

LANE_OP void shorts_store(int16_t *to, Shorts a)
{
    _mm512_storeu_si512(to, a);
}

LANE_OP void shorts_store_bytes(uint8_t *to, Shorts a)
{
    _mm256_storeu_si256((void *)to, _mm512_cvtepi16_epi8(a));
}

LANE_OP Shorts shorts_add(Shorts a, Shorts b)
{
    return _mm512_add_epi16(a, b);
}

LANE_OP Shorts shorts_sub(Shorts a, Shorts b)
{
    return _mm512_sub_epi16(a, b);
}

LANE_OP Shorts shorts_mul(Shorts a, Shorts b)
{
    return _mm512_mullo_epi16(a, b);
}

LANE_OP Shorts shorts_scale(Shorts a, Shorts fraction)
{
    return _mm512_mulhrs_epi16(a, fraction);
}

LANE_OP Shorts shorts_xor(Shorts a, Shorts b)
{
    return _mm512_xor_si512(a, b);
}

LANE_OP Shorts shorts_abs(Shorts a)
{
    return _mm512_abs_epi16(a);
}

LANE_OP Shorts shorts_max(Shorts a, Shorts b)
{
    return _mm512_max_epi16(a, b);
}

LANE_OP Shorts shorts_min(Shorts a, Shorts b)
{
    return _mm512_min_epi16(a, b);
}

LANE_OP Choice shorts_less(Shorts a, Shorts b)
{
    return _mm512_cmplt_epi16_mask(a, b);
}

LANE_OP Shorts shorts_choose(Choice choice, Shorts yes, Shorts no)
{
    return _mm512_mask_blend_epi16(choice, no, yes);
}

LANE_OP Ints ints_all(uint32_t value)
{
    return _mm512_set1_epi32((int)value);
}

LANE_OP Ints ints_load(const int32_t *from)
{
    return _mm512_loadu_si512(from);
}

LANE_OP void ints_store(int32_t *to, Ints a)
{
    _mm512_storeu_si512(to, a);
}

LANE_OP Ints ints_add(Ints a, Ints b)
{
    return _mm512_add_epi32(a, b);
}

LANE_OP Ints ints_sub(Ints a, Ints b)
{
    return _mm512_sub_epi32(a, b);
}

LANE_OP Ints ints_mul(Ints a, Ints b)
{
    return _mm512_mullo_epi32(a, b);
}

LANE_OP Ints ints_abs(Ints a)
{
    return _mm512_abs_epi32(a);
}

LANE_OP Ints ints_and(Ints a, Ints b)
{
    return _mm512_and_si512(a, b);
}

LANE_OP Ints ints_xor(Ints a, Ints b)
{
    return _mm512_xor_si512(a, b);
}

LANE_OP Ints ints_shift_left(Ints a, int bits)
{
    return _mm512_sllv_epi32(a, _mm512_set1_epi32(bits));
}

LANE_OP Ints ints_shift_right(Ints a, int bits)
{
    return _mm512_srav_epi32(a, _mm512_set1_epi32(bits));
}

LANE_OP Ints ints_dot(Ints a, Ints b)
{
    return _mm512_madd_epi16(a, b);
}

LANE_OP void row_fill_air(uint8_t *row, uint32_t bits, uint8_t block)
{
    __m256i cells = _mm256_loadu_si256((const void *)row);
    __mmask32 chosen = _mm256_mask_testn_epi8_mask(bits, cells, cells);
    _mm256_storeu_si256((void *)row, _mm256_mask_set1_epi8(cells, chosen, (char)block));
}
