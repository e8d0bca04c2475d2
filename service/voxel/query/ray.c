#include "service/voxel/query/ray.h"

#include "service/voxel/query/length.h"

Ray ray_between(Point from, Point to)
{
    Point span = {{to.x - from.x, to.y - from.y, to.z - from.z}};
    if (largest_component(span) == 0) return (Ray){from, {{1, 0, 0}}, 0};
    double scale = safe_scale(span);
    return (Ray){from, span, scaled_length(span, scale) / scale};
}

Status ray_cast_all(const VoxelSource *source, RayList rays, unsigned matter_mask)
{
    return KERNEL_PICK(ray_walk)(source, &rays, matter_mask);
}

typedef struct {
    Ray ray;
    RayHit *hit;
} LoneRay;

static void read_lone_ray(void *context, size_t first, size_t count, Ray *rays)
{
    memcpy(rays, &((LoneRay *)context)->ray + first, count * sizeof *rays);
}

static void take_lone_hit(void *context, const RayHit *hits, size_t count)
{
    memcpy(((LoneRay *)context)->hit, hits, count * sizeof *hits);
}

Status ray_cast(const VoxelSource *source, Ray ray, unsigned matter_mask, RayHit *hit)
{
    *hit = (RayHit){0};
    return ray_cast_all(source, (RayList){1, read_lone_ray, take_lone_hit, &(LoneRay){ray, hit}}, matter_mask);
}
