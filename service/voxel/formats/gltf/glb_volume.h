/* glb_volume.h: meshes a box of cells into a .glb file. Threads: as for the Glb. */
#pragma once

#include "service/voxel/formats/gltf/glb.h"
#include "service/voxel/grid/volume.h"

typedef struct {
    const Volume *cells;
    VoxelBox box; /* where they stand, counted in cells of 2^lod voxels */
    int lod;
    const BlockTable *blocks;
} GlbVolume;

/* All around the box counts as air, so the surface is closed where the box cuts through the land. */
Status glb_add_volume(Glb *glb, const GlbVolume *volume);
