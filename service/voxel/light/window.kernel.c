/* Reduces the window's cells to masks, two rows of a chunk at a time. */
#include "service/voxel/light/lighter_state.h"
#include "service/voxel/rows/rows.h"

enum { TRAITS = 3, PAIR = 2 * CHUNK_SIDE };

static const uint8_t wanted[TRAITS] = {LIGHT_OPEN, LIGHT_CLEAR, LIGHT_SPECIAL};

INLINE uint64_t pair_with(const Chunk *chunk, int at, const uint8_t *traits, const ByteSet *set, int trait)
{
    /* Where there are no voxels, light does not spread, but the sky falls through. */
    if (!chunk) return wanted[trait] == LIGHT_CLEAR ? UINT64_MAX : 0;
    if (chunk->layout == CHUNK_NARROW) return bytes_in(chunk->cells + at, set);
    if (chunk->layout == CHUNK_UNIFORM) return traits[chunk->uniform] & wanted[trait] ? UINT64_MAX : 0;
    uint64_t bits = 0;
    for (int i = 0; i < PAIR; i++)
        bits |= (uint64_t)((traits[chunk_wide_cells(chunk)[at + i]] & wanted[trait]) != 0) << i;
    return bits;
}

INLINE uint64_t joined(uint32_t before, uint32_t middle, uint32_t after)
{
    const uint64_t row = before >> (CHUNK_SIDE - LIGHT_REACH) | (uint64_t)middle << LIGHT_REACH |
                         (uint64_t)after << (CHUNK_SIDE + LIGHT_REACH);
    return row & (UINT64_MAX >> (64 - WINDOW_SIDE));
}

void KERNEL(light_masks)(Lighter *lighter, const LightInput *input)
{
    const uint8_t *traits = input->blocks->light_traits;
    WindowMask *const masks[TRAITS] = {&lighter->open, &lighter->clear, &lighter->special};
    ByteSet sets[TRAITS];
    for (int trait = 0; trait < TRAITS; trait++)
        sets[trait] = byte_set(traits, (int)LESSER(input->blocks->count, 256u), wanted[trait]);

    for (int x = -LIGHT_REACH; x < CHUNK_SIDE + LIGHT_REACH; x++)
        for (int y = -LIGHT_REACH; y < CHUNK_SIDE + LIGHT_REACH; y += 2) {
            const Chunk *const *along = &input->chunks[neighbourhood_index(x >> CHUNK_SHIFT, y >> CHUNK_SHIFT, -1)];
            const int at = cell_index(x & 31, y & 31, 0), row = window_row(x + LIGHT_REACH, y + LIGHT_REACH);
            uint64_t pairs[TRAITS][3];
#pragma GCC unroll 3
            for (int dz = 0; dz < 3; dz++) {
#pragma GCC unroll 3
                for (int trait = 0; trait < TRAITS; trait++)
                    pairs[trait][dz] = pair_with(along[dz], at, traits, &sets[trait], trait);
            }
            for (int trait = 0; trait < TRAITS; trait++)
                for (int half = 0; half < 2; half++)
                    masks[trait]->rows[row + half] =
                        joined((uint32_t)(pairs[trait][0] >> 32 * half), (uint32_t)(pairs[trait][1] >> 32 * half),
                               (uint32_t)(pairs[trait][2] >> 32 * half));
        }
}
