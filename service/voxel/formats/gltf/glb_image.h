/* glb_image.h: a texture as glTF wants it. For this folder only. Threads: any. */
#pragma once

#include "service/base/bytes.h"

typedef struct {
    const char *name;
    Buffer png;
    bool translucent; /* some pixel is; its alpha then takes the place of the block's opacity */
} GlbImage;

/* Takes a PNG that image_check_png() has passed, and keeps `name`. The caller frees the result's `png`. */
GlbImage glb_image_from_png(const char *name, Bytes png);
