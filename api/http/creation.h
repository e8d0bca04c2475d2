/* creation.h: the 201 of a request that makes a fork or a block type, and makes it once for each Idempotency-Key.
 * Threads: as for the request, which has the world's turn if it has a key. */
#pragma once

#include "api/http/request.h"
#include "service/write/stored_answers.h"

typedef struct {
    Request *request;
    bool has_key, replayed;
    AnswerKey key;
} Creation;

/* If the request was answered before, this sets `replayed` and the whole reply. */
Status creation_begin(Request *request, Creation *creation);
/* Sets the reply, and adds it to the writes that make the thing. `location` follows WORLDS_PATH "/". */
void creation_answer(const Creation *creation, const char *location, Bytes json, Writes *writes);
