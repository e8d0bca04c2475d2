/* vox.h: MagicaVoxel's files. Threads: any. */
#pragma once

#include "service/voxel/formats/common/canvas.h"
#include "service/voxel/formats/common/export.h"

Status vox_read(Bytes file, Canvas *canvas);
void export_vox(const Volume *volume, const BlockTable *blocks, Export *export);
