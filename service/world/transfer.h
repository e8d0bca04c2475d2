/* transfer.h: files into a world and out of it. Threads: off the network threads; an export on its view's. */
#pragma once

#include "service/voxel/formats/export.h"
#include "service/voxel/mesh/quad.h"
#include "service/world/edit.h"
#include "service/world/view.h"

typedef enum { FILE_NPY, FILE_VOX, FILE_SCHEM, FILE_GLB, FILE_FORMAT_COUNT } FileFormat;

/* What an import's receipt says of its file. `{0}` is empty; its owner calls import_report_free(). */
typedef struct {
    const char *format;
    int64_t size[3]; /* as placed */
    uint64_t occupied;
    char **left_out;
    uint32_t left_out_count;
} ImportReport;

/* Reads a file and adds the op that places it to `edit`. The world changes only once the edit is submitted. */
Status transfer_import(const World *world, Bytes file, Placement placement, Edit *edit, ImportReport *report);
void import_report_free(ImportReport *report);

/* Checks its limits. `lod` is 0 for all but FILE_GLB. */
Status transfer_export_box(const View *view, VoxelBox box, FileFormat format, int lod, Export *export);
/* One node's mesh as a .glb. */
Status transfer_export_mesh(const View *view, NodePos node, const Mesh *mesh, Export *export);
