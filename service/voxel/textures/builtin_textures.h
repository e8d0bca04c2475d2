/* builtin_textures.h: the pictures on the built-in blocks, painted by code. Threads: any. */
#pragma once

#include "service/base/bytes.h"

/* Appends the PNG of that name, the same bytes every time. False if there is none. */
bool builtin_texture_png(const char *name, Buffer *png);
