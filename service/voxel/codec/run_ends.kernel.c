#include "service/voxel/codec/run_ends.h"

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
