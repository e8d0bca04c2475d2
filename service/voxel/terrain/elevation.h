/* elevation.h: the grey values of a heightmap. Threads: one while it is filled, then any. */
#pragma once

#include "service/base/hash.h"
#include "service/base/memory.h"

#include <stdbool.h>

enum { ELEVATION_WHITE = UINT16_MAX, ELEVATION_ID_DIGITS = 32 };

/* A shared object: release it with shared_release(). */
typedef struct {
    Shared shared;
    Hash128 id; /* the same for the same values, however a file held them */
    uint32_t width, height;
    uint16_t darkest, lightest;
    uint16_t values[]; /* row by row */
} Elevation;

/* Fill in its values, and then seal it, which works out the rest. */
Elevation *elevation_create(uint32_t width, uint32_t height);
void elevation_seal(Elevation *elevation);

typedef struct {
    char text[ELEVATION_ID_DIGITS + 1];
} ElevationName;

/* An id as users see it, in hexadecimal. */
ElevationName elevation_name(Hash128 id);
bool elevation_parse_name(const char *text, Hash128 *id);
