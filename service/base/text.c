#include "service/base/text.h"

#include <string.h>
#include <strings.h>

void text_copy(char *destination, size_t capacity, const char *text)
{
    size_t length = strnlen(text, capacity - 1);
    memmove(destination, text, length);
    destination[length] = '\0';
}

/* The length of the valid sequence at `bytes`, or 0. */
static int sequence_length(const uint8_t *bytes)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80) return 1;
    int length = __builtin_clz(~((uint32_t)bytes[0] << 24));
    if (length < 2 || length > 4) return 0;
    uint32_t point = bytes[0] & (0x7fu >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        point = point << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point >= least[length] && point <= 0x10ffff && !surrogate ? length : 0;
}

void text_repair_utf8(char *text)
{
    while (*text) {
        int length = sequence_length((const uint8_t *)text);
        if (length == 0) *text++ = '?';
        text += length;
    }
}

int text_control_length(const char *text)
{
    const uint8_t *at = (const uint8_t *)text;
    return at[0] < 0x20 || at[0] == 0x7f ? 1 : at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0 ? 2 : 0;
}

bool text_is_printable(const char *text)
{
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        int length = sequence_length(at);
        if (length == 0 || text_control_length((const char *)at)) return false;
        at += length;
    }
    return true;
}

void text_put_hex(char *digits, uint64_t value)
{
    for (int i = 0; i < 16; i++) digits[i] = "0123456789abcdef"[value >> (60 - 4 * i) & 15];
}

static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : (uint8_t)letter;
}

int text_compare_caseless(const char *a, const char *b)
{
    for (; *a && lower(*a) == lower(*b); a++) b++;
    return lower(*a) - lower(*b);
}

uint64_t text_hash_caseless(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (; *text; text++) hash = (hash ^ (uint64_t)lower(*text)) * 0x100000001b3;
    return hash ^ hash >> 32;
}

bool text_list_has(const char *list, const char *item, ListSlash slash)
{
    static const char separators[] = ", \t";
    for (const char *at = list; at && *(at += strspn(at, separators));) {
        const size_t length = strcspn(at, separators);
        const size_t compared = length - (slash == SLASH_IGNORED && at[length - 1] == '/');
        if (compared == strlen(item) && strncasecmp(at, item, compared) == 0) return true;
        at += length;
    }
    return false;
}

void text_copy_lower(char *destination, size_t capacity, const char *text)
{
    text_copy(destination, capacity, text);
    for (; *destination; destination++) *destination = (char)lower(*destination);
}
