/* ray_blob.h: rays and their hits as bytes. docs/formats.md has the layout. Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/voxel/query/ray.h"

#define RAYS_MEDIA_TYPE "application/vnd.voxeld.rays"

/* Checks the whole blob, and each ray as its JSON would be. */
Status ray_blob_check(Bytes blob, size_t *count);
/* Of a blob that has been checked. */
Ray ray_blob_at(Bytes blob, size_t index);

/* Put `count` hits after it. */
void hit_blob_begin(Buffer *out, size_t count, int64_t revision);
void hit_blob_put(Buffer *out, const RayHit *hit);
