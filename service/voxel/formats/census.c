#include "service/voxel/formats/census.h"

#include <assert.h>

static int most_used_first(const void *a, const void *b)
{
    const Tally *first = a, *second = b;
    if (first->voxels != second->voxels) return first->voxels > second->voxels ? -1 : 1;
    return first->id - second->id;
}

Tally *census_take(const Volume *volume, const BlockTable *blocks, uint32_t *count)
{
    Tally *tallies = memory_zeroed(blocks->count, sizeof *tallies);
    const BlockId *cell = volume->cells, *end = cell + volume_cell_count(volume);
    while (cell < end) {
        const BlockId *start = cell;
        while (cell < end && *cell == *start) cell++;
        assert(*start < blocks->count);
        tallies[*start].voxels += (uint64_t)(cell - start);
    }
    *count = 0;
    for (uint32_t id = 0; id < blocks->count; id++)
        if (tallies[id].voxels > 0) tallies[(*count)++] = (Tally){(BlockId)id, blocks->types[id], tallies[id].voxels};
    qsort(tallies, *count, sizeof *tallies, most_used_first);
    return tallies;
}
