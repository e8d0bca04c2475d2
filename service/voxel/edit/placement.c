#include "service/voxel/edit/placement.h"

VoxelBox placement_box(const Placement *placement, const int64_t size[3])
{
    const bool swapped = placement->quarter_turns & 1;
    const VoxelPos to = placement->to;
    return (VoxelBox){to, {{to.x + size[swapped ? 2 : 0] - 1, to.y + size[1] - 1, to.z + size[swapped ? 0 : 2] - 1}}};
}

static void mirror(const Placement *placement, const int64_t size[3], VoxelPos *cell)
{
    const int axis = (int)placement->mirror - MIRROR_X;
    if (placement->mirror != MIRROR_NONE) cell->axis[axis] = size[axis] - 1 - cell->axis[axis];
}

VoxelPos placement_voxel(const Placement *placement, const int64_t size[3], VoxelPos cell)
{
    mirror(placement, size, &cell);
    for (int turn = 0; turn < placement->quarter_turns; turn++)
        cell = (VoxelPos){{cell.z, cell.y, size[turn & 1 ? 2 : 0] - 1 - cell.x}};
    return (VoxelPos){{placement->to.x + cell.x, placement->to.y + cell.y, placement->to.z + cell.z}};
}

VoxelBox placement_part(const Placement *placement, const int64_t size[3], VoxelBox cells)
{
    if (box_is_empty(cells)) return box_nowhere;
    return box_between(placement_voxel(placement, size, cells.min), placement_voxel(placement, size, cells.max));
}

VoxelPos placement_cell(const Placement *placement, const int64_t size[3], VoxelPos voxel)
{
    VoxelPos cell = {{voxel.x - placement->to.x, voxel.y - placement->to.y, voxel.z - placement->to.z}};
    for (int turn = placement->quarter_turns; turn-- > 0;)
        cell = (VoxelPos){{size[turn & 1 ? 2 : 0] - 1 - cell.z, cell.y, cell.x}};
    mirror(placement, size, &cell);
    return cell;
}

VoxelBox placement_clip(Placement *placement, VoxelBox source, VoxelBox bounds)
{
    const int64_t size[3] = {box_side(source, 0), box_side(source, 1), box_side(source, 2)};
    const VoxelBox kept = box_intersection(placement_box(placement, size), bounds);
    if (box_is_empty(kept)) return box_nowhere;
    VoxelBox cells = box_between(placement_cell(placement, size, kept.min), placement_cell(placement, size, kept.max));
    for (int axis = 0; axis < 3; axis++) {
        cells.min.axis[axis] += source.min.axis[axis];
        cells.max.axis[axis] += source.min.axis[axis];
    }
    placement->to = kept.min;
    return cells;
}
