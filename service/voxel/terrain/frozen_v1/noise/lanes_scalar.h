/* lanes_scalar.h: the operations of lanes.h in plain C, one lane wide. This defines them. */
#pragma once

typedef int16_t Shorts;
typedef int32_t Ints;
typedef bool Choice;

enum { SHORT_LANES = 1, INT_LANES = 1 };

LANE_OP Shorts shorts_all(int value)
{
    return (Shorts)value;
}

/* From a value that is in both halves of a word, which loads into every lane with no shuffle. */
LANE_OP Shorts shorts_all_twins(int32_t twins)
{
    return (Shorts)twins;
}

LANE_OP Shorts shorts_load(const int16_t *from)
{
    return *from;
}

LANE_OP void shorts_store(int16_t *to, Shorts a)
{
    *to = a;
}

/* Each lane must be from 0 to 255. */
LANE_OP void shorts_store_bytes(uint8_t *to, Shorts a)
{
    *to = (uint8_t)a;
}

LANE_OP Shorts shorts_add(Shorts a, Shorts b)
{
    return (Shorts)(a + b);
}

LANE_OP Shorts shorts_sub(Shorts a, Shorts b)
{
    return (Shorts)(a - b);
}

LANE_OP Shorts shorts_mul(Shorts a, Shorts b)
{
    return (Shorts)(a * b);
}

/* a · fraction / 32768, rounded. The sets disagree if both are -32768, so a fraction never is. */
LANE_OP Shorts shorts_scale(Shorts a, Shorts fraction)
{
    return (Shorts)((a * fraction + 16384) >> 15);
}

LANE_OP Shorts shorts_xor(Shorts a, Shorts b)
{
    return (Shorts)(a ^ b);
}

LANE_OP Shorts shorts_abs(Shorts a)
{
    return (Shorts)(a < 0 ? -a : a);
}

LANE_OP Shorts shorts_max(Shorts a, Shorts b)
{
    return a > b ? a : b;
}

LANE_OP Shorts shorts_min(Shorts a, Shorts b)
{
    return a < b ? a : b;
}

LANE_OP Choice shorts_less(Shorts a, Shorts b)
{
    return a < b;
}

LANE_OP Shorts shorts_choose(Choice choice, Shorts yes, Shorts no)
{
    return choice ? yes : no;
}

LANE_OP Ints ints_all(uint32_t value)
{
    return (Ints)value;
}

LANE_OP Ints ints_load(const int32_t *from)
{
    return *from;
}

LANE_OP void ints_store(int32_t *to, Ints a)
{
    *to = a;
}

LANE_OP Ints ints_add(Ints a, Ints b)
{
    return (Ints)((uint32_t)a + (uint32_t)b);
}

LANE_OP Ints ints_sub(Ints a, Ints b)
{
    return (Ints)((uint32_t)a - (uint32_t)b);
}

LANE_OP Ints ints_mul(Ints a, Ints b)
{
    return (Ints)((uint32_t)a * (uint32_t)b);
}

LANE_OP Ints ints_abs(Ints a)
{
    return a < 0 ? ints_sub(0, a) : a;
}

LANE_OP Ints ints_and(Ints a, Ints b)
{
    return a & b;
}

LANE_OP Ints ints_xor(Ints a, Ints b)
{
    return a ^ b;
}

LANE_OP Ints ints_shift_left(Ints a, int bits)
{
    return (Ints)((uint32_t)a << bits);
}

/* Keeps the sign. */
LANE_OP Ints ints_shift_right(Ints a, int bits)
{
    return a >> bits;
}

/* The dot product of two vectors that are each the two signed halves of a lane. */
LANE_OP Ints ints_dot(Ints a, Ints b)
{
    return ints_add((int16_t)a * (int16_t)b, (a >> 16) * (b >> 16));
}

/* In a row of 32 cells, sets to `block` those that are 0 and have their bit set. */
LANE_OP void row_fill_air(uint8_t *row, uint32_t bits, uint8_t block)
{
    for (; bits; bits &= bits - 1) {
        uint8_t *cell = row + __builtin_ctz(bits);
        if (*cell == 0) *cell = block;
    }
}
