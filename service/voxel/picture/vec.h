/* vec.h: four floats that operators work on at once: a point, a direction, or a colour with its opacity.
 * Threads: plain values. */
#pragma once

#include <math.h>
#include <stdint.h>

#if defined(__x86_64__)
#include <emmintrin.h>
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
#if defined(__x86_64__)
    return _mm_min_ps(_mm_max_ps(vec, vec_all(0)), vec_all(1));
#else
    const VecInts over = vec > 1;
    return (Vec)(((VecInts)vec & (vec > 0) & ~over) | ((VecInts)vec_all(1) & over));
#endif
}

static inline Vec vec_with_alpha(Vec color, float alpha)
{
    return (Vec)(((VecInts)color & (VecInts){-1, -1, -1, 0}) | (VecInts)(Vec){0, 0, 0, alpha});
}

static inline Vec vec_from_rgba(Rgba rgba)
{
    const int32_t bits = (int32_t)rgba;
    const VecInts channels =
        (VecInts){bits, bits, bits, (int32_t)((uint32_t)bits >> 24)} & (VecInts){0xff, 0xff00, 0xff0000, 0xff};
    return __builtin_convertvector(channels, Vec) * (Vec){1.0f / 0xff, 1.0f / 0xff00, 1.0f / 0xff0000, 1.0f / 0xff};
}

static inline Rgba vec_to_rgba(Vec color)
{
    const VecInts channels = __builtin_convertvector(vec_saturated(color) * 255 + 0.5f, VecInts);
#if defined(__x86_64__)
    const __m128i halves = _mm_packs_epi32((__m128i)channels, (__m128i)channels);
    return (Rgba)_mm_cvtsi128_si32(_mm_packus_epi16(halves, halves));
#else
    return __builtin_convertvector(channels, Rgba);
#endif
}

/* From 0 at `from` to 1 at `to`, and level beyond them. */
static inline float ramp(float from, float to, float value)
{
    return vec_saturated(vec_all((value - from) * (1 / (to - from))))[0];
}
