/* coords.h: positions and boxes. Right-handed, y up; voxel (x,y,z) fills [x,x+1) on each axis.
 * Threads: any; all are plain values. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    CHUNK_SHIFT = 5,
    CHUNK_SIDE = 32,
    CHUNK_AREA = CHUNK_SIDE * CHUNK_SIDE,
    CHUNK_CELLS = CHUNK_AREA * CHUNK_SIDE,
    LOD_MAX = 7,
    LOD_COUNT = LOD_MAX + 1,
};

#define VOXEL_MIN (-(INT64_C(1) << 36))
#define VOXEL_MAX ((INT64_C(1) << 36) - 1)

typedef union {
    struct {
        int64_t x, y, z;
    };
    int64_t axis[3];
} VoxelPos;

typedef union {
    struct {
        int32_t x, y, z;
    };
    int32_t axis[3];
} ChunkPos;

/* A continuous position or direction, in voxels. A voxel's centre is at +0.5. */
typedef union {
    struct {
        double x, y, z;
    };
    double axis[3];
} Point;

/* 32³ cells of 2^lod voxels a side, starting at voxel 32 · 2^lod · pos. At level 0 it is a chunk. */
typedef struct {
    int32_t lod;
    ChunkPos pos;
} NodePos;

/* Both corners are inside. A box is empty if min exceeds max on any axis. */
typedef struct {
    VoxelPos min, max;
} VoxelBox;

typedef struct {
    ChunkPos min, max;
} ChunkBox;

/* The axis is face / 2; odd faces look down it. */
typedef enum { FACE_POS_X, FACE_NEG_X, FACE_POS_Y, FACE_NEG_Y, FACE_POS_Z, FACE_NEG_Z, FACE_COUNT } Face;

extern const char *const face_names[FACE_COUNT];
extern const VoxelBox box_everywhere;
extern const VoxelBox box_nowhere;

/* How far a step along each axis moves a cell's index. */
static const int cell_strides[3] = {CHUNK_AREA, CHUNK_SIDE, 1};

static inline int cell_index(int x, int y, int z)
{
    return x * CHUNK_AREA + y * CHUNK_SIDE + z;
}

static inline int voxel_cell_index(VoxelPos pos)
{
    return cell_index((int)(pos.x & 31), (int)(pos.y & 31), (int)(pos.z & 31));
}

/* Rounds down. The voxel must be within VOXEL_MIN and VOXEL_MAX. */
static inline ChunkPos voxel_chunk(VoxelPos pos)
{
    return (ChunkPos){
        {(int32_t)(pos.x >> CHUNK_SHIFT), (int32_t)(pos.y >> CHUNK_SHIFT), (int32_t)(pos.z >> CHUNK_SHIFT)}};
}

static inline VoxelPos cell_voxel(ChunkPos pos, int cell)
{
    return (VoxelPos){{(int64_t)pos.x * CHUNK_SIDE + (cell >> 10), (int64_t)pos.y * CHUNK_SIDE + (cell >> 5 & 31),
                       (int64_t)pos.z * CHUNK_SIDE + (cell & 31)}};
}

static inline bool chunk_pos_equal(ChunkPos a, ChunkPos b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* By x, then y, then z. */
int chunk_pos_compare(ChunkPos a, ChunkPos b);

VoxelBox node_box(NodePos node);
VoxelBox chunk_box(ChunkPos pos);
/* Whether a level has a node with this coordinate. */
bool node_coordinate_valid(int lod, int64_t coordinate);
/* The node one step away on each axis; false if that is past the end of the range. */
bool node_neighbour(NodePos node, int dx, int dy, int dz, NodePos *neighbour);
/* Children are numbered 4x + 2y + z. */
NodePos node_child(NodePos node, int child);

static inline bool box_contains(VoxelBox box, VoxelPos pos)
{
    return pos.x >= box.min.x && pos.x <= box.max.x && pos.y >= box.min.y && pos.y <= box.max.y && pos.z >= box.min.z &&
           pos.z <= box.max.z;
}

static inline bool box_is_empty(VoxelBox box)
{
    return box.min.x > box.max.x || box.min.y > box.max.y || box.min.z > box.max.z;
}

static inline int64_t box_side(VoxelBox box, int axis)
{
    return box.max.axis[axis] - box.min.axis[axis] + 1;
}

/* With its least corner at (0,0,0). */
static inline VoxelBox box_of_size(const int64_t size[3])
{
    return (VoxelBox){.max = {{size[0] - 1, size[1] - 1, size[2] - 1}}};
}

/* The box with these opposite corners, in either order on each axis. */
VoxelBox box_between(VoxelPos a, VoxelPos b);
VoxelBox box_intersection(VoxelBox a, VoxelBox b);
VoxelBox box_union(VoxelBox a, VoxelBox b);
/* Grown on every side, but not past the ends of the range. */
VoxelBox box_grown(VoxelBox box, int64_t margin);
/* Likewise by so many cells of a level; and at a coarse one by another up and down, as what such a cell shows depends
 * on the cells above and below it. */
VoxelBox box_grown_by_cells(VoxelBox box, int lod, int cells);
bool box_overlaps(VoxelBox a, VoxelBox b);
bool box_encloses(VoxelBox outer, VoxelBox inner);
/* Both stop at UINT64_MAX instead of wrapping. */
uint64_t box_volume(VoxelBox box);
uint64_t box_chunk_count(VoxelBox box);
/* The cells of one level that a box touches, counted in those cells. */
VoxelBox box_in_cells(VoxelBox box, int lod);
/* The nodes of one level that a box touches; none for an empty box. */
ChunkBox box_nodes(VoxelBox box, int lod);

/* Steps through a box in index order. Returns false after the last position. */
bool chunk_box_next(ChunkBox box, ChunkPos *pos);

/* Runs the body once for each position of a ChunkBox, which is evaluated repeatedly. */
#define FOR_EACH_CHUNK(pos, box)                                                                      \
    for (ChunkPos pos = (box).min, *pos##_more = (box).min.x <= (box).max.x ? &(pos) : 0; pos##_more; \
         pos##_more = chunk_box_next((box), &(pos)) ? &(pos) : 0)
