/* formats_resolve.h: does to an import what a world would. */
#pragma once

#include "service/voxel/blocks/block_table.h"
#include "service/voxel/formats/import.h"

/* Turns the volume's palette indices into ids of `blocks`, adding the types that it lacks. */
static inline bool resolve_in_place(Import *import, BlockTable *blocks)
{
    BlockId *ids = memory_alloc(import->palette_count * sizeof *ids), *cells = import->volume.cells;
    bool resolved = true;
    for (uint32_t i = 0; resolved && i < import->palette_count; i++) {
        const BlockType *type = import->palette[i].type;
        ids[i] = import->palette[i].id;
        if (type)
            resolved =
                block_table_find(blocks, type->name, &ids[i]) || block_table_add(blocks, type, &ids[i]) == STATUS_OK;
        else
            resolved = ids[i] < blocks->count;
    }
    for (size_t i = 0; resolved && i < volume_cell_count(&import->volume); i++) cells[i] = ids[cells[i]];
    free(ids);
    return resolved;
}
