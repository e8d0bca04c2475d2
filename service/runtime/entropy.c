#include "service/runtime/entropy.h"

#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

static const char uuid_shape[UUID_BYTES] = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";

void entropy_fill(void *bytes, size_t size)
{
    for (size_t filled = 0; filled < size;) {
        ssize_t got = getrandom((uint8_t *)bytes + filled, size - filled, 0);
        if (got < 0 && errno != EINTR) abort();
        if (got > 0) filled += (size_t)got;
    }
}

void uuid_create(char text[UUID_BYTES])
{
    uint8_t noise[UUID_BYTES];
    entropy_fill(noise, sizeof noise);
    for (int i = 0; i < UUID_BYTES; i++) {
        text[i] = uuid_shape[i];
        if (text[i] == 'x') text[i] = "0123456789abcdef"[noise[i] & 15];
        if (text[i] == 'y') text[i] = "89ab"[noise[i] & 3];
    }
}

bool uuid_is_valid(const char *text)
{
    for (int i = 0; i < UUID_BYTES - 1; i++)
        if (uuid_shape[i] == '-' ? text[i] != '-' : !isxdigit((unsigned char)text[i])) return false;
    return text[UUID_BYTES - 1] == '\0';
}
