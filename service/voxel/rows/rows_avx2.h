/* rows_avx2.h: the row operations with AVX2. Part of rows.h. */
#pragma once

#include <immintrin.h>

typedef uint32_t Words __attribute__((vector_size(32)));

INLINE uint32_t lanes_nonzero(Words words)
{
    return (uint32_t)_mm256_movemask_ps((__m256)(words == 0)) ^ 255;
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

/* `entry` is what the set's tables hold for the row's low four bits. */
INLINE __m256i row_truths(__m256i row, __m256i entry)
{
    __m256i bit = _mm256_shuffle_epi8(_mm256_set1_epi64x((long long)0x8040201008040201),
                                      _mm256_srli_epi16(row, 4) & _mm256_set1_epi8(7));
    return _mm256_cmpeq_epi8(entry & bit, bit);
}

/* A shuffle gives 0 for an index with its top bit set, which picks between the two tables. */
INLINE uint64_t row_in(__m256i row, const ByteSet *set)
{
    __m256i entry = _mm256_shuffle_epi8(set->below_128, row) |
                    _mm256_shuffle_epi8(set->from_128, row ^ _mm256_set1_epi8((char)0x80));
    return (uint32_t)_mm256_movemask_epi8(row_truths(row, entry));
}

INLINE uint64_t bytes_in(const uint8_t *bytes, const ByteSet *set)
{
    return row_in(load_32(bytes), set) | row_in(load_32(bytes + 32), set) << 32;
}

INLINE uint64_t row_sift(__m256i row, const ByteSet *set, Words *rest)
{
    __m256i truths = row_truths(row, _mm256_shuffle_epi8(set->below_128, row));
    *rest |= (Words)_mm256_andnot_si256(truths, row);
    return (uint32_t)_mm256_movemask_epi8(truths);
}

INLINE uint64_t bytes_sift(const uint8_t *bytes, const ByteSet *set, Words *rest)
{
    const uint64_t first = row_sift(load_32(bytes), set, rest);
    return first | row_sift(load_32(bytes + 32), set, rest) << 32;
}

INLINE uint64_t row_equal(const uint8_t *a, const uint8_t *b)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load_32(a), load_32(b)));
}

INLINE uint64_t bytes_equal(const uint8_t *a, const uint8_t *b)
{
    return row_equal(a, b) | row_equal(a + 32, b + 32) << 32;
}

/* Packing interleaves the two halves, which the permutation undoes. */
INLINE uint32_t words_sharing(const uint32_t *words, uint32_t bits)
{
    __m256i none[4];
    for (int i = 0; i < 4; i++) none[i] = (__m256i)(((Words)load_32(words + 8 * i) & bits) == 0);
    __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(none[0], none[1]), _mm256_packs_epi32(none[2], none[3]));
    return ~(uint32_t)_mm256_movemask_epi8(
        _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

INLINE void planes_store(uint32_t (*rows)[8], const Words planes[8])
{
    __m256i pairs[8], fours[8];
    for (int i = 0; i < 8; i += 2) {
        pairs[i] = _mm256_unpacklo_epi32((__m256i)planes[i], (__m256i)planes[i + 1]);
        pairs[i + 1] = _mm256_unpackhi_epi32((__m256i)planes[i], (__m256i)planes[i + 1]);
    }
    for (int i = 0; i < 8; i += 2) {
        const int from = (i & 4) + (i >> 1 & 1);
        fours[i] = _mm256_unpacklo_epi64(pairs[from], pairs[from + 2]);
        fours[i + 1] = _mm256_unpackhi_epi64(pairs[from], pairs[from + 2]);
    }
    for (int i = 0; i < 4; i++) {
        _mm256_storeu_si256((__m256i *)rows[i], _mm256_permute2x128_si256(fours[i], fours[i + 4], 0x20));
        _mm256_storeu_si256((__m256i *)rows[i + 4], _mm256_permute2x128_si256(fours[i], fours[i + 4], 0x31));
    }
}

INLINE uint32_t planes_byte(const uint32_t row[8], uint32_t bit)
{
    static const uint32_t to_top[32] = {31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16,
                                        15, 14, 13, 12, 11, 10, 9,  8,  7,  6,  5,  4,  3,  2,  1,  0};
    return (uint32_t)_mm256_movemask_ps((__m256)_mm256_sllv_epi32(load_32(row), _mm256_set1_epi32((int)to_top[bit])));
}

INLINE size_t append_words(uint64_t *list, Words words, uint32_t base)
{
    /* For each set of four lanes, those that are in it: a hexadecimal digit each, from the right. */
    static const uint32_t members[16] = {0, 0,    1,    0x10,  2,    0x20,  0x21,  0x210,
                                         3, 0x30, 0x31, 0x310, 0x32, 0x320, 0x321, 0x3210};
    const uint32_t kept = lanes_nonzero(words);
    size_t count = 0;
    for (uint32_t first = 0; first < 8; first += 4) {
        const uint32_t four = kept >> first & 15;
        const Words lanes =
            ((Words)_mm256_set1_epi32((int)members[four]) >> (Words){0, 0, 4, 4, 8, 8, 12, 12} & 3) + first;
        const __m256i picked = _mm256_permutevar8x32_epi32((__m256i)words, (__m256i)lanes);
        _mm256_storeu_si256((__m256i *)(list + count), _mm256_blend_epi32(picked, (__m256i)(lanes + base), 0xaa));
        count += (size_t)__builtin_popcount(four);
    }
    return count;
}
