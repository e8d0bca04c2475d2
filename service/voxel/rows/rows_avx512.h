/* rows_avx512.h: the row operations with AVX-512. Part of rows.h. */
#pragma once

#include "service/voxel/rows/shuffle.h"

#include <immintrin.h>

typedef uint32_t Words __attribute__((vector_size(64)));

INLINE uint32_t lanes_nonzero(Words words)
{
    return _mm512_test_epi32_mask((__m512i)words, (__m512i)words);
}

typedef struct {
    __m512i below_128, from_128;
} ByteSet;

INLINE ByteSet byte_set(const uint8_t *flags, int count, uint8_t wanted)
{
    uint8_t tables[2][16];
    byte_set_tables(flags, count, wanted, tables);
    return (ByteSet){_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)tables[0])),
                     _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)tables[1]))};
}

/* This permutation reads six bits of each index, and the table repeats every eight, so no mask is needed. */
INLINE uint64_t entries_hold(__m512i entries, __m512i rows)
{
    const __m512i bits = _mm512_set1_epi64((long long)0x8040201008040201);
    return _mm512_test_epi8_mask(entries, _mm512_permutexvar_epi8(_mm512_srli_epi16(rows, 4), bits));
}

/* A shuffle gives 0 for an index with its top bit set, which picks between the two tables. */
INLINE uint64_t bytes_in(const uint8_t *bytes, const ByteSet *set)
{
    const __m512i rows = _mm512_loadu_si512(bytes), flipped = rows ^ _mm512_set1_epi8((char)0x80);
    return entries_hold(_mm512_shuffle_epi8(set->below_128, rows) | _mm512_shuffle_epi8(set->from_128, flipped), rows);
}

INLINE uint64_t bytes_sift(const uint8_t *bytes, const ByteSet *set, Words *rest)
{
    const __m512i rows = _mm512_loadu_si512(bytes);
    const uint64_t bits = entries_hold(_mm512_shuffle_epi8(set->below_128, rows), rows);
    *rest |= (Words)_mm512_mask_mov_epi8(rows, bits, _mm512_setzero_si512());
    return bits;
}

INLINE uint64_t bytes_equal(const uint8_t *a, const uint8_t *b)
{
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(a), _mm512_loadu_si512(b));
}

INLINE uint32_t words_sharing(const uint32_t *words, uint32_t bits)
{
    __m512i wanted = _mm512_set1_epi32((int)bits);
    return _mm512_kunpackw(_mm512_test_epi32_mask(_mm512_loadu_si512(words + 16), wanted),
                           _mm512_test_epi32_mask(_mm512_loadu_si512(words), wanted));
}

INLINE void planes_store(uint32_t (*rows)[8], const Words planes[8])
{
    Words now[8];
    for (int i = 0; i < 8; i++) now[i] = planes[i];
    SHUFFLE_PERFECTLY(now, 3);
    for (int i = 0; i < 8; i++) memcpy(rows + 2 * i, &now[i], sizeof *now);
}

INLINE uint32_t planes_byte(const uint32_t row[8], uint32_t bit)
{
    return _mm256_test_epi32_mask(_mm256_loadu_si256((const __m256i *)row), _mm256_set1_epi32((int)(1u << bit)));
}

INLINE int append_bits(uint16_t *list, uint32_t bits, uint32_t base)
{
    const __m512i places = _mm512_set_epi16(31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13,
                                            12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    _mm512_storeu_si512(list,
                        _mm512_maskz_compress_epi16(bits, _mm512_add_epi16(places, _mm512_set1_epi16((short)base))));
    return __builtin_popcount(bits);
}

INLINE size_t append_words(uint64_t *list, Words words, uint32_t base)
{
    const __mmask16 kept = (__mmask16)lanes_nonzero(words);
    const Words places = (Words){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + base;
    const __m512i low = _mm512_maskz_compress_epi32(kept, (__m512i)words);
    const __m512i high = _mm512_maskz_compress_epi32(kept, (__m512i)places);
    const Words in_turn = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    _mm512_storeu_si512(list, _mm512_permutex2var_epi32(low, (__m512i)in_turn, high));
    _mm512_storeu_si512(list + 8, _mm512_permutex2var_epi32(low, (__m512i)(in_turn + 8), high));
    return (size_t)__builtin_popcount(kept);
}
