/* rows_neon.h: the row operations with NEON. Part of rows.h. */
#pragma once

#include <arm_neon.h>

typedef uint32x4_t Words;

INLINE uint32_t lanes_nonzero(Words words)
{
    return vaddvq_u32(vtstq_u32(words, words) & (uint32x4_t){1, 2, 4, 8});
}

typedef uint8x16x2_t ByteSet;

INLINE ByteSet byte_set(const uint8_t *flags, int count, uint8_t wanted)
{
    uint8_t tables[2][16];
    byte_set_tables(flags, count, wanted, tables);
    return (ByteSet){{vld1q_u8(tables[0]), vld1q_u8(tables[1])}};
}

/* Gathers 64 bytes, each all ones or all zeros, into bits: each keeps its own bit, and neighbours are added up. */
INLINE uint64_t pack_truths(const uint8x16_t truths[4])
{
    uint8x16_t places = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    uint8x16_t sums =
        vpaddq_u8(vpaddq_u8(truths[0] & places, truths[1] & places), vpaddq_u8(truths[2] & places, truths[3] & places));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

INLINE uint64_t bytes_sift(const uint8_t *bytes, const ByteSet *set, Words *rest)
{
    uint8x16_t truths[4];
    for (int i = 0; i < 4; i++) {
        uint8x16_t values = vld1q_u8(bytes + 16 * i);
        uint8x16_t entry = vqtbl2q_u8(*set, (values & 15) | (values >> 3 & 16));
        truths[i] = vtstq_u8(entry, vshlq_u8(vdupq_n_u8(1), vreinterpretq_s8_u8(values >> 4 & 7)));
        *rest |= vreinterpretq_u32_u8(values & ~truths[i]);
    }
    return pack_truths(truths);
}

INLINE uint64_t bytes_in(const uint8_t *bytes, const ByteSet *set)
{
    return bytes_sift(bytes, set, &(Words){0});
}

INLINE uint64_t bytes_equal(const uint8_t *a, const uint8_t *b)
{
    uint8x16_t truths[4];
    for (int i = 0; i < 4; i++) truths[i] = vceqq_u8(vld1q_u8(a + 16 * i), vld1q_u8(b + 16 * i));
    return pack_truths(truths);
}

INLINE uint32_t words_sharing(const uint32_t *words, uint32_t bits)
{
    uint8x16_t truths[4] = {{0}};
    for (int half = 0; half < 2; half++) {
        uint16x4_t quarters[4];
        for (int i = 0; i < 4; i++)
            quarters[i] = vmovn_u32(vtstq_u32(vld1q_u32(words + 16 * half + 4 * i), vdupq_n_u32(bits)));
        truths[half] = vcombine_u8(vmovn_u16(vcombine_u16(quarters[0], quarters[1])),
                                   vmovn_u16(vcombine_u16(quarters[2], quarters[3])));
    }
    return (uint32_t)pack_truths(truths);
}

INLINE void planes_store(uint32_t (*rows)[8], const Words planes[8])
{
    uint32x4x4_t halves[2];
    for (int i = 0; i < 4; i++) {
        halves[0].val[i] = vzip1q_u32(planes[i], planes[i + 4]);
        halves[1].val[i] = vzip2q_u32(planes[i], planes[i + 4]);
    }
    for (int half = 0; half < 2; half++) vst4q_u32((uint32_t *)(rows + 2 * half), halves[half]);
}

INLINE uint32_t planes_byte(const uint32_t row[8], uint32_t bit)
{
    const uint32x4_t wanted = vdupq_n_u32(1u << bit);
    return vaddvq_u32((vtstq_u32(vld1q_u32(row), wanted) & (uint32x4_t){1, 2, 4, 8}) |
                      (vtstq_u32(vld1q_u32(row + 4), wanted) & (uint32x4_t){16, 32, 64, 128}));
}
