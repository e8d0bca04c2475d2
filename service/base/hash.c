#include "service/base/hash.h"

#include "service/base/memory.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct HashStream {
    XXH64_state_t state;
};

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(data, size, seed);
}

Hash128 hash_bytes_wide(const void *data, size_t size, uint64_t seed)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(data, size, seed);
    return (Hash128){hash.low64, hash.high64};
}

HashStream *hash_stream_open(void)
{
    HashStream *stream = memory_alloc(sizeof *stream);
    XXH64_reset(&stream->state, 0);
    return stream;
}

void hash_stream_add(HashStream *stream, const void *data, size_t size)
{
    XXH64_update(&stream->state, data, size);
}

uint64_t hash_stream_close(HashStream *stream)
{
    uint64_t hash = XXH64_digest(&stream->state);
    free(stream);
    return hash;
}
