/* hash.h: xxHash, for checksums, ETags and tables. None of it resists an attacker. Threads: any. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t low, high;
} Hash128;

/* XXH3. */
uint64_t hash_bytes(const void *data, size_t size, uint64_t seed);
Hash128 hash_bytes_wide(const void *data, size_t size, uint64_t seed);

/* XXH64 with seed 0 over data that arrives in pieces: the same value as `xxhsum` prints. */
typedef struct HashStream HashStream;
HashStream *hash_stream_open(void);
void hash_stream_add(HashStream *stream, const void *data, size_t size);
/* Frees the stream. */
uint64_t hash_stream_close(HashStream *stream);
