#include "service/voxel/query/tops.h"

#include <math.h>

void tops_scan(Tops *tops, const Chunk *node, VoxelBox part, const bool *ignored)
{
    if (node->layout == CHUNK_UNIFORM && (node->uniform == BLOCK_AIR || ignored[node->uniform])) return;
    for (int64_t x = part.min.x; x <= part.max.x; x++)
        for (int64_t z = part.min.z; z <= part.max.z; z++) {
            const int column = (int)((x & 31) * CHUNK_SIDE + (z & 31));
            for (int64_t y = part.max.y; y >= part.min.y && !tops->blocks[column]; y--) {
                BlockId block = chunk_get(node, voxel_cell_index((VoxelPos){{x, y, z}}));
                if (block == BLOCK_AIR || ignored[block]) continue;
                tops->blocks[column] = block;
                tops->heights[column] = y;
                tops->found++;
            }
        }
}

double tops_share_hidden(const BlockType *type)
{
    double area = !type->hull;
    for (uint32_t i = 0; type->hull && i < type->hull->starts[FACE_POS_Y + 1] - type->hull->starts[FACE_POS_Y]; i++) {
        Point min, max;
        cuboid_extent(type->hull->rectangles[type->hull->starts[FACE_POS_Y] + i], &min, &max);
        area += (max.x - min.x) * (max.z - min.z);
    }
    return type->opacity * fmin(area, 1);
}

static double rise_from(const Tops *other, int column, int64_t height)
{
    return other->blocks[column] ? (double)(height - other->heights[column]) : 0;
}

static double slope_light(const MapColumns *columns, int x, int z)
{
    const int column = x * CHUNK_SIDE + z;
    const int64_t height = columns->ground.heights[column];
    double rise = rise_from(x ? &columns->ground : &columns->west, (column - CHUNK_SIDE) & (CHUNK_AREA - 1), height) +
                  rise_from(z ? &columns->ground : &columns->north, x * CHUNK_SIDE + ((z - 1) & 31), height);
    return 1 + 0.42 * rise / (fabs(rise) + 2.5);
}

void tops_paint_map(const MapColumns *columns, const BlockTable *blocks, int lod, uint8_t rgba[CHUNK_AREA * 4])
{
    for (int column = 0; column < CHUNK_AREA; column++) {
        const int x = column / CHUNK_SIDE, z = column % CHUNK_SIDE;
        const BlockId surface = columns->surface.blocks[column], ground = columns->ground.blocks[column];
        const BlockType *upper = blocks->types[surface], *lower = blocks->types[ground ? ground : surface];

        /* A liquid hides more of the ground, and grows darker, the deeper it is. */
        double hidden = surface == ground ? 0 : ground ? tops_share_hidden(upper) : 1, gloom = 1;
        if (ground && surface != ground && upper->matter == MATTER_LIQUID) {
            double depth = (double)(columns->surface.heights[column] - columns->ground.heights[column]) * (1 << lod);
            hidden += (1 - hidden) * depth / (depth + 6);
            gloom = 1 - 0.4 * depth / (depth + 60);
        }
        const double light = ground ? slope_light(columns, x, z) : 1;
        uint8_t *pixel = rgba + (z * CHUNK_SIDE + x) * 4;
        for (int channel = 0; channel < 3; channel++) {
            int shift = 16 - 8 * channel;
            double value =
                (upper->color >> shift & 0xff) * hidden * gloom + (lower->color >> shift & 0xff) * (1 - hidden) * light;
            pixel[channel] = surface ? (uint8_t)fmin(value + 0.5, 255) : 0;
        }
        pixel[3] = surface ? 255 : 0;
    }
}
