/* rows.h: the few operations in which the instruction sets differ, for kernels that work on rows of 32 cells and on
 * words of one bit a cell. Include it from a `*.kernel.c` only. rows_scalar.h defines what each one means.
 * Threads: any. */
#pragma once

#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

/* append_bits() and append_words() may write this many entries past those that it counts. */
enum { APPEND_SLACK = 32 };

#if !defined(SIMD_TARGET_SCALAR)
/* A set of bytes as two shuffle tables: for a value v, bit (v >> 4 & 7) of entry [v >> 7][v & 15]. */
INLINE void byte_set_tables(const uint8_t *flags, int count, uint8_t wanted, uint8_t tables[2][16])
{
    memset(tables, 0, 32);
    for (int value = 0; value < count; value++)
        if (flags[value] & wanted) tables[value >> 7][value & 15] |= (uint8_t)(1 << (value >> 4 & 7));
}
#endif

#if defined(SIMD_TARGET_AVX512)
#include "service/voxel/rows/rows_avx512.h"
#elif defined(SIMD_TARGET_AVX2)
#include "service/voxel/rows/rows_avx2.h"
#elif defined(SIMD_TARGET_NEON)
#include "service/voxel/rows/rows_neon.h"
#else
#include "service/voxel/rows/rows_scalar.h"
#endif

enum { WORD_LANES = sizeof(Words) / sizeof(uint32_t) };

INLINE Words words_load(const uint32_t *first)
{
    Words words;
    memcpy(&words, first, sizeof words);
    return words;
}

INLINE void words_store(uint32_t *first, Words words)
{
    memcpy(first, &words, sizeof words);
}

#if !defined(SIMD_TARGET_AVX512)
/* Writes base + n for each set bit n, in order, and returns how many. Four at a time, because most words have no
 * more, and a loop that ends on time costs more in wrong guesses than the spare stores do. */
INLINE int append_bits(uint16_t *list, uint32_t bits, uint32_t base)
{
    int count = __builtin_popcount(bits);
    uint64_t left = bits;
    do {
        for (int i = 0; i < 4; i++) {
            *list++ = (uint16_t)(base + (uint32_t)__builtin_ctzll(left | UINT64_C(1) << 32));
            left &= left - 1;
        }
    } while (left);
    return count;
}
#endif

#if !defined(SIMD_TARGET_AVX512) && !defined(SIMD_TARGET_AVX2)
/* Writes each lane that is not zero, in order, with base + its number in the upper half, and returns how many. */
INLINE size_t append_words(uint64_t *list, Words words, uint32_t base)
{
    uint32_t lanes[WORD_LANES];
    words_store(lanes, words);
    size_t count = 0;
    for (uint32_t lane = 0; lane < WORD_LANES; lane++) {
        list[count] = (uint64_t)(base + lane) << 32 | lanes[lane];
        count += lanes[lane] != 0;
    }
    return count;
}
#endif

/* Bit n is set if word n of 32 is not zero. */
INLINE uint32_t words_nonzero(const uint32_t *words)
{
    return words_sharing(words, UINT32_MAX);
}
