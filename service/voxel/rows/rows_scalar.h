/* rows_scalar.h: the row operations in plain C. Part of rows.h. */
#pragma once

/* As many words as one operator works on. */
typedef uint32_t Words;

/* Bit n is set if lane n is not zero. */
INLINE uint32_t lanes_nonzero(Words words)
{
    return words != 0;
}

typedef struct {
    const uint8_t *flags;
    uint8_t wanted;
} ByteSet;

/* The values whose entry in `flags`, a table of 256 that is zero from `count` on, has a bit of `wanted`. */
INLINE ByteSet byte_set(const uint8_t *flags, int count, uint8_t wanted)
{
    (void)count;
    return (ByteSet){flags, wanted};
}

/* Gathers 64 bytes, each 0 or 1, into bits. The multiplier moves each of eight to its own place in the top byte. */
INLINE uint64_t pack_truths(const uint8_t *truths)
{
    uint64_t bits = 0;
    for (int i = 0; i < 64; i += 8) {
        uint64_t eight;
        memcpy(&eight, truths + i, sizeof eight);
        bits |= eight * 0x0102040810204080 >> 56 << i;
    }
    return bits;
}

/* Bit n is set if byte n of 64 is in the set. */
INLINE uint64_t bytes_in(const uint8_t *bytes, const ByteSet *set)
{
    uint8_t truths[64];
    for (int i = 0; i < 64; i++) truths[i] = (set->flags[bytes[i]] & set->wanted) != 0;
    return pack_truths(truths);
}

/* As bytes_in(), but it may leave out values from 128 on. It sets some bit of `rest` if it leaves out any but 0. */
INLINE uint64_t bytes_sift(const uint8_t *bytes, const ByteSet *set, Words *rest)
{
    uint8_t truths[64], others = 0;
    for (int i = 0; i < 64; i++) truths[i] = (set->flags[bytes[i]] & set->wanted) != 0;
    for (int i = 0; i < 64; i++) others |= bytes[i] & (truths[i] - 1);
    *rest |= others;
    return pack_truths(truths);
}

/* Bit n is set if byte n of 64 is the same in both. */
INLINE uint64_t bytes_equal(const uint8_t *a, const uint8_t *b)
{
    uint8_t truths[64];
    for (int i = 0; i < 64; i++) truths[i] = a[i] == b[i];
    return pack_truths(truths);
}

/* Bit n is set if word n of 32 has any of `bits`. */
INLINE uint32_t words_sharing(const uint32_t *words, uint32_t bits)
{
    uint32_t sharing = 0;
    for (int i = 0; i < 32; i++) sharing |= (uint32_t)((words[i] & bits) != 0) << i;
    return sharing;
}

/* rows[lane][n] = that lane of planes[n]. */
INLINE void planes_store(uint32_t (*rows)[8], const Words planes[8])
{
    for (int n = 0; n < 8; n++) rows[0][n] = planes[n];
}

/* One bit of each of eight words. */
INLINE uint32_t planes_byte(const uint32_t row[8], uint32_t bit)
{
    uint32_t byte = 0;
    for (int n = 0; n < 8; n++) byte |= (row[n] >> bit & 1) << n;
    return byte;
}
