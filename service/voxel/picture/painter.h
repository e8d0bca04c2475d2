/* painter.h: paints a picture, a tile at a time. A tile's pixels do not depend on who paints it, or when.
 * Threads: one at a time for each Painter. */
#pragma once

#include "service/voxel/picture/scenery.h"

typedef struct {
    Camera camera;
    double hour;
} PictureSpec;

typedef struct Painter Painter;

/* Borrows both. The scenery has the spec's camera. */
Painter *painter_create(const PictureSpec *spec, SceneryReader *reader);
void painter_destroy(Painter *painter);

int painter_tile_count(const PictureSpec *spec);
/* `pixels` is the whole picture, by rows from the top. */
Status painter_paint_tile(Painter *painter, int tile, Rgba *pixels);
