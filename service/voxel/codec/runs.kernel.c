#include "service/voxel/codec/runs.h"

#include "service/voxel/rows/rows.h"

int KERNEL(find_run_ends)(const uint8_t *cells, uint16_t ends[RUN_ENDS_ROOM])
{
    enum { LAST_PAIR = CHUNK_CELLS - 64 };
    uint32_t changes[CHUNK_AREA];
    for (int at = 0; at < LAST_PAIR; at += 64) {
        uint64_t bits = ~bytes_equal(cells + at, cells + at + 1);
        memcpy(&changes[at / CHUNK_SIDE], &bits, sizeof bits);
    }
    /* The last cell has no next one, so its pair of rows is compared one step back. */
    uint64_t last = ~bytes_equal(cells + LAST_PAIR - 1, cells + LAST_PAIR) >> 1 | UINT64_C(1) << 63;
    memcpy(&changes[LAST_PAIR / CHUNK_SIDE], &last, sizeof last);

    uint16_t rows[CHUNK_AREA + APPEND_SLACK];
    int row_count = 0, count = 0;
    for (uint32_t first = 0; first < CHUNK_AREA; first += 32)
        row_count += append_bits(rows + row_count, words_nonzero(changes + first), first);
    for (int i = 0; i < row_count; i++)
        count += append_bits(ends + count, changes[rows[i]], rows[i] * (uint32_t)CHUNK_SIDE);
    return count;
}

/* Stores of a fixed size need no call and few branches. Later runs overwrite their excess, and that of the last falls
 * into the chunk's z layers, which sealing fills. */
bool KERNEL(fill_runs)(Chunk *chunk, const uint8_t *palette, const uint8_t *indices, size_t count, Reader *lengths)
{
    enum { SHORT_RUN = 32, STRIDE = 256 };
    typedef uint8_t Cells __attribute__((vector_size(WORD_LANES == 1 ? 16 : LESSER(sizeof(Words), SHORT_RUN))));
    const uint8_t *length = lengths->at, *end = lengths->end;
    size_t filled = 0, run = 0;
    for (; run < count && filled < CHUNK_CELLS && length != end; run++) {
        const Cells cells = (Cells){0} + palette[indices[run]];
        uint8_t *first = chunk->cells + filled;
        for (size_t i = 0; i < SHORT_RUN; i += sizeof cells) memcpy(first + i, &cells, sizeof cells);
        uint64_t extra = *length++;
        if (__builtin_expect(extra >= SHORT_RUN, 0)) {
            lengths->at = length - 1;
            extra = reader_varint(lengths);
            length = lengths->at;
            if (lengths->failed || extra >= CHUNK_CELLS - filled) return false;
            for (uint8_t *at = first + SHORT_RUN - (uintptr_t)first % SHORT_RUN; at <= first + extra; at += STRIDE)
                for (size_t i = 0; i < STRIDE; i += sizeof cells) memcpy(at + i, &cells, sizeof cells);
        }
        filled += extra + 1;
    }
    lengths->at = length;
    return run == count && filled == CHUNK_CELLS;
}
