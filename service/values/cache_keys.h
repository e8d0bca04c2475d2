/* cache_keys.h: what the service's one cache holds.
 *
 * Decoded chunks are keyed by what they are, not by who asks: a land, or the world and revision that last changed
 * them. Such an entry is never wrong, and serves every revision and fork that shares it. So it is with blobs; only the
 * ranges that lead to them have to be told of commits. See blobs.c. */
#pragma once

#include "service/runtime/cache.h"
#include "service/voxel/grid/coords.h"

typedef enum {
    CACHED_GENERATED,     /* owner: a land. level: of detail */
    CACHED_VERSION,       /* owner and revision: a Stamp. level: a Channel */
    CACHED_COARSE,        /* owner and revision: the newest Stamp below the node. level: of detail */
    CACHED_GREATEST_TICK, /* owner and revision: a world, and the newest of its commits that counts */
    CACHED_COLUMN_CHANGE, /* owner and revision: a view's. It gives the revision for the next. */
    CACHED_SKYLINE,       /* owner and revision: the last change in the column */
    CACHED_LIGHT,         /* revision: the last change around the chunk. owner: a hash of its world and the sky above */
    CACHED_LAST_LIGHT,    /* owner: a world. It gives the key of the light at the revision last asked for. */
    CACHED_LAND_TOP,      /* owner: a land. level: of detail */
    CACHED_TEXTURE,       /* owner: a hash of its world and name. revision: the serial of that world's Appearance */
    CACHED_BLOB, /* plus its BlobKind, like the next two. owner and revision: when it holds. level: of detail */
    CACHED_NEWEST_RANGE = CACHED_BLOB + 8, /* owner: a world. level: of detail */
    CACHED_PAST_RANGE = CACHED_NEWEST_RANGE + 8,
} CachedKind;

static inline CacheKey cache_key(int kind, int64_t owner, int64_t revision, int level, ChunkPos pos)
{
    return (CacheKey){(uint64_t)owner, revision, {pos.x, pos.y, pos.z}, (uint16_t)kind, (uint16_t)level};
}
