/* cache.h: shared objects (see memory.h) by key, within a budget of bytes; the least recently used go first.
 *
 * Every object returned is a new reference, for shared_release(), and outlives its eviction.
 * Threads: any; no lock is held on return, or while an object is made. */
#pragma once

#include "service/base/status.h"

#include <stddef.h>
#include <stdint.h>

/* Compared as bytes; it has no padding. */
typedef struct {
    uint64_t owner;
    int64_t revision;
    int32_t position[3];
    uint16_t kind, level;
} CacheKey;

typedef struct {
    uint64_t bytes, entries, hits, misses, evictions;
} CacheStats;

typedef struct Cache Cache;

Cache *cache_create(size_t budget_bytes);
void cache_destroy(Cache *cache);

/* NULL on a miss. Never waits for an object that is being made. */
const void *cache_get(Cache *cache, const CacheKey *key);
/* Replaces what the key had. Takes its own reference; you keep yours. */
void cache_put(Cache *cache, const CacheKey *key, const void *object);
void cache_remove(Cache *cache, const CacheKey *key);

/* For what is cheap to make again, and is mostly wanted for a moment only. Such objects share at most 16 MB and half
 * the budget, so a stream of them pushes nothing else out, and reuses the same memory. Any other use of one keeps it.
 */
const void *cache_get_in_passing(Cache *cache, const CacheKey *key);
void cache_put_in_passing(Cache *cache, const CacheKey *key, const void *object);

/* Returns one reference. It may use the cache, as long as no key ends up waiting for itself. */
typedef Status CacheMaker(void *context, const void **object);
/* On a miss, makes the object and keeps it. Callers who want it meanwhile wait, so it is made once. */
Status cache_get_or_make(Cache *cache, const CacheKey *key, CacheMaker *make, void *context, const void **object);

CacheStats cache_stats(Cache *cache);
