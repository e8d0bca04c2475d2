/* outline.h: the boxes that a block fills within its voxel. They may touch and overlap. Threads: plain values. */
#pragma once

#include "service/voxel/grid/chunk.h"

/* A voxel's side. It divides by 512 and by 1,000, so sixteenths and short decimals are both exact. */
enum { OUTLINE_UNIT = 64000, OUTLINE_BOXES_MAX = 32 };

typedef struct {
    uint16_t min[3], max[3];
} Cuboid;

typedef struct {
    uint32_t count;
    Cuboid boxes[OUTLINE_BOXES_MAX];
} Outline;

typedef enum { MIRROR_NONE, MIRROR_X, MIRROR_Y, MIRROR_Z } Mirror;

typedef struct {
    Mirror mirror;     /* applied first */
    int quarter_turns; /* 0 to 3, about +y: each takes +x to -z */
} Turning;

/* Adds a box that is given in sixteenths of a voxel. */
void outline_add(Outline *outline, double x0, double y0, double z0, double x1, double y1, double z1);
void outline_turn(Outline *outline, Turning turn);
/* The same boxes, in any order. */
bool outline_equal(const Outline *a, const Outline *b);
/* It has a volume, and lies within the voxel. */
bool cuboid_is_valid(Cuboid box);
bool cuboid_is_whole(Cuboid box);
/* From 0 to 1 on each axis. */
void cuboid_extent(Cuboid box, Point *min, Point *max);

Face face_turned(Face face, Turning turn);
