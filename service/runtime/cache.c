/* Shards with a lock each, a chained hash table and two recency lists. An entry without an object stands for one that
 * is being made: it is in the table, where others find it and wait, but in no list, so it is never evicted. */
#include "service/runtime/cache.h"

#include "service/base/hash.h"
#include "service/base/memory.h"

#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

enum {
    SHARD_BITS = 4,
    SHARD_COUNT = 1 << SHARD_BITS,
    FIRST_BUCKETS = 64,
    ENTRY_OVERHEAD_BYTES = 24 /* its bucket, and rounding */
};
enum { PASSING_BYTES = 16 << 20 };

typedef enum { KEPT, PASSING, STAY_COUNT } Stay;

typedef struct Entry {
    CacheKey key;
    const Shared *object;
    struct Entry *chain, *newer, *older;
    uint32_t hash;
    Stay stay;
} Entry;

typedef struct {
    _Alignas(64) pthread_mutex_t lock;
    pthread_cond_t made;
    Entry **buckets;
    uint32_t bucket_count;
    Entry rings[STAY_COUNT]; /* `newer` is the oldest entry, `older` the newest */
    size_t ring_bytes[STAY_COUNT];
    CacheStats stats;
} Shard;

struct Cache {
    Shard shards[SHARD_COUNT];
    size_t shard_budget;
};

Cache *cache_create(size_t budget_bytes)
{
    Cache *cache = memory_aligned(sizeof *cache);
    cache->shard_budget = budget_bytes / SHARD_COUNT;
    for (Shard *shard = cache->shards; shard < cache->shards + SHARD_COUNT; shard++) {
        pthread_mutex_init(&shard->lock, NULL);
        pthread_cond_init(&shard->made, NULL);
        shard->bucket_count = FIRST_BUCKETS;
        shard->buckets = memory_zeroed(FIRST_BUCKETS, sizeof(Entry *));
        for (Entry *ring = shard->rings; ring < shard->rings + STAY_COUNT; ring++) ring->newer = ring->older = ring;
    }
    return cache;
}

static Shard *lock_shard(Cache *cache, const CacheKey *key, uint32_t *hash)
{
    uint64_t full = hash_bytes(key, sizeof *key, 0);
    Shard *shard = &cache->shards[full >> (64 - SHARD_BITS)];
    *hash = (uint32_t)full;
    pthread_mutex_lock(&shard->lock);
    return shard;
}

static Entry **link_to(Shard *shard, const CacheKey *key, uint32_t hash)
{
    Entry **link = &shard->buckets[hash & (shard->bucket_count - 1)];
    while (*link && ((*link)->hash != hash || memcmp(&(*link)->key, key, sizeof *key) != 0)) link = &(*link)->chain;
    return link;
}

static size_t cost_of(const Entry *entry)
{
    return malloc_usable_size((void *)entry->object) + sizeof *entry + ENTRY_OVERHEAD_BYTES;
}

static void leave_ring(Shard *shard, Entry *entry)
{
    shard->ring_bytes[entry->stay] -= cost_of(entry);
    entry->newer->older = entry->older;
    entry->older->newer = entry->newer;
}

static void join_ring(Shard *shard, Entry *entry, Stay stay)
{
    shard->ring_bytes[stay] += cost_of(entry);
    entry->stay = stay;
    entry->newer = &shard->rings[stay];
    entry->older = shard->rings[stay].older;
    entry->older->newer = entry->newer->older = entry;
}

static void drop_object(Shard *shard, Entry *entry)
{
    if (!entry->object) return;
    leave_ring(shard, entry);
    shared_release(entry->object);
    entry->object = NULL;
}

static void remove_entry(Shard *shard, Entry **link)
{
    Entry *entry = *link;
    *link = entry->chain;
    drop_object(shard, entry);
    shard->stats.entries--;
    free(entry);
}

static void evict_down_to(Shard *shard, size_t bytes)
{
    const size_t passing_bytes = LESSER(bytes / 2, (size_t)PASSING_BYTES / SHARD_COUNT);
    for (;; shard->stats.evictions++) {
        const Stay stay = shard->ring_bytes[PASSING] > passing_bytes ? PASSING : KEPT;
        if (stay == KEPT && shard->ring_bytes[KEPT] + shard->ring_bytes[PASSING] <= bytes) return;
        const Entry *oldest = shard->rings[stay].newer;
        remove_entry(shard, link_to(shard, &oldest->key, oldest->hash));
    }
}

void cache_destroy(Cache *cache)
{
    if (!cache) return;
    for (Shard *shard = cache->shards; shard < cache->shards + SHARD_COUNT; shard++) {
        evict_down_to(shard, 0);
        free((void *)shard->buckets);
    }
    free(cache);
}

static void double_buckets(Shard *shard)
{
    Entry **old = shard->buckets;
    uint32_t old_count = shard->bucket_count;
    shard->bucket_count *= 2;
    shard->buckets = memory_zeroed(shard->bucket_count, sizeof(Entry *));
    for (uint32_t i = 0; i < old_count; i++)
        while (old[i]) {
            Entry *entry = old[i], **bucket = &shard->buckets[entry->hash & (shard->bucket_count - 1)];
            old[i] = entry->chain;
            entry->chain = *bucket;
            *bucket = entry;
        }
    free((void *)old);
}

static Entry *find_or_add(Shard *shard, const CacheKey *key, uint32_t hash)
{
    if (shard->stats.entries >= shard->bucket_count) double_buckets(shard);
    Entry **link = link_to(shard, key, hash);
    if (!*link) {
        *link = memory_alloc(sizeof(Entry));
        **link = (Entry){.key = *key, .hash = hash};
        shard->stats.entries++;
    }
    return *link;
}

static const void *use(Shard *shard, Entry *entry, Stay stay)
{
    leave_ring(shard, entry);
    join_ring(shard, entry, LESSER(entry->stay, stay));
    shard->stats.hits++;
    shared_retain(entry->object);
    return entry->object;
}

static const void *get(Cache *cache, const CacheKey *key, Stay stay)
{
    uint32_t hash;
    Shard *shard = lock_shard(cache, key, &hash);
    Entry *entry = *link_to(shard, key, hash);
    const void *object = entry && entry->object ? use(shard, entry, stay) : NULL;
    pthread_mutex_unlock(&shard->lock);
    return object;
}

static void put(Cache *cache, const CacheKey *key, const void *object, Stay stay)
{
    shared_retain(object);
    uint32_t hash;
    Shard *shard = lock_shard(cache, key, &hash);
    Entry *entry = find_or_add(shard, key, hash);
    drop_object(shard, entry);
    entry->object = object;
    join_ring(shard, entry, stay);
    shard->stats.misses += stay == PASSING;
    evict_down_to(shard, cache->shard_budget);
    pthread_cond_broadcast(&shard->made);
    pthread_mutex_unlock(&shard->lock);
}

const void *cache_get(Cache *cache, const CacheKey *key)
{
    return get(cache, key, KEPT);
}

void cache_put(Cache *cache, const CacheKey *key, const void *object)
{
    put(cache, key, object, KEPT);
}

const void *cache_get_in_passing(Cache *cache, const CacheKey *key)
{
    return get(cache, key, PASSING);
}

void cache_put_in_passing(Cache *cache, const CacheKey *key, const void *object)
{
    put(cache, key, object, PASSING);
}

void cache_remove(Cache *cache, const CacheKey *key)
{
    uint32_t hash;
    Shard *shard = lock_shard(cache, key, &hash);
    Entry **link = link_to(shard, key, hash);
    if (*link) remove_entry(shard, link);
    pthread_cond_broadcast(&shard->made);
    pthread_mutex_unlock(&shard->lock);
}

Status cache_get_or_make(Cache *cache, const CacheKey *key, CacheMaker *make, void *context, const void **object)
{
    uint32_t hash;
    Shard *shard = lock_shard(cache, key, &hash);
    Entry *entry;
    while ((entry = *link_to(shard, key, hash)) && !entry->object) pthread_cond_wait(&shard->made, &shard->lock);
    if (entry) {
        *object = use(shard, entry, KEPT);
    } else {
        find_or_add(shard, key, hash);
        shard->stats.misses++;
    }
    pthread_mutex_unlock(&shard->lock);
    if (entry) return STATUS_OK;

    Status status = make(context, object);
    if (status == STATUS_OK)
        cache_put(cache, key, *object);
    else
        cache_remove(cache, key);
    return status;
}

CacheStats cache_stats(Cache *cache)
{
    CacheStats total = {0};
    for (Shard *shard = cache->shards; shard < cache->shards + SHARD_COUNT; shard++) {
        pthread_mutex_lock(&shard->lock);
        total.bytes += shard->ring_bytes[KEPT] + shard->ring_bytes[PASSING];
        total.entries += shard->stats.entries;
        total.hits += shard->stats.hits;
        total.misses += shard->stats.misses;
        total.evictions += shard->stats.evictions;
        pthread_mutex_unlock(&shard->lock);
    }
    return total;
}
