/* rows_scalar.h: the row operations in plain C. Part of rows.h. */
#pragma once

/* As many words as one operator works on. */
typedef uint32_t Words;

INLINE int words_any(Words words)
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

/* Bit n is set if byte n of 64 is the same in both. */
INLINE uint64_t bytes_equal(const uint8_t *a, const uint8_t *b)
{
    uint8_t truths[64];
    for (int i = 0; i < 64; i++) truths[i] = a[i] == b[i];
    return pack_truths(truths);
}

/* Bit n is set if word n of 32 is not zero. */
INLINE uint32_t words_nonzero(const uint32_t *words)
{
    uint32_t bits = 0;
    for (int i = 0; i < 32; i++) bits |= (uint32_t)(words[i] != 0) << i;
    return bits;
}

/* One bit of each of three words. A fourth word must be readable. */
INLINE uint32_t words_three_bits(const uint32_t *words, uint32_t bit)
{
    return (words[0] >> bit & 1) | (words[1] >> bit & 1) << 1 | (words[2] >> bit & 1) << 2;
}

/* Of 32 words, how many in a row after word `from` have `bit` set. */
INLINE uint32_t words_streak_after(const uint32_t *words, uint32_t from, uint32_t bit)
{
    uint32_t at = from + 1;
    while (at < 32 && words[at] >> bit & 1) at++;
    return at - from - 1;
}

/* Of 32 words, the last one up to `from` that has `bit` set. There must be one. */
INLINE uint32_t words_last_set(const uint32_t *words, uint32_t from, uint32_t bit)
{
    while (!(words[from] >> bit & 1)) from--;
    return from;
}
