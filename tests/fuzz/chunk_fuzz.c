/* A chunk blob is refused, or gives a chunk that survives a round trip. */
#include "service/voxel/codec/chunk_blob.h"
#include "tests/fuzz/target.h"

static void try_input(Bytes input)
{
    Chunk *first = NULL, *second = NULL;
    if (!ACCEPTED(chunk_decode(input, &first))) return;
    Buffer blob = {0};
    chunk_encode(first, &blob);
    const Status status = chunk_decode(buffer_bytes(&blob), &second);
    assert(status == STATUS_OK && chunk_hash(first) == chunk_hash(second));
    chunk_release(first);
    chunk_release(second);
    buffer_free(&blob);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    static BlockId ids[CHUNK_CELLS];
    static const unsigned type_counts[] = {1, 2, 5, 17, 300};
    const unsigned run_bits = choice % 15, types = type_counts[choice / 15 % COUNT_OF(type_counts)];
    for (unsigned i = 0; i < CHUNK_CELLS; i++) ids[i] = (BlockId)((i >> run_bits) % types);
    Chunk *chunk = chunk_from_ids(ids);
    chunk_encode(chunk, sample);
    chunk_release(chunk);
}
