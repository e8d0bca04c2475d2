/* message.h: a message for a socket, built once however many subscribers it goes to.
 * Threads: any, as it is immutable. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/memory.h"
#include "service/base/status.h"

/* A shared object: release it with shared_release(). */
typedef struct {
    Shared shared;
    bool binary;
    size_t size;
    uint8_t bytes[];
} Message;

/* Opens an object with "type" and, unless it is NULL, "id", which is JSON. */
Buffer message_begin(const char *type, const char *id);
/* Closes that object. A binary message is the same text in an LZ4 frame. */
void message_close(Buffer *text, bool binary);
/* Does that, and frees the text. */
Message *message_finish(Buffer *text, bool binary);
/* The beginning of an "error" with this thread's last failure. */
Buffer message_begin_error(const char *id, Status status);
