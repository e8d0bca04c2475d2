#include "service/voxel/terrain/scratch.h"

GeneratorScratch *generator_scratch_create(void)
{
    return memory_aligned(sizeof(GeneratorScratch));
}

void generator_scratch_destroy(GeneratorScratch *scratch)
{
    if (!scratch) return;
    for (int x = 0; x < COLUMN_CACHE_SIDE; x++)
        for (int z = 0; z < COLUMN_CACHE_SIDE; z++) free(scratch->columns[x][z]);
    free(scratch);
}
