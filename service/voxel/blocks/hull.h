/* hull.h: the surface of an outline, with no face doubled and none inside. Threads: any, once it is made. */
#pragma once

#include "service/base/bytes.h"
#include "service/voxel/blocks/outline.h"

enum { HULL_GRID = 16 };

typedef struct {
    /* The rectangles that look one way are from `starts[face]` up to `starts[face + 1]`. */
    uint32_t starts[FACE_COUNT + 1];
    uint8_t flush; /* bit `face` is set if all those lie on the voxel's side */
    /* Each side of the voxel as a grid: the squares that those on it fill, and the squares that they touch. */
    uint16_t filled[FACE_COUNT][HULL_GRID], touched[FACE_COUNT][HULL_GRID];
    Cuboid rectangles[]; /* with no thickness */
} Hull;

/* Appends a Hull, whose place in the buffer must be aligned for one. */
void hull_put(Buffer *out, const Outline *outline);
bool hull_fills_side(const Hull *hull, Face face);
/* Whether the hull next to `hull` on that side covers all of it that lies there. It errs towards no. */
bool hull_is_covered(const Hull *hull, Face face, const Hull *neighbour);
