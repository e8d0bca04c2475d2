/* vec.h: four floats that operators work on at once: a point, a direction, or a colour with its opacity.
 * Threads: plain values. */
#pragma once

#include <math.h>
#include <stdint.h>

#if defined(__x86_64__)
#include <xmmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

typedef float Vec __attribute__((vector_size(16)));
typedef int32_t VecInts __attribute__((vector_size(16)));
typedef uint8_t Rgba __attribute__((vector_size(4)));

static inline Vec vec_all(float value)
{
    return (Vec){value, value, value, value};
}

static inline float vec_dot(Vec a, Vec b)
{
    const Vec products = a * b;
    return products[0] + products[1] + products[2];
}

static inline Vec vec_sqrt(Vec vec)
{
#if defined(__x86_64__)
    return _mm_sqrt_ps(vec);
#elif defined(__aarch64__)
    return vsqrtq_f32(vec);
#else
    return (Vec){sqrtf(vec[0]), sqrtf(vec[1]), sqrtf(vec[2]), sqrtf(vec[3])};
#endif
}

static inline Vec vec_unit(Vec vec)
{
    return vec / vec_sqrt(vec_all(vec_dot(vec, vec)));
}

static inline Vec vec_mix(Vec from, Vec to, float share)
{
    return from + (to - from) * share;
}

/* Each from 0 to 1. */
static inline Vec vec_saturated(Vec vec)
{
    const VecInts over = vec > 1;
    return (Vec)(((VecInts)vec & (vec > 0) & ~over) | ((VecInts)vec_all(1) & over));
}

static inline Vec vec_with_alpha(Vec color, float alpha)
{
    color[3] = alpha;
    return color;
}

static inline Vec vec_from_rgba(Rgba rgba)
{
    return __builtin_convertvector((VecInts){rgba[0], rgba[1], rgba[2], rgba[3]}, Vec) * (1.0f / 255);
}

static inline Rgba vec_to_rgba(Vec color)
{
    return __builtin_convertvector(__builtin_convertvector(vec_saturated(color) * 255 + 0.5f, VecInts), Rgba);
}

/* From 0 at `from` to 1 at `to`, and level beyond them. */
static inline float ramp(float from, float to, float value)
{
    return vec_saturated(vec_all((value - from) * (1 / (to - from))))[0];
}
