/* formats_resolve.h: does to an import what a world would. */
#pragma once

#include "service/voxel/blocks/block_table.h"
#include "service/voxel/formats/import.h"

/* How many entries of the palette its cells use, other than air and the background. */
static inline uint32_t types_in_use(const Import *import)
{
    Tally tally = {0};
    sparse_note_values(&import->cells, &tally);
    uint32_t count = 0;
    for (uint32_t index = 1; index < tally.size; index++)
        count += tally.counts[index] > 0 && index != import->cells.background;
    tally_free(&tally);
    return count;
}

/* Its cells as ids of `blocks`, which gains the types that it lacks. The caller frees the volume, also on failure. */
static inline bool resolve(const Import *import, BlockTable *blocks, Volume *volume)
{
    const Sparse *cells = &import->cells;
    *volume = volume_create(cells->size[0], cells->size[1], cells->size[2]);
    for (uint32_t i = 0; i < cells->positions.count; i++)
        volume_take_chunk(volume, box_of_size(cells->size), cells->positions.positions[i], cells->chunks[i]);

    BlockId *ids = memory_zeroed(import->palette_count, sizeof *ids);
    bool resolved = true;
    for (size_t i = 0; resolved && i < volume_cell_count(volume); i++) {
        const BlockId index = volume->cells[i];
        const ImportBlock *block = &import->palette[index];
        if (!block->type)
            resolved = (ids[index] = block->id) < blocks->count;
        else if (!ids[index] && index != cells->background)
            resolved = block_table_find(blocks, block->type->name, &ids[index]) ||
                       block_table_add(blocks, block->type, &ids[index]) == STATUS_OK;
        volume->cells[i] = ids[index];
    }
    free(ids);
    return resolved;
}
