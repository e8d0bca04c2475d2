/* png_file.h: writes a large PNG several times faster than libpng does. Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/voxel/picture/vec.h"

/* Appends a PNG of 8-bit RGBA pixels, given by rows from the top. */
void png_file_put(Buffer *png, const Rgba *pixels, uint32_t width, uint32_t height);
