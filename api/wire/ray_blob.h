/* ray_blob.h: rays and their hits as bytes. docs/formats.md has the layout. Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/voxel/query/ray.h"

#define RAYS_MEDIA_TYPE "application/vnd.voxeld.rays"

/* Checks the whole blob, and each ray as its JSON would be. */
Status ray_blob_check(Bytes blob, size_t *count);
/* Of a blob that has been checked. */
void ray_blob_read(Bytes blob, size_t first, size_t count, Ray *rays);

/* Put `count` hits after it. */
void hit_blob_begin(Buffer *out, size_t count, int64_t revision);
void hit_blob_put(Buffer *out, const RayHit *hits, size_t count);
