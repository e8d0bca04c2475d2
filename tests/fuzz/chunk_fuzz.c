/* A chunk blob is refused, or gives a chunk that survives a round trip and has the cells that were counted. */
#include "service/voxel/codec/chunk_blob.h"
#include "tests/fuzz/target.h"

static void try_input(Bytes input)
{
    Chunk *first = NULL, *second = NULL;
    CountedBlob counted = {0};
    const bool is_counted = counted_blob_make(input, &counted) == STATUS_OK;
    const bool is_decoded = ACCEPTED(chunk_decode(input, &first));
    assert(is_counted == is_decoded);
    if (!is_decoded) return;
    Tally listed = {0}, found = {0};
    tally_add_counts(&listed, counted.counts);
    tally_add_cells(&found, first, 0, CHUNK_CELLS);
    for (uint32_t block = 0; block < found.size; block++)
        assert(found.counts[block] == (block < listed.size ? listed.counts[block] : 0));
    tally_free(&listed);
    tally_free(&found);
    counted_blob_free(&counted);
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
