#include "api/ws/message.h"

#include "api/wire/json_out.h"
#include "api/wire/problem.h"

#include <lz4frame.h>

Buffer message_begin(const char *type, const char *id)
{
    Buffer text = {0};
    out_open(&text, NULL, '{');
    out_text(&text, "type", type);
    if (id) out_raw(&text, "id", id);
    return text;
}

Buffer message_begin_error(const char *id, Status status)
{
    Buffer text = message_begin("error", id);
    problem_put_fields(&text, status);
    return text;
}

static void compress(Buffer *text)
{
    Buffer frame = {0};
    const size_t room = LZ4F_compressFrameBound(text->size, NULL);
    frame.size = LZ4F_compressFrame(buffer_reserve(&frame, room), room, text->data, text->size, NULL);
    if (LZ4F_isError(frame.size)) abort();
    buffer_free(text);
    *text = frame;
}

void message_close(Buffer *text, bool binary)
{
    out_close(text, '}');
    if (binary) compress(text);
}

Message *message_finish(Buffer *text, bool binary)
{
    message_close(text, binary);
    Message *message = shared_create(sizeof *message + text->size);
    message->binary = binary;
    message->size = text->size;
    memcpy(message->bytes, text->data, text->size);
    buffer_free(text);
    return message;
}
