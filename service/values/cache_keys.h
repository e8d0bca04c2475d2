/* cache_keys.h: what the service's one cache holds.
 *
 * Decoded chunks are keyed by what they are, not by who asks: a land, or the world and revision that last changed
 * them. Such an entry is never wrong, and serves every revision and fork that shares it. Only a node's newest blob
 * has to be told of commits; blobs.c does that. */
#pragma once

#include "service/runtime/cache.h"
#include "service/voxel/grid/coords.h"

typedef enum {
    CACHED_GENERATED, /* owner: a land. level: of detail */
    CACHED_VERSION,   /* owner and revision: a Stamp. level: a Channel */
    CACHED_COARSE,    /* owner and revision: the newest Stamp below the node. level: of detail */
    CACHED_BLOB,      /* plus its BlobKind. owner: a world. revision: one, or REVISION_NEWEST. level: of detail */
} CachedKind;

static inline CacheKey cache_key(int kind, int64_t owner, int64_t revision, int level, ChunkPos pos)
{
    return (CacheKey){(uint64_t)owner, revision, {pos.x, pos.y, pos.z}, (uint16_t)kind, (uint16_t)level};
}
