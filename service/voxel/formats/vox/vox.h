/* vox.h: MagicaVoxel's files. Threads: any. */
#pragma once

#include "service/voxel/formats/common/export.h"
#include "service/voxel/formats/common/scene.h"

Status vox_read(Bytes file, ImportLimits limits, Import *import);
void export_vox(const Volume *volume, const BlockTable *blocks, Export *export);
