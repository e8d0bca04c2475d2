#include "service/voxel/terrain/frozen_v1/palette.h"

#if defined(SIMD_TARGET_AVX2) || defined(SIMD_TARGET_AVX512)
#include <immintrin.h>
#elif defined(SIMD_TARGET_NEON)
#include <arm_neon.h>
#endif

enum { TABLE_BYTES = 32 };

static void look_up(const uint8_t *restrict table, uint8_t *restrict cells)
{
#if defined(SIMD_TARGET_AVX2) || defined(SIMD_TARGET_AVX512)
    const __m256i first = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table)),
                  second = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(table + 16)));
    for (int i = 0; i < CHUNK_CELLS; i += 32) {
        const __m256i ids = _mm256_loadu_si256((const void *)(cells + i));
        const __m256i is_second = _mm256_cmpgt_epi8(ids, _mm256_set1_epi8(15));
        _mm256_storeu_si256((void *)(cells + i), _mm256_blendv_epi8(_mm256_shuffle_epi8(first, ids),
                                                                    _mm256_shuffle_epi8(second, ids), is_second));
    }
#elif defined(SIMD_TARGET_NEON)
    const uint8x16x2_t both = {{vld1q_u8(table), vld1q_u8(table + 16)}};
    for (int i = 0; i < CHUNK_CELLS; i += 16) vst1q_u8(cells + i, vqtbl2q_u8(both, vld1q_u8(cells + i)));
#else
    for (int i = 0; i < CHUNK_CELLS; i++) cells[i] = table[cells[i]];
#endif
}

void KERNEL(palette_apply)(const BlockId palette[BLOCK_BUILTIN_COUNT], Chunk **chunk)
{
    uint8_t table[TABLE_BYTES] = {0};
    bool fits_bytes = true;
    for (int block = 0; block < BLOCK_BUILTIN_COUNT; block++) {
        table[block] = (uint8_t)palette[block];
        fits_bytes &= palette[block] <= UINT8_MAX;
    }
    if ((*chunk)->layout == CHUNK_UNIFORM) {
        (*chunk)->uniform = palette[(*chunk)->uniform];
    } else if (fits_bytes) {
        look_up(table, (*chunk)->cells);
    } else {
        Chunk *wide = chunk_create(CHUNK_WIDE);
        for (int i = 0; i < CHUNK_CELLS; i++) chunk_wide_cells(wide)[i] = palette[(*chunk)->cells[i]];
        chunk_release(*chunk);
        *chunk = wide;
    }
}
