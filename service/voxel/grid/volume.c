#include "service/voxel/grid/volume.h"

Volume volume_create(int64_t size_x, int64_t size_y, int64_t size_z)
{
    Volume volume = {{size_x, size_y, size_z}, NULL};
    volume.cells = memory_zeroed(volume_cell_count(&volume), sizeof(BlockId));
    return volume;
}

Volume volume_for_box(VoxelBox box)
{
    return volume_create(box_side(box, 0), box_side(box, 1), box_side(box, 2));
}

void volume_free(Volume *volume)
{
    free(volume->cells);
    *volume = (Volume){0};
}

void volume_take_chunk(Volume *volume, VoxelBox box, ChunkPos pos, const Chunk *chunk)
{
    VoxelBox part = box_intersection(box, chunk_box(pos));
    if (box_is_empty(part)) return;
    int length = (int)box_side(part, 2);
    for (int64_t x = part.min.x; x <= part.max.x; x++)
        for (int64_t y = part.min.y; y <= part.max.y; y++) {
            size_t target = volume_index(volume, x - box.min.x, y - box.min.y, part.min.z - box.min.z);
            chunk_read(chunk, voxel_cell_index((VoxelPos){{x, y, part.min.z}}), length, volume->cells + target);
        }
}
