#include "api/http/creation.h"

static void reply_created(Request *request, const char *location, Bytes json)
{
    reply_header(request, "Location", WORLDS_PATH "/%s", location);
    buffer_put(reply_json(request, 201), json.data, json.size);
}

static Status replay(Request *request, Bytes answer)
{
    Reader reader = reader_over(answer);
    char *location = reader_string(&reader);
    if (!location) return FAIL(STATUS_DAMAGED, "the stored answer to this idempotency key is malformed");
    reply_created(request, location, reader_rest(&reader));
    reply_header(request, "Idempotent-Replay", "true");
    free(location);
    return STATUS_OK;
}

Status creation_begin(Request *request, Creation *creation)
{
    Edit keyed = {0};
    TRY(request_read_key(request, &keyed));
    *creation = (Creation){request, keyed.has_key, false, {keyed.key, keyed.fingerprint}};
    if (!creation->has_key) return STATUS_OK;

    Buffer answer = {0};
    Status status = stored_answers_recall(request->world, creation->key, &answer);
    creation->replayed = answer.size > 0;
    if (creation->replayed) status = replay(request, buffer_bytes(&answer));
    buffer_free(&answer);
    return status;
}

void creation_answer(const Creation *creation, const char *location, Bytes json, Writes *writes)
{
    reply_created(creation->request, location, json);
    if (!creation->has_key) return;
    Buffer answer = {0};
    buffer_put_string(&answer, location);
    buffer_put(&answer, json.data, json.size);
    stored_answers_record(writes, creation->request->world, creation->key, buffer_bytes(&answer));
    buffer_free(&answer);
}
