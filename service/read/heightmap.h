/* heightmap.h: a view as it is seen from above: its heights, and its map. Threads: the view's. */
#pragma once

#include "service/base/bytes.h"
#include "service/read/view.h"

/* By x, then z. Where a column of the box has nothing, its block is 0. */
typedef struct {
    int64_t size_x, size_z;
    int64_t *heights;
    BlockId *blocks;
} Heightmap;

/* `ignored` has an entry for each of the view's block ids, and gains Minecraft's invisible light. The caller frees the
 * map, also on failure. */
Status heightmap_read(const View *view, VoxelBox box, bool *ignored, Heightmap *map);
void heightmap_free(Heightmap *map);

/* Appends a shaded tile of one level: a square of `nodes` nodes a side, from that at (x, z) on. */
Status map_tile_png(const View *view, int lod, int32_t x, int32_t z, int nodes, Buffer *png);
