/* mipmap.h: a texture as a square of pixels, with ever smaller copies for far away. Threads: any, once it is made. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/memory.h"
#include "service/voxel/picture/vec.h"

#include <stdbool.h>

enum { MIPMAP_SHIFT_MAX = 7 };

/* A shared object: release it with shared_release(). */
typedef struct {
    Shared shared;
    int shift; /* the largest copy has 2^shift pixels a side */
    bool has_alpha;
    Rgba pixels[]; /* the copies from the smallest up, each by rows from the top */
} Mipmap;

/* NULL if it is no readable PNG. */
const Mipmap *mipmap_from_png(Bytes png);

static inline int mipmap_copy_start(int shift)
{
    return 0x55555555 & ((1 << 2 * shift) - 1);
}

/* It repeats where `u` or `v` passes a whole number; neither is below -64. `blur` is the width that the answer
 * stands for, as a share of the texture's. */
static inline Rgba mipmap_at(const Mipmap *mipmap, float u, float v, float blur)
{
    uint32_t bits;
    memcpy(&bits, &blur, sizeof bits);
    const int sharpest = 127 - (int)(bits >> 23 & 255); /* -log2(blur), rounded up */
    const int shift = LESSER(GREATER(sharpest, 0), mipmap->shift), side = 1 << shift;
    const int x = (int)((u + 64) * (float)side) & (side - 1), y = (int)((v + 64) * (float)side) & (side - 1);
    return mipmap->pixels[mipmap_copy_start(shift) + y * side + x];
}
