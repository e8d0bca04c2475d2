/* rows_avx2.h: the row operations with AVX2. Part of rows.h. */
#pragma once

#include <immintrin.h>

typedef uint32_t Words __attribute__((vector_size(32)));

INLINE int words_any(Words words)
{
    return !_mm256_testz_si256((__m256i)words, (__m256i)words);
}

typedef struct {
    __m256i below_128, from_128;
} ByteSet;

INLINE __m256i load_32(const void *bytes)
{
    return _mm256_loadu_si256((const __m256i *)bytes);
}

INLINE ByteSet byte_set(const uint8_t *flags, int count, uint8_t wanted)
{
    uint8_t tables[2][16];
    byte_set_tables(flags, count, wanted, tables);
    return (ByteSet){_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)tables[0])),
                     _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)tables[1]))};
}

/* A shuffle gives 0 for an index with its top bit set, which picks between the two tables. */
INLINE uint64_t row_in(__m256i row, const ByteSet *set)
{
    __m256i entry = _mm256_shuffle_epi8(set->below_128, row) |
                    _mm256_shuffle_epi8(set->from_128, row ^ _mm256_set1_epi8((char)0x80));
    __m256i bit = _mm256_shuffle_epi8(_mm256_set1_epi64x((long long)0x8040201008040201),
                                      _mm256_srli_epi16(row, 4) & _mm256_set1_epi8(7));
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(entry & bit, bit));
}

INLINE uint64_t bytes_in(const uint8_t *bytes, const ByteSet *set)
{
    return row_in(load_32(bytes), set) | row_in(load_32(bytes + 32), set) << 32;
}

INLINE uint64_t row_equal(const uint8_t *a, const uint8_t *b)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load_32(a), load_32(b)));
}

INLINE uint64_t bytes_equal(const uint8_t *a, const uint8_t *b)
{
    return row_equal(a, b) | row_equal(a + 32, b + 32) << 32;
}

/* The signs of 32 words. Packing keeps signs but interleaves the two halves, which the permutation undoes. */
INLINE uint32_t words_signs(const __m256i words[4])
{
    __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(words[0], words[1]), _mm256_packs_epi32(words[2], words[3]));
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

INLINE uint32_t words_nonzero(const uint32_t *words)
{
    __m256i zero[4];
    for (int i = 0; i < 4; i++) zero[i] = _mm256_cmpeq_epi32(load_32(words + 8 * i), _mm256_setzero_si256());
    return ~words_signs(zero);
}

INLINE uint32_t words_column(const uint32_t *words, uint32_t bit)
{
    __m256i raised[4], shift = _mm256_set1_epi32((int)(31 - bit));
    for (int i = 0; i < 4; i++) raised[i] = _mm256_sllv_epi32(load_32(words + 8 * i), shift);
    return words_signs(raised);
}

INLINE uint32_t words_three_bits(const uint32_t *words, uint32_t bit)
{
    __m128i raised = _mm_sllv_epi32(_mm_loadu_si128((const __m128i *)words), _mm_set1_epi32((int)(31 - bit)));
    return (uint32_t)_mm_movemask_ps(_mm_castsi128_ps(raised)) & 7;
}

#include "service/voxel/rows/rows_columns.h"
