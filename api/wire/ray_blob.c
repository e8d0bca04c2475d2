#include "api/wire/ray_blob.h"

#include "service/values/limits.h"
#include "service/voxel/query/length.h"

#include <float.h>

enum { BLOB_VERSION = 1, HEAD_BYTES = 8, SEGMENT = -1 };

typedef struct {
    VoxelPos voxel;
    Point point;
    double distance;
    uint16_t block;
    int8_t normal[3];
    uint8_t hit, zeros[2];
} HitRecord;

_Static_assert(sizeof(Ray) == 56 && sizeof(HitRecord) == 64, "both are sent as they are");

static Ray record_at(Bytes blob, size_t index)
{
    Ray record;
    memcpy(&record, blob.data + HEAD_BYTES + index * sizeof record, sizeof record);
    return record;
}

/* False for NaN. */
static bool is_within(Point point, double least, double most)
{
    return point.x >= least && point.x <= most && point.y >= least && point.y <= most && point.z >= least &&
           point.z <= most;
}

static Status check_ray(Ray ray, size_t index)
{
    const bool is_segment = ray.max_distance == SEGMENT;
    const bool starts_well = is_within(ray.origin, VOXEL_MIN, VOXEL_MAX + 1);
    if (!starts_well || (is_segment && !is_within(ray.direction, VOXEL_MIN, VOXEL_MAX + 1)))
        return FAIL(STATUS_INVALID, "rays[%zu].%s must be three numbers from %.0f to %.0f", index,
                    starts_well ? "to" : "origin", (double)VOXEL_MIN, (double)VOXEL_MAX + 1);
    if (is_segment) ray = ray_between(ray.origin, ray.direction);
    if (!is_within(ray.direction, -DBL_MAX, DBL_MAX) || largest_component(ray.direction) == 0)
        return FAIL(STATUS_INVALID, "rays[%zu].direction must be three finite numbers that are not all zero", index);
    if (ray.max_distance > LIMIT_RAY_LENGTH)
        return FAIL(STATUS_TOO_LARGE, "rays[%zu] goes %.15g voxels, and the limit is %d; shorten it", index,
                    ray.max_distance, LIMIT_RAY_LENGTH);
    if (ray.max_distance >= 0) return STATUS_OK;
    return FAIL(STATUS_INVALID, "rays[%zu].max_distance must be a number from 0 to %d, or -1 for a segment", index,
                LIMIT_RAY_LENGTH);
}

Status ray_blob_check(Bytes blob, size_t *count)
{
    Reader reader = reader_over(blob);
    const uint32_t version = reader_u32(&reader);
    *count = reader_u32(&reader);
    if (reader.failed || version != BLOB_VERSION)
        return FAIL(STATUS_INVALID, "a body of " RAYS_MEDIA_TYPE
                                    " must begin with its version, 1, and the number of rays, in 4 bytes each");
    if (*count > LIMIT_RAYS)
        return FAIL(STATUS_TOO_LARGE, "the body has %zu rays, and the limit is %d; send fewer at a time", *count,
                    LIMIT_RAYS);
    if (reader_left(&reader) != *count * sizeof(Ray))
        return FAIL(STATUS_INVALID, "the body has %zu bytes, but with %zu rays it must have %zu", blob.size, *count,
                    HEAD_BYTES + *count * sizeof(Ray));
    for (size_t i = 0; i < *count; i++) TRY(check_ray(record_at(blob, i), i));
    return STATUS_OK;
}

/* The next few records, which a network thread had last, arrive while the rays at hand are cast. */
static void prefetch(const uint8_t *bytes, size_t first, size_t size, size_t end)
{
    for (size_t at = first; at < LESSER(first + size, end); at += 64) __builtin_prefetch(bytes + at, 0, 2);
}

void ray_blob_read(Bytes blob, size_t first, size_t count, Ray *rays)
{
    memcpy(rays, blob.data + HEAD_BYTES + first * sizeof *rays, count * sizeof *rays);
    prefetch(blob.data, HEAD_BYTES + (first + count) * sizeof *rays, count * sizeof *rays, blob.size);
    for (Ray *ray = rays; ray != rays + count; ray++)
        if (ray->max_distance == SEGMENT) *ray = ray_between(ray->origin, ray->direction);
}

void hit_blob_begin(Buffer *out, size_t count, int64_t revision)
{
    buffer_put_u32(out, BLOB_VERSION);
    buffer_put_u32(out, (uint32_t)count);
    buffer_put_u64(out, (uint64_t)revision);
    buffer_reserve(out, count * sizeof(HitRecord));
}

void hit_blob_put(Buffer *out, const RayHit *hits, size_t count)
{
    HitRecord *record = (void *)buffer_reserve(out, count * sizeof *record);
    for (const RayHit *hit = hits; hit != hits + count; hit++, record++) {
        *record = (HitRecord){hit->voxel, hit->point, hit->distance, hit->block, .hit = hit->hit};
        for (int axis = 0; axis < 3; axis++) record->normal[axis] = (int8_t)hit->normal[axis];
    }
    out->size += count * sizeof *record;
    prefetch(out->data, out->size, count * sizeof *record, out->capacity);
}
