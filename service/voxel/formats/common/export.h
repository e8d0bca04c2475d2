/* export.h: what a writer of any format makes of a volume of a world's block ids. See docs/files.md.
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
    char note[1000]; /* sentences on what had to be approximated, or "" */
} Export;
