#include "service/voxel/query/ray.h"

#include "service/voxel/query/length.h"

Ray ray_between(Point from, Point to)
{
    Point span = {{to.x - from.x, to.y - from.y, to.z - from.z}};
    if (largest_component(span) == 0) return (Ray){from, {{1, 0, 0}}, 0};
    double scale = safe_scale(span);
    return (Ray){from, span, scaled_length(span, scale) / scale};
}

Status ray_cast(const VoxelSource *source, Ray ray, unsigned matter_mask, RayHit *hit)
{
    *hit = (RayHit){0};
    if (largest_component(ray.direction) == 0)
        return FAIL(STATUS_INVALID, "direction must not be zero: give at least one component another value");
    return KERNEL_PICK(ray_walk)(source, &ray, matter_mask, hit);
}
