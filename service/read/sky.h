/* sky.h: how far down the sky reaches in a view. Only chunks that hold land or edits are read, however far apart they
 * are. Threads: the view's. */
#pragma once

#include "service/read/view.h"
#include "service/voxel/light/skyline.h"

/* Of the column of chunks at (x, z). A reference, for shared_release(). */
Status sky_read(const View *view, int32_t x, int32_t z, const Skyline **skyline);
