/* shuffle.h: transposing by perfect shuffles. Threads: any. */
#pragma once

/* Takes an array of eight vectors, each of sixteen lanes of any type, as 128 items in a row. Each round deals its two
 * halves into each other, which turns the seven bits of an item's place round by one. */
#define SHUFFLE_PERFECTLY(rows, rounds)                                                                           \
    _Pragma("GCC unroll 4") for (int round = 0; round < (rounds); round++)                                        \
    {                                                                                                             \
        __typeof__(*(rows)) mixed[8];                                                                             \
        for (size_t i = 0; i < 4; i++) {                                                                          \
            const __typeof__(*(rows)) a = (rows)[i], b = (rows)[i + 4];                                           \
            mixed[2 * i] = __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23); \
            mixed[2 * i + 1] =                                                                                    \
                __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);      \
        }                                                                                                         \
        for (size_t i = 0; i < 8; i++) (rows)[i] = mixed[i];                                                      \
    }
