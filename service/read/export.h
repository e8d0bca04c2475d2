/* export.h: a part of a world as a file. Threads: the view's. */
#pragma once

#include "service/read/view.h"
#include "service/voxel/formats/schematics/schematics.h"
#include "service/voxel/mesh/quad.h"

typedef enum { FILE_NPY, FILE_VOX, FILE_SCHEM, FILE_GLB, FILE_FORMAT_COUNT } FileFormat;

/* Checks its limits. `lod` is 0 for all but FILE_GLB. Only FILE_SCHEM holds data. */
Status export_box(const View *view, VoxelBox box, FileFormat format, int lod, DatumToNbt *to_nbt, Export *export);
/* One node's mesh as a .glb. */
Status export_mesh(const View *view, NodePos node, const Mesh *mesh, Export *export);
