/* export.h: writes a volume of a world's block ids as a file for other tools. See docs/files.md; meshes are in glb.h.
 *
 * The same voxels and types always give the same bytes. `blocks` must hold every id in the volume, which is not empty.
 * Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/voxel/blocks/block_table.h"
#include "service/voxel/grid/volume.h"

/* Starts as `{0}`. Its owner frees `file`, also after a failure. */
typedef struct {
    Buffer file;
    char note[200]; /* an ASCII sentence on what had to be approximated, or "" */
} Export;

void export_npy(const Volume *volume, Export *export);
void export_vox(const Volume *volume, const BlockTable *blocks, Export *export);
/* Fails if a side is longer than the format can say. */
Status export_schem(const Volume *volume, const BlockTable *blocks, Export *export);
