#include "service/voxel/grid/tally.h"

#include <string.h>

void tally_free(Tally *tally)
{
    free(tally->counts);
    *tally = (Tally){0};
}

void tally_grow(Tally *tally, BlockId block)
{
    uint32_t size = block * 2u + 32;
    tally->counts = memory_resize(tally->counts, size * sizeof *tally->counts);
    memset(tally->counts + tally->size, 0, (size - tally->size) * sizeof *tally->counts);
    tally->size = size;
}

/* Counts run by run. A word that equals the first cell repeated is passed over whole. */
static inline void add_runs(Tally *tally, const uint8_t *cells, size_t size, size_t width)
{
    const uint64_t repeater = width == 1 ? 0x0101010101010101 : 0x0001000100010001;
    for (size_t at = 0; at < size;) {
        uint64_t block = 0, word;
        memcpy(&block, cells + at, width);
        size_t end = at + width;
        for (; end + sizeof word <= size; end += sizeof word) {
            memcpy(&word, cells + end, sizeof word);
            if (word != block * repeater) break;
        }
        while (end < size && memcmp(cells + end, cells + at, width) == 0) end += width;
        tally_add(tally, (BlockId)block, (end - at) / width);
        at = end;
    }
}

void tally_add_ids(Tally *tally, const BlockId *ids, size_t count)
{
    add_runs(tally, (const uint8_t *)ids, count * sizeof *ids, sizeof *ids);
}

void tally_add_cells(Tally *tally, const Chunk *chunk, int index, int count)
{
    if (chunk->layout == CHUNK_UNIFORM)
        tally_add(tally, chunk->uniform, (uint64_t)count);
    else if (chunk->layout == CHUNK_NARROW)
        add_runs(tally, chunk->cells + index, (size_t)count, 1);
    else
        tally_add_ids(tally, chunk_wide_cells(chunk) + index, (size_t)count);
}

void tally_add_counts(Tally *tally, BlockCounts counts)
{
    for (uint32_t i = 0; i < counts.count; i++) tally_add(tally, counts.items[i].block, counts.items[i].count);
}

BlockCounts tally_list(const Tally *tally)
{
    BlockCounts list = {0};
    for (uint32_t block = 0; block < tally->size; block++)
        if (tally->counts[block])
            *ARRAY_PUSH(list.items, list.count) = (BlockCount){(BlockId)block, tally->counts[block]};
    return list;
}
