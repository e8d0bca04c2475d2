/* builtin_textures.h: the pictures that every world has, painted by code. Threads: any. */
#pragma once

#include "service/base/bytes.h"

/* Appends the PNG of that name, the same bytes every time. False if there is none. A name may end in a colour to paint
 * it in, in lower case: "planks.735532". */
bool builtin_texture_png(const char *name, Buffer *png);
