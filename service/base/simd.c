#include "service/base/simd.h"

const char *const simd_names[SIMD_COUNT] = {"scalar", "avx2", "avx512", "neon"};

static SimdLevel selected;

/* The features here are those that the Makefile enables for each set. */
bool simd_supported(SimdLevel level)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                __builtin_cpu_supports("popcnt");
    if (level == SIMD_AVX2) return avx2;
#ifndef SIMD_WITHOUT_AVX512
    if (level == SIMD_AVX512)
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2");
#endif
#elif defined(__aarch64__)
    if (level == SIMD_NEON) return true;
#endif
    return level == SIMD_SCALAR;
}

__attribute__((constructor)) static void select_best(void)
{
    for (SimdLevel level = 0; level < SIMD_COUNT; level++)
        if (simd_supported(level)) selected = level;
}

Status simd_select(SimdLevel level)
{
    if (!simd_supported(level)) return FAIL(STATUS_INVALID, "this processor does not support %s", simd_names[level]);
    selected = level;
    return STATUS_OK;
}

SimdLevel simd_current(void)
{
    return selected;
}
