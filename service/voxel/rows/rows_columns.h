/* rows_columns.h: searches along 32 words without a branch, for the sets that have words_column(). Part of rows.h. */
#pragma once

INLINE uint32_t words_streak_after(const uint32_t *words, uint32_t from, uint32_t bit)
{
    return (uint32_t)__builtin_ctz(~(words_column(words, bit) >> from >> 1));
}

INLINE uint32_t words_last_set(const uint32_t *words, uint32_t from, uint32_t bit)
{
    return from - (uint32_t)__builtin_clz(words_column(words, bit) << (31 - from));
}
