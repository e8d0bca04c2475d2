/* heightmap_png.h: reads a grey PNG as heights. Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"
#include "service/voxel/terrain/elevation.h"

/* Takes any depth and colour type whose pixels are all grey, and their values as they are stored: alpha, gamma and
 * colour profiles change nothing. Gives a sealed elevation, for shared_release(), or NULL on failure. */
Status heightmap_png_read(Bytes png, uint32_t side_max, const Elevation **elevation);
