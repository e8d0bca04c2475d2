/* npy.h: NumPy's array file, as numpy.lib.format specifies it. Threads: any. */
#pragma once

#include "service/voxel/formats/common/canvas.h"
#include "service/voxel/formats/common/export.h"

Status npy_read(Bytes file, Canvas *canvas);
void export_npy(const Volume *volume, Export *export);

/* Appends the header of a C-order array, whose items must follow. `descr` is NumPy's name for their type, as "<i8". */
void npy_put_header(Buffer *out, const char *descr, const int64_t *shape, int dimensions);
