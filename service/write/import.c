#include "service/write/import.h"

#include "service/voxel/formats/import.h"

#include <inttypes.h>

/* Takes the import's cells and data. */
static Paste paste_of(Import *import)
{
    Paste paste = {
        .cells = import->cells,
        .data = import->data,
        .replaces_data = import->replaces_data,
        .palette = memory_alloc(import->palette_count * sizeof *paste.palette),
        .palette_count = import->palette_count,
        .types = memory_alloc(import->palette_count * sizeof *paste.types),
    };
    import->cells = (Sparse){0};
    import->data = (DataList){0};
    for (uint32_t i = 0; i < import->palette_count; i++) {
        const ImportBlock *block = &import->palette[i];
        if (block->type) paste.types[i] = *block->type;
        paste.palette[i] = (PaletteEntry){block->type ? &paste.types[i] : NULL, block->id};
    }
    return paste;
}

/* Takes the import's sentences. */
static ImportReport report_of(Import *import, VoxelBox target, VoxelBox bounds)
{
    ImportReport report = {import->format, {0}, import->occupied, import->left_out, import->left_out_count};
    import->left_out = NULL;
    import->left_out_count = 0;
    for (int axis = 0; axis < 3; axis++) report.size[axis] = box_side(target, axis);
    if (!box_is_empty(target) && !box_encloses(bounds, target))
        *ARRAY_PUSH(report.left_out, report.left_out_count) =
            memory_copy_text("What lies outside the world's bounds was left out.");
    return report;
}

Status import_into_edit(const World *world, Bytes file, Placement placement, ImportOptions options, Edit *edit,
                        ImportReport *report)
{
    static const ImportLimits limits = {.unpacked_bytes = LIMIT_FILE_BYTES,
                                        .voxels = LIMIT_VOXELS_VISITED,
                                        .chunks = LIMIT_CHUNKS,
                                        .scattered_chunks = LIMIT_SCATTERED_CHUNKS,
                                        .datum_bytes = LIMIT_DATUM_BYTES,
                                        .data_bytes = LIMIT_DATA_BYTES};
    Import import;
    options.writes_air = placement.air;
    TRY(import_read(file, limits, options, &import));
    const VoxelBox target = placement_box(&placement, import.cells.size);
    Status status = STATUS_OK;
    if (!box_is_empty(target) && !box_encloses(box_everywhere, target)) {
        status = FAIL(STATUS_INVALID, "at puts part of the file past the greatest coordinate, %" PRId64 "; lower it",
                      VOXEL_MAX);
    } else {
        *report = report_of(&import, target, world_bounds(world));
        if (!box_is_empty(target)) {
            Op *op = edit_add_op(edit, OP_PASTE);
            edit->tells_target = true;
            op->placement = placement;
            op->paste = paste_of(&import);
        }
    }
    import_free(&import);
    return status;
}

void import_report_free(ImportReport *report)
{
    for (uint32_t i = 0; i < report->left_out_count; i++) free(report->left_out[i]);
    free(report->left_out);
    *report = (ImportReport){0};
}
