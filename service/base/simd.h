/* simd.h: which instruction set the kernels use.
 *
 * The build compiles each `*.kernel.c` once for every set of the target, with SIMD_TARGET defined to its suffix and
 * one of SIMD_TARGET_SCALAR, _AVX2, _AVX512 or _NEON defined. Plain C defines each answer, and the others match it
 * bit for bit.
 * Threads: call simd_select() before others start; the rest from any. */
#pragma once

#include "service/base/status.h"

#include <stdbool.h>

typedef enum { SIMD_SCALAR, SIMD_AVX2, SIMD_AVX512, SIMD_NEON, SIMD_COUNT } SimdLevel;

extern const char *const simd_names[SIMD_COUNT];

bool simd_supported(SimdLevel level);
/* Fails if this processor lacks the set. */
Status simd_select(SimdLevel level);
/* The selected set; until one is selected, the best that is supported. */
SimdLevel simd_current(void);

#define KERNEL_JOIN(name, suffix) name##_##suffix
#define KERNEL_EXPAND(name, suffix) KERNEL_JOIN(name, suffix)
/* In a kernel file: this set's name for a function. */
#define KERNEL(name) KERNEL_EXPAND(name, SIMD_TARGET)
/* Declares every set's version, given a function type. */
#define KERNEL_DECLARE(Type, name) Type name##_scalar, name##_avx2, name##_avx512, name##_neon

/* The selected set's version. */
#if defined(__x86_64__) && defined(SIMD_WITHOUT_AVX512)
#define KERNEL_PICK(name) (simd_current() == SIMD_AVX2 ? name##_avx2 : name##_scalar)
#elif defined(__x86_64__)
#define KERNEL_PICK(name) \
    (simd_current() == SIMD_AVX512 ? name##_avx512 : simd_current() == SIMD_AVX2 ? name##_avx2 : name##_scalar)
#elif defined(__aarch64__)
#define KERNEL_PICK(name) (simd_current() == SIMD_NEON ? name##_neon : name##_scalar)
#else
#define KERNEL_PICK(name) name##_scalar
#endif
