#include "service/voxel/formats/anvil/indices.h"

#include "service/voxel/rows/rows.h"

INLINE uint64_t long_at(const uint8_t *longs, int index)
{
    uint64_t word;
    memcpy(&word, longs + index * sizeof word, sizeof word);
    return __builtin_bswap64(word);
}

/* Nearly all sections have 4 or 5 bits. */
#if defined(SIMD_TARGET_AVX2) || defined(SIMD_TARGET_AVX512)
INLINE __m256i both_halves(const uint8_t bytes[16])
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)bytes));
}

/* A long a step. Each lane takes the two bytes that hold its index, and a multiplication moves that to the top. Spare
 * lanes repeat the first. The values are then looked up by shuffles, a byte of 16 values at a time. */
INLINE BlockId unpack_short(const uint8_t *restrict longs, int bits, const BlockId *restrict values,
                            BlockId *restrict cells)
{
    const int per_long = 64 / bits;
    uint8_t picks[16][2], bytes[2][32] = {0};
    uint16_t factors[16];
    for (int lane = 0; lane < 16; lane++) {
        const int bit = lane < per_long ? lane * bits : 0;
        picks[lane][0] = (uint8_t)(7 - bit / 8);
        picks[lane][1] = (uint8_t)(6 - bit / 8);
        factors[lane] = (uint16_t)(1 << (16 - bits - bit % 8));
    }
    for (int i = 0; i < 1 << bits; i++) {
        bytes[0][i] = (uint8_t)values[i];
        bytes[1][i] = (uint8_t)(values[i] >> 8);
    }
    const __m256i pick = _mm256_loadu_si256((const __m256i *)picks),
                  factor = _mm256_loadu_si256((const __m256i *)factors), zero_high = _mm256_set1_epi16(INT16_MIN);
    const __m256i tables[2][2] = {{both_halves(bytes[0]), both_halves(bytes[0] + 16)},
                                  {both_halves(bytes[1]), both_halves(bytes[1] + 16)}};
    __m256i all = _mm256_setzero_si256();
    int start = 0;
    for (; start + per_long <= INDEX_COUNT; start += per_long, longs += sizeof(uint64_t)) {
        const __m256i word = _mm256_broadcastq_epi64(_mm_loadl_epi64((const __m128i *)longs));
        const __m256i raised = _mm256_mullo_epi16(_mm256_shuffle_epi8(word, pick), factor);
        const __m256i index = _mm256_srli_epi16(raised, 16 - bits) | zero_high;
        __m256i found[2];
        for (int half = 0; half < 1 << (bits - 4); half++)
            found[half] = _mm256_shuffle_epi8(tables[0][half], index) |
                          _mm256_slli_epi16(_mm256_shuffle_epi8(tables[1][half], index), 8);
        const __m256i row =
            bits == 4 ? found[0] : _mm256_blendv_epi8(found[0], found[1], _mm256_srai_epi16(raised, 15));
        _mm256_storeu_si256((__m256i *)(cells + start), row);
        all |= row;
    }
    BlockId lanes[16], result = 0;
    memcpy(lanes, &all, sizeof lanes);
    for (int lane = 0; lane < 16; lane++) result |= lanes[lane];
    for (int i = 0; start + i < INDEX_COUNT; i++)
        result |= cells[start + i] = values[long_at(longs, 0) >> i * bits & ((1u << bits) - 1)];
    return result;
}
#else
/* One look-up gives two cells, as both widths fill a long with whole pairs. */
INLINE BlockId unpack_short(const uint8_t *restrict longs, int bits, const BlockId *restrict values,
                            BlockId *restrict cells)
{
    const int count = 1 << bits, per_long = 64 / bits;
    uint32_t pairs[1 << 10], all = 0;
    for (int high = 0; high < count; high++)
        for (int low = 0; low < count; low++) pairs[high * count + low] = (uint32_t)values[high] << 16 | values[low];
    for (int start = 0; start < INDEX_COUNT; start += per_long) {
        uint64_t word = long_at(longs, start / per_long);
        if (start + per_long > INDEX_COUNT) word &= (UINT64_C(1) << INDEX_COUNT % per_long * bits) - 1;
#pragma GCC unroll 8
        for (int i = 0; i < per_long; i += 2) {
            const uint32_t pair = pairs[word >> i * bits & (uint32_t)(count * count - 1)];
            memcpy(cells + start + i, &pair, sizeof pair);
            all |= pair;
        }
    }
    return (BlockId)(all | all >> 16);
}
#endif

static BlockId unpack_padded(const uint8_t *restrict longs, int bits, const BlockId *restrict values,
                             BlockId *restrict cells)
{
    BlockId all = 0;
    for (int i = 0, at = 0; i < INDEX_COUNT; at++) {
        uint64_t word = long_at(longs, at);
        for (const int end = LESSER(i + 64 / bits, INDEX_COUNT); i < end; i++, word >>= bits)
            all |= cells[i] = values[word & ((1u << bits) - 1)];
    }
    return all;
}

static BlockId unpack_spanning(const uint8_t *restrict longs, int bits, const BlockId *restrict values,
                               BlockId *restrict cells)
{
    uint64_t words[INDEX_COUNT * INDEX_BITS_MAX / 64 + 1];
    const int count = INDEX_COUNT * bits / 64;
    for (int i = 0; i < count; i++) words[i] = long_at(longs, i);
    words[count] = 0;
    BlockId all = 0;
    for (unsigned i = 0, bit = 0; i < INDEX_COUNT; i++, bit += (unsigned)bits) {
        uint32_t window;
        memcpy(&window, (const uint8_t *)words + bit / 8, sizeof window);
        all |= cells[i] = values[window >> bit % 8 & ((1u << bits) - 1)];
    }
    return all;
}

BlockId KERNEL(unpack_indices)(const uint8_t *longs, int bits, bool is_padded, const BlockId *values, BlockId *cells)
{
    if (bits == 4) return unpack_short(longs, 4, values, cells);
    if (!is_padded) return unpack_spanning(longs, bits, values, cells);
    return bits == 5 ? unpack_short(longs, 5, values, cells) : unpack_padded(longs, bits, values, cells);
}
