/* image.h: PNG files in memory, through libpng. Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"

/* Appends a PNG of 8-bit RGBA pixels, given row by row from the top. */
void image_encode_png(const uint8_t *rgba, uint32_t width, uint32_t height, Buffer *png);
/* Decodes all of it, to prove that a browser can. Fails if it is no PNG, is damaged, or exceeds `side_max`. */
Status image_check_png(Bytes png, uint32_t side_max);
