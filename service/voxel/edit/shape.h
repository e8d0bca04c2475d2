/* shape.h: the convex shapes that an edit can fill. A voxel is in one when its centre is in it or on its surface.
 * Threads: plain values. */
#pragma once

#include "service/voxel/grid/coords.h"

typedef enum { SHAPE_BOX, SHAPE_SPHERE, SHAPE_CYLINDER } ShapeKind;

typedef struct {
    ShapeKind kind;
    VoxelBox box; /* a box itself; for the others, a box around them, cut to the voxel range */
    Point origin; /* a sphere's centre, or the middle of a cylinder's first end */
    Point axis;   /* to the middle of its other end */
    Point sweep;  /* the shape is everything that it passes through on this move */
    double radius;
} Shape;

/* Both ends are inside; empty if first exceeds last. */
typedef struct {
    int64_t first, last;
} Span;

Shape shape_box(VoxelBox box);
Shape shape_sphere(Point centre, double radius, Point sweep);
/* With flat ends. `from` and `to` differ. */
Shape shape_cylinder(Point from, Point to, double radius, Point sweep);

bool shape_contains(const Shape *shape, VoxelPos pos);
/* The z of the voxels in the shape along one row, among those in `within`. It may test each of those, so
 * ask a chunk's worth at a time. */
Span shape_row(const Shape *shape, int64_t x, int64_t y, Span within);
