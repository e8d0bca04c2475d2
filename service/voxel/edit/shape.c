/* shape_contains() alone decides what is inside. shape_row() only finds good places to ask it: it cuts the row with
 * a slightly fatter shape that is easy to solve, and then moves in from both ends. */
#include "service/voxel/edit/shape.h"

#include "service/base/memory.h"

#include <math.h>

/* In voxels. A centre that lies on the surface in decimal must not fall outside it in binary. */
#define SURFACE_TOLERANCE 1e-9
/* Far more than the rounding in shape_row(). */
#define FAT_MARGIN 0.01

static inline double dot(Point a, Point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Point cross(Point a, Point b)
{
    return (Point){{a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}};
}

/* a - t·b */
static inline Point back_along(Point a, Point b, double t)
{
    return (Point){{a.x - t * b.x, a.y - t * b.y, a.z - t * b.z}};
}

/* From the origin to a voxel's centre. Subtracting first keeps all that follows precise far from 0. */
static inline Point offset_of(const Shape *shape, VoxelPos pos)
{
    return (Point){{(double)pos.x + 0.5 - shape->origin.x, (double)pos.y + 0.5 - shape->origin.y,
                    (double)pos.z + 0.5 - shape->origin.z}};
}

static Shape with_box(Shape shape)
{
    double length_squared = dot(shape.axis, shape.axis);
    for (int i = 0; i < 3; i++) {
        double axis = shape.axis.axis[i], sweep = shape.sweep.axis[i];
        double other_a = shape.axis.axis[(i + 1) % 3], other_b = shape.axis.axis[(i + 2) % 3];
        double tilt = shape.kind == SHAPE_SPHERE ? 1 : sqrt((other_a * other_a + other_b * other_b) / length_squared);
        double extent = shape.radius * tilt + 1e-4, centres = shape.origin.axis[i] - 0.5;
        double least = ceil(centres + fmin(axis, 0) + fmin(sweep, 0) - extent);
        double most = floor(centres + fmax(axis, 0) + fmax(sweep, 0) + extent);
        shape.box.min.axis[i] = (int64_t)fmin(fmax(least, VOXEL_MIN), VOXEL_MAX + 1);
        shape.box.max.axis[i] = (int64_t)fmax(fmin(most, VOXEL_MAX), VOXEL_MIN - 1);
    }
    return shape;
}

Shape shape_box(VoxelBox box)
{
    return (Shape){.kind = SHAPE_BOX, .box = box};
}

Shape shape_sphere(Point centre, double radius, Point sweep)
{
    return with_box((Shape){.kind = SHAPE_SPHERE, .origin = centre, .sweep = sweep, .radius = radius});
}

Shape shape_cylinder(Point from, Point to, double radius, Point sweep)
{
    return with_box((Shape){
        .kind = SHAPE_CYLINDER, .origin = from, .axis = back_along(to, from, 1), .sweep = sweep, .radius = radius});
}

/* The least of |a - t·b|² for t from `first` to `last`. */
static inline double closest_squared(Point a, Point b, double first, double last)
{
    double b_squared = dot(b, b);
    if (b_squared > 0) {
        double t = dot(a, b) / b_squared;
        a = back_along(a, b, t < first ? first : t > last ? last : t);
    }
    return dot(a, a);
}

static bool cylinder_contains(const Shape *shape, Point offset, double radius)
{
    /* Distances here are scaled by the axis's length. First, the part of the sweep that is between the ends. */
    double length_squared = dot(shape->axis, shape->axis), slack = SURFACE_TOLERANCE * sqrt(length_squared);
    double past_start = dot(offset, shape->axis) + slack, past_end = past_start - length_squared - 2 * slack;
    double advance = dot(shape->sweep, shape->axis), first = 0, last = 1;
    if (advance != 0) {
        double enters = (advance > 0 ? past_end : past_start) / advance;
        double leaves = (advance > 0 ? past_start : past_end) / advance;
        first = GREATER(enters, 0);
        last = LESSER(leaves, 1);
        if (first > last) return false;
    } else if (past_start < 0 || past_end > 0) {
        return false;
    }
    return closest_squared(cross(offset, shape->axis), cross(shape->sweep, shape->axis), first, last) <=
           radius * radius * length_squared;
}

bool shape_contains(const Shape *shape, VoxelPos pos)
{
    if (shape->kind == SHAPE_BOX) return box_contains(shape->box, pos);
    Point offset = offset_of(shape, pos);
    double radius = shape->radius + SURFACE_TOLERANCE;
    if (shape->kind == SHAPE_CYLINDER) return cylinder_contains(shape, offset, radius);
    return closest_squared(offset, shape->sweep, 0, 1) <= radius * radius;
}

typedef struct {
    double first, last;
} Interval;

static inline void narrow(Interval *steps, double first, double last)
{
    steps->first = GREATER(steps->first, first);
    steps->last = LESSER(steps->last, last);
}

/* Keeps the t for which |start + t·step| is at most `reach`. */
static inline void narrow_to_ball(Interval *steps, Point start, Point step, double reach)
{
    double step_squared = dot(step, step), middle = step_squared > 0 ? -dot(start, step) / step_squared : 0;
    Point nearest = back_along(start, step, -middle);
    double room = reach * reach - dot(nearest, nearest);
    if (room < 0) {
        steps->last = -1;
    } else if (step_squared > 1e-12 * reach * reach) {
        double half = sqrt(room / step_squared);
        narrow(steps, middle - half, middle + half);
    }
}

/* The steps along z from `offset` that are in a shape which stands halfway through the sweep and covers all of it. */
static void narrow_to_fat_shape(const Shape *shape, Point offset, Interval *steps)
{
    const Point step = {{0, 0, 1}};
    offset = back_along(offset, shape->sweep, 0.5);
    if (shape->kind == SHAPE_SPHERE) {
        narrow_to_ball(steps, offset, step, shape->radius + sqrt(dot(shape->sweep, shape->sweep)) / 2 + FAT_MARGIN);
        return;
    }
    double length_squared = dot(shape->axis, shape->axis), length = sqrt(length_squared);
    Point sideways = cross(shape->sweep, shape->axis);
    narrow_to_ball(steps, cross(offset, shape->axis), cross(step, shape->axis),
                   (shape->radius + FAT_MARGIN) * length + sqrt(dot(sideways, sideways)) / 2);

    double from_middle = dot(offset, shape->axis) - length_squared / 2;
    double half = (length_squared + fabs(dot(shape->sweep, shape->axis))) / 2 + FAT_MARGIN * length;
    if (shape->axis.z != 0) {
        double one_end = (-half - from_middle) / shape->axis.z, other_end = (half - from_middle) / shape->axis.z;
        narrow(steps, LESSER(one_end, other_end), GREATER(one_end, other_end));
    } else if (fabs(from_middle) > half) {
        steps->last = -1;
    }
}

Span shape_row(const Shape *shape, int64_t x, int64_t y, Span within)
{
    const Span none = {within.first, within.first - 1};
    if (shape->kind == SHAPE_BOX) {
        if (!box_contains(shape->box, (VoxelPos){{x, y, shape->box.min.z}})) return none;
        return (Span){GREATER(within.first, shape->box.min.z), LESSER(within.last, shape->box.max.z)};
    }

    Interval steps = {0, (double)(within.last - within.first)};
    narrow_to_fat_shape(shape, offset_of(shape, (VoxelPos){{x, y, within.first}}), &steps);
    if (!(steps.first <= steps.last)) return none;

    int64_t first_step = (int64_t)steps.first;
    Span span = {within.first + first_step + ((double)first_step < steps.first), within.first + (int64_t)steps.last};
    while (span.first <= span.last && !shape_contains(shape, (VoxelPos){{x, y, span.first}})) span.first++;
    while (span.last > span.first && !shape_contains(shape, (VoxelPos){{x, y, span.last}})) span.last--;
    return span;
}
