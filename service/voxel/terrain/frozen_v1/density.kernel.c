#include "service/voxel/terrain/frozen_v1/density.h"

#include "service/voxel/terrain/frozen_v1/noise/lanes.h"
#include "service/voxel/terrain/frozen_v1/scratch.h"

#include <string.h>

/* Walks down the slice, counting in each lane how many cells of rock lie above. */
static void fill_slice(const DensityPlan *plan, const int16_t *noise, uint8_t *restrict cells)
{
    _Alignas(64) int16_t depths[CHUNK_SIDE] = {0};
    for (int y = plan->grid.rows - 1; y >= 0; y--)
        for (int z = 0; z < CHUNK_SIDE; z += SHORT_LANES) {
            const Choice solid = shorts_less(shorts_all(plan->thresholds[y]), shorts_load(noise + y * CHUNK_SIDE + z));
            const Shorts depth = shorts_load(depths + z);
            shorts_store(depths + z, shorts_choose(solid, shorts_add(depth, shorts_all(1)), shorts_all(0)));
            if (y >= CHUNK_SIDE) continue;

            Shorts block = shorts_all(BLOCK_STONE);
            block = shorts_choose(shorts_less(depth, shorts_all(plan->soil_rows)), shorts_all(plan->soil[y]), block);
            block = shorts_choose(shorts_less(depth, shorts_all(1)), shorts_all(plan->cover[y]), block);
            shorts_store_bytes(cells + y * CHUNK_SIDE + z, shorts_choose(solid, block, shorts_all(BLOCK_AIR)));
        }
}

void KERNEL(density_fill)(const Density *density, const DensityPlan *plan, GeneratorScratch *scratch, uint8_t *cells)
{
    _Static_assert((int)DENSITY_OCTAVES <= SCRATCH_SWEEPS, "a sweep for each octave");
    int16_t *noise = scratch->slices[0].at;
    for (int i = 0; i < plan->octave_count; i++)
        KERNEL(noise3_begin)(&scratch->sweeps[i], &density->octaves[i], &plan->grid);
    for (int x = 0; x < CHUNK_SIDE; x++) {
        memset(noise, 0, (size_t)plan->grid.rows * CHUNK_SIDE * sizeof *noise);
        for (int i = 0; i < plan->octave_count; i++) KERNEL(noise3_add)(&scratch->sweeps[i], x, plan->grid.rows, noise);
        fill_slice(plan, noise, cells + x * CHUNK_AREA);
    }
}
