/* lighting.h: the light in a view. It is never stored, only cached under what it was worked out from, so it is right at
 * every revision and an edit elsewhere leaves it be. Threads: the view's. */
#pragma once

#include "service/read/blobs.h"

/* A chunk blob whose cells are `sky << 4 | block`, for shared_release(). */
Status lighting_read_blob(const View *view, ChunkPos pos, const Blob **blob);
/* The same if it is at hand, or else NULL. As blob_cached(), it is quick enough for a network thread. */
const Blob *lighting_cached(World *world, int64_t revision, ChunkPos pos);
/* The light decoded, for chunk_release(). */
Status lighting_read(const View *view, ChunkPos pos, const Chunk **light);
