/* length.h: the length of any finite vector, however huge or tiny. Threads: any. */
#pragma once

#include "service/base/memory.h"
#include "service/voxel/grid/coords.h"

#include <math.h>

static inline double largest_component(Point vector)
{
    return GREATER(GREATER(fabs(vector.x), fabs(vector.y)), fabs(vector.z));
}

/* A power of two, so exact, that brings a vector to where its squares neither overflow nor vanish. */
static inline double safe_scale(Point vector)
{
    double largest = largest_component(vector);
    return largest > 0x1p300 ? 0x1p-700 : largest < 0x1p-300 ? 0x1p700 : 1;
}

static inline double scaled_length(Point vector, double scale)
{
    double x = vector.x * scale, y = vector.y * scale, z = vector.z * scale;
    return sqrt(x * x + y * y + z * z);
}
