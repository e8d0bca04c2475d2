/* lanes_neon.h: the operations of lanes.h for NEON. */
#pragma once

#include <arm_neon.h>

typedef int16x8_t Shorts;
typedef uint32x4_t Ints;
typedef uint16x8_t Choice;

enum { SHORT_LANES = 8, INT_LANES = 4 };

LANE_OP Shorts shorts_all(int value)
{
    return vdupq_n_s16((int16_t)value);
}

LANE_OP Shorts shorts_all_twins(int32_t twins)
{
    return vreinterpretq_s16_s32(vdupq_n_s32(twins));
}

LANE_OP Shorts shorts_load(const int16_t *from)
{
    return vld1q_s16(from);
}

LANE_OP void shorts_store(int16_t *to, Shorts a)
{
    vst1q_s16(to, a);
}

LANE_OP void shorts_store_bytes(uint8_t *to, Shorts a)
{
    vst1_u8(to, vqmovun_s16(a));
}

LANE_OP Shorts shorts_add(Shorts a, Shorts b)
{
    return vreinterpretq_s16_u16(vaddq_u16(vreinterpretq_u16_s16(a), vreinterpretq_u16_s16(b)));
}

LANE_OP Shorts shorts_sub(Shorts a, Shorts b)
{
    return vreinterpretq_s16_u16(vsubq_u16(vreinterpretq_u16_s16(a), vreinterpretq_u16_s16(b)));
}

LANE_OP Shorts shorts_mul(Shorts a, Shorts b)
{
    return vreinterpretq_s16_u16(vmulq_u16(vreinterpretq_u16_s16(a), vreinterpretq_u16_s16(b)));
}

LANE_OP Shorts shorts_scale(Shorts a, Shorts fraction)
{
    return vqrdmulhq_s16(a, fraction);
}

LANE_OP Shorts shorts_xor(Shorts a, Shorts b)
{
    return veorq_s16(a, b);
}

LANE_OP Shorts shorts_abs(Shorts a)
{
    return vabsq_s16(a);
}

LANE_OP Shorts shorts_max(Shorts a, Shorts b)
{
    return vmaxq_s16(a, b);
}

LANE_OP Shorts shorts_min(Shorts a, Shorts b)
{
    return vminq_s16(a, b);
}

LANE_OP Choice shorts_less(Shorts a, Shorts b)
{
    return vcltq_s16(a, b);
}

LANE_OP Shorts shorts_choose(Choice choice, Shorts yes, Shorts no)
{
    return vbslq_s16(choice, yes, no);
}

LANE_OP Ints ints_all(uint32_t value)
{
    return vdupq_n_u32(value);
}

LANE_OP Ints ints_load(const int32_t *from)
{
    return vreinterpretq_u32_s32(vld1q_s32(from));
}

LANE_OP void ints_store(int32_t *to, Ints a)
{
    vst1q_s32(to, vreinterpretq_s32_u32(a));
}

LANE_OP Ints ints_add(Ints a, Ints b)
{
    return vaddq_u32(a, b);
}

LANE_OP Ints ints_sub(Ints a, Ints b)
{
    return vsubq_u32(a, b);
}

LANE_OP Ints ints_mul(Ints a, Ints b)
{
    return vmulq_u32(a, b);
}

LANE_OP Ints ints_abs(Ints a)
{
    return vreinterpretq_u32_s32(vabsq_s32(vreinterpretq_s32_u32(a)));
}

LANE_OP Ints ints_and(Ints a, Ints b)
{
    return vandq_u32(a, b);
}

LANE_OP Ints ints_xor(Ints a, Ints b)
{
    return veorq_u32(a, b);
}

LANE_OP Ints ints_shift_left(Ints a, int bits)
{
    return vshlq_u32(a, vdupq_n_s32(bits));
}

LANE_OP Ints ints_shift_right(Ints a, int bits)
{
    return vreinterpretq_u32_s32(vshlq_s32(vreinterpretq_s32_u32(a), vdupq_n_s32(-bits)));
}

LANE_OP Ints ints_dot(Ints a, Ints b)
{
    int16x8_t left = vreinterpretq_s16_u32(a), right = vreinterpretq_s16_u32(b);
    int32x4_t low = vmull_s16(vget_low_s16(left), vget_low_s16(right));
    return vreinterpretq_u32_s32(vpaddq_s32(low, vmull_high_s16(left, right)));
}

LANE_OP void row_fill_air(uint8_t *row, uint32_t bits, uint8_t block)
{
    const uint8x16_t bit_of_cell = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    for (int half = 0; half < 2; half++, row += 16, bits >>= 16) {
        uint8x16_t cells = vld1q_u8(row),
                   bytes = vcombine_u8(vdup_n_u8((uint8_t)bits), vdup_n_u8((uint8_t)(bits >> 8)));
        uint8x16_t chosen = vandq_u8(vtstq_u8(bytes, bit_of_cell), vceqzq_u8(cells));
        vst1q_u8(row, vbslq_u8(chosen, vdupq_n_u8(block), cells));
    }
}
