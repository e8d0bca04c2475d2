/* text.h: checks on zero-terminated UTF-8. Letter case means ASCII case, whatever the locale. Threads: any. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a slash at the end of a list's entry means. */
typedef enum { SLASH_COUNTS, SLASH_IGNORED } ListSlash;

/* Copies as much as fits, always terminated. */
void text_copy(char *destination, size_t capacity, const char *text);
/* The same, with ASCII capitals lowered. */
void text_copy_lower(char *destination, size_t capacity, const char *text);
/* Replaces each byte that is not part of a valid sequence with '?'. */
void text_repair_utf8(char *text);
/* The bytes of the control character that the text starts with, or 0. The last of them is its code point. */
int text_control_length(const char *text);
/* Valid UTF-8 with no control characters. */
bool text_is_printable(const char *text);
/* Writes 16 digits in lower case, and no terminator. */
void text_put_hex(char *digits, uint64_t value);
int text_compare_caseless(const char *a, const char *b);
uint64_t text_hash_caseless(const char *text);
/* Whether a list, split at commas and blanks, has the item in any case. A NULL list is empty. */
bool text_list_has(const char *list, const char *item, ListSlash slash);

static inline bool text_equal_caseless(const char *a, const char *b)
{
    return text_compare_caseless(a, b) == 0;
}
