#include "service/voxel/grid/coords.h"

#include "service/base/memory.h"

const char *const face_names[FACE_COUNT] = {"+x", "-x", "+y", "-y", "+z", "-z"};
const VoxelBox box_everywhere = {{{VOXEL_MIN, VOXEL_MIN, VOXEL_MIN}}, {{VOXEL_MAX, VOXEL_MAX, VOXEL_MAX}}};
const VoxelBox box_nowhere = {{{VOXEL_MAX, VOXEL_MAX, VOXEL_MAX}}, {{VOXEL_MIN, VOXEL_MIN, VOXEL_MIN}}};

int chunk_pos_compare(ChunkPos a, ChunkPos b)
{
    for (int axis = 0; axis < 3; axis++)
        if (a.axis[axis] != b.axis[axis]) return a.axis[axis] < b.axis[axis] ? -1 : 1;
    return 0;
}

VoxelBox node_box(NodePos node)
{
    int64_t side = (int64_t)CHUNK_SIDE << node.lod;
    VoxelBox box;
    for (int axis = 0; axis < 3; axis++) {
        box.min.axis[axis] = node.pos.axis[axis] * side;
        box.max.axis[axis] = box.min.axis[axis] + side - 1;
    }
    return box;
}

VoxelBox chunk_box(ChunkPos pos)
{
    return node_box((NodePos){0, pos});
}

bool node_coordinate_valid(int lod, int64_t coordinate)
{
    return coordinate >= VOXEL_MIN >> (CHUNK_SHIFT + lod) && coordinate <= VOXEL_MAX >> (CHUNK_SHIFT + lod);
}

bool node_neighbour(NodePos node, int dx, int dy, int dz, NodePos *neighbour)
{
    const int step[3] = {dx, dy, dz};
    neighbour->lod = node.lod;
    for (int axis = 0; axis < 3; axis++) {
        int64_t coordinate = (int64_t)node.pos.axis[axis] + step[axis];
        if (!node_coordinate_valid(node.lod, coordinate)) return false;
        neighbour->pos.axis[axis] = (int32_t)coordinate;
    }
    return true;
}

NodePos node_child(NodePos node, int child)
{
    return (NodePos){
        node.lod - 1,
        {{node.pos.x * 2 + (child >> 2), node.pos.y * 2 + (child >> 1 & 1), node.pos.z * 2 + (child & 1)}}};
}

VoxelBox box_between(VoxelPos a, VoxelPos b)
{
    return box_union((VoxelBox){a, a}, (VoxelBox){b, b});
}

VoxelBox box_intersection(VoxelBox a, VoxelBox b)
{
    for (int axis = 0; axis < 3; axis++) {
        a.min.axis[axis] = GREATER(a.min.axis[axis], b.min.axis[axis]);
        a.max.axis[axis] = LESSER(a.max.axis[axis], b.max.axis[axis]);
    }
    return a;
}

VoxelBox box_union(VoxelBox a, VoxelBox b)
{
    if (box_is_empty(a)) return b;
    if (box_is_empty(b)) return a;
    for (int axis = 0; axis < 3; axis++) {
        a.min.axis[axis] = LESSER(a.min.axis[axis], b.min.axis[axis]);
        a.max.axis[axis] = GREATER(a.max.axis[axis], b.max.axis[axis]);
    }
    return a;
}

VoxelBox box_grown(VoxelBox box, int64_t margin)
{
    if (box_is_empty(box)) return box;
    for (int axis = 0; axis < 3; axis++) {
        box.min.axis[axis] -= margin;
        box.max.axis[axis] += margin;
    }
    return box_intersection(box, box_everywhere);
}

VoxelBox box_grown_by_cells(VoxelBox box, int lod, int cells)
{
    const VoxelBox taller = box_grown(box, (int64_t)(cells + (lod > 0)) << lod);
    box = box_grown(box, (int64_t)cells << lod);
    box.min.y = taller.min.y;
    box.max.y = taller.max.y;
    return box;
}

bool box_overlaps(VoxelBox a, VoxelBox b)
{
    return !box_is_empty(box_intersection(a, b));
}

bool box_encloses(VoxelBox outer, VoxelBox inner)
{
    return box_is_empty(inner) || (box_contains(outer, inner.min) && box_contains(outer, inner.max));
}

uint64_t box_volume(VoxelBox box)
{
    if (box_is_empty(box)) return 0;
    uint64_t volume = 1;
    for (int axis = 0; axis < 3; axis++)
        if (__builtin_mul_overflow(volume, (uint64_t)box_side(box, axis), &volume)) return UINT64_MAX;
    return volume;
}

uint64_t box_chunk_count(VoxelBox box)
{
    if (box_is_empty(box)) return 0;
    for (int axis = 0; axis < 3; axis++) {
        box.min.axis[axis] >>= CHUNK_SHIFT;
        box.max.axis[axis] >>= CHUNK_SHIFT;
    }
    return box_volume(box);
}

VoxelBox box_in_cells(VoxelBox box, int lod)
{
    for (int axis = 0; axis < 3; axis++) {
        box.min.axis[axis] >>= lod;
        box.max.axis[axis] >>= lod;
    }
    return box;
}

ChunkBox box_nodes(VoxelBox box, int lod)
{
    ChunkBox nodes = {{{1, 1, 1}}, {{0, 0, 0}}};
    if (box_is_empty(box)) return nodes;
    for (int axis = 0; axis < 3; axis++) {
        nodes.min.axis[axis] = (int32_t)(box.min.axis[axis] >> (CHUNK_SHIFT + lod));
        nodes.max.axis[axis] = (int32_t)(box.max.axis[axis] >> (CHUNK_SHIFT + lod));
    }
    return nodes;
}

bool chunk_box_next(ChunkBox box, ChunkPos *pos)
{
    for (int axis = 2; axis >= 0; axis--) {
        if (pos->axis[axis] < box.max.axis[axis]) {
            pos->axis[axis]++;
            return true;
        }
        pos->axis[axis] = box.min.axis[axis];
    }
    return false;
}
