#include "service/voxel/codec/runs.h"

#include "service/voxel/rows/rows.h"

#if defined(SIMD_TARGET_AVX512)
#define append_row append_bits
#else
/* For each byte, the places of its set bits, in order from the lowest byte. */
#define PLACE(byte, bit) ((uint64_t)((byte) >> (bit)&1) * (bit) << 8 * __builtin_popcount((byte) & ((1 << (bit)) - 1)))
#define PLACES(n) (PLACE(n, 1) | PLACE(n, 2) | PLACE(n, 3) | PLACE(n, 4) | PLACE(n, 5) | PLACE(n, 6) | PLACE(n, 7))
#define PLACES_4(n) PLACES(n), PLACES((n) + 1), PLACES((n) + 2), PLACES((n) + 3)
#define PLACES_16(n) PLACES_4(n), PLACES_4((n) + 4), PLACES_4((n) + 8), PLACES_4((n) + 12)
#define PLACES_64(n) PLACES_16(n), PLACES_16((n) + 16), PLACES_16((n) + 32), PLACES_16((n) + 48)
static const uint64_t places[256] = {PLACES_64(0), PLACES_64(64), PLACES_64(128), PLACES_64(192)};

/* As append_bits(), but with no branch: how many runs end in a row of land cannot be guessed. */
INLINE int append_row(uint16_t *list, uint32_t bits, int base)
{
    typedef uint8_t Places __attribute__((vector_size(16)));
    typedef uint64_t Halves __attribute__((vector_size(16)));
    typedef uint16_t Ends __attribute__((vector_size(16)));
    const Ends bases = (Ends){0} + (uint16_t)base;
#pragma GCC unroll 4
    for (int first = 0; first < 32; first += 8) {
        const Places eight = (Places)(Halves){places[bits >> first & 255]};
        const Ends ends =
            (Ends)__builtin_shufflevector(eight, (Places){0}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23) +
            (bases + (uint16_t)first);
        memcpy(list + __builtin_popcount(bits & ((1u << first) - 1)), &ends, sizeof ends);
    }
    return __builtin_popcount(bits);
}
#endif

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
    for (int i = 0; i < row_count; i++) count += append_row(ends + count, changes[rows[i]], rows[i] * CHUNK_SIDE);
    return count;
}

/* Stores of a fixed size need no call and few branches. Later runs overwrite their excess, and that of the last falls
 * into the chunk's layers, which sealing fills. */
bool KERNEL(fill_runs)(Chunk *chunk, const uint8_t *palette, const uint8_t *indices, size_t count, Reader *lengths)
{
    enum { SHORT_RUN = 32, STRIDE = 256 };
    typedef uint8_t Cells __attribute__((vector_size(WORD_LANES == 1 ? 16 : LESSER(sizeof(Words), SHORT_RUN))));
    const uint8_t *length = lengths->at, *end = lengths->end;
    size_t filled = 0, run = 0;
    /* A new chunk is seldom in the processor's caches, and the stores would wait for its lines one by one. */
    for (int at = 0; at < CHUNK_CELLS; at += 64) __builtin_prefetch(chunk->cells + at, 0, 2);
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
