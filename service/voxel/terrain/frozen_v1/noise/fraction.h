/* fraction.h: the fixed-point arithmetic that shapes the land.
 *
 * Nothing here branches, so that the compiler turns loops over it into vectors. A product must fit 32 bits: a value
 * of up to 8 UNITs, or a height of up to 512 voxels, times a fraction of at most 1. Threads: any. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define INLINED static inline __attribute__((always_inline, unused))

enum {
    UNIT_SHIFT = 14,
    UNIT = 1 << UNIT_SHIFT, /* a fraction of 1, and the standard deviation of a map */
    HEIGHT_SHIFT = 8,       /* heights are in 256ths of a voxel above the sea */
};

/* Constants in those units. The compiler does the arithmetic. */
#define UNITS(number) ((int32_t)((number)*UNIT))
#define HEIGHT(voxels) ((int32_t)((voxels) * (1 << HEIGHT_SHIFT)))

INLINED int32_t least_of(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

INLINED int32_t most_of(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

INLINED int32_t within(int32_t value, int32_t least, int32_t most)
{
    return least_of(most_of(value, least), most);
}

/* `yes` where the condition, 0 or 1, holds. */
INLINED int32_t either(int32_t condition, int32_t yes, int32_t no)
{
    return no ^ ((yes ^ no) & -condition);
}

INLINED int32_t times(int32_t value, int32_t fraction)
{
    return value * fraction >> UNIT_SHIFT;
}

/* From 0 at `from` to 1 at `to`, and level outside them. */
INLINED int32_t ramp(int32_t value, int32_t from, int32_t to)
{
    return (within(value, from, to) - from) * ((UNIT << 16) / (to - from) + 1) >> 16;
}

/* The same with rounded ends. */
INLINED int32_t ease(int32_t value, int32_t from, int32_t to)
{
    const int32_t t = ramp(value, from, to);
    return times(times(t, t), 3 * UNIT - 2 * t);
}

/* A value with its slopes, which these operations carry along by the chain rule. */
typedef struct {
    int32_t value, x_slope, z_slope;
} Sloped;

INLINED Sloped sloped_sum(Sloped a, Sloped b)
{
    return (Sloped){a.value + b.value, a.x_slope + b.x_slope, a.z_slope + b.z_slope};
}

/* offset + a · fraction */
INLINED Sloped sloped_line(Sloped a, int32_t fraction, int32_t offset)
{
    return (Sloped){offset + times(a.value, fraction), times(a.x_slope, fraction), times(a.z_slope, fraction)};
}

INLINED Sloped sloped_times(Sloped a, Sloped b)
{
    return (Sloped){times(a.value, b.value), times(a.x_slope, b.value) + times(b.x_slope, a.value),
                    times(a.z_slope, b.value) + times(b.z_slope, a.value)};
}

INLINED Sloped sloped_abs(Sloped a)
{
    const int32_t sign = a.value >> 31;
    return (Sloped){abs(a.value), (a.x_slope ^ sign) - sign, (a.z_slope ^ sign) - sign};
}

/* The span from `from` to `to` is at least a UNIT. */
INLINED Sloped sloped_ease(Sloped a, int32_t from, int32_t to)
{
    const int32_t t = ramp(a.value, from, to), gain = times(times(t, UNIT - t), 6 * UNIT * UNIT / (to - from));
    return (Sloped){ease(a.value, from, to), times(a.x_slope, gain), times(a.z_slope, gain)};
}
