/* canvas.h: what a reader paints a file onto. It fills an Import's cells and data, within the limits, and trims them.
 * Positions are within the box that the file declares, from its least corner. Threads: one at a time. */
#pragma once

#include "service/voxel/formats/common/scene.h"

/* Set the first three, and zero the rest. It owns nothing. */
typedef struct {
    Import *import;
    ImportLimits limits;
    ImportOptions options;

    VoxelBox occupied;
    uint64_t chunks_max;
    ChunkPos last_pos;
    Chunk **last_chunk;
} Canvas;

typedef enum {
    CANVAS_WHOLE, /* a cell that is not painted is air */
    CANVAS_GAPS,  /* it leaves the world alone, even where air does not */
} CanvasKind;

Status canvas_begin(Canvas *canvas, const int64_t size[3], CanvasKind kind);
/* `index` is in the import's palette. Air does not replace a block. */
Status canvas_paint(Canvas *canvas, VoxelPos pos, BlockId index);
/* Whether a block has been painted there. The position may be anywhere. */
bool canvas_has_block(const Canvas *canvas, VoxelPos pos);
/* Whoever made the canvas calls this, after the reader. */
Status canvas_finish(Canvas *canvas);
