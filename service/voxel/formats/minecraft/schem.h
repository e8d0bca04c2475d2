/* schem.h: Sponge schematics. Threads: any. */
#pragma once

#include "service/voxel/formats/common/export.h"
#include "service/voxel/formats/common/scene.h"

/* Takes the NBT, already unpacked. */
Status schem_read(Bytes file, ImportLimits limits, Import *import);
/* Fails if a side is longer than the format can say. */
Status export_schem(const Volume *volume, const BlockTable *blocks, Export *export);
