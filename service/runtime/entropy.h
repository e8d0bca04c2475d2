/* entropy.h: unpredictable bytes and ids, from the kernel. Threads: any. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { UUID_BYTES = 37 };

void entropy_fill(void *bytes, size_t size);
/* Version 4, in lower case. */
void uuid_create(char text[UUID_BYTES]);
/* Whether the text has the shape of a UUID, in either case. */
bool uuid_is_valid(const char *text);
