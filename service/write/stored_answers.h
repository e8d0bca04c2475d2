/* stored_answers.h: the answers to requests that made a fork or a block type, and carried an idempotency key.
 * They lie among the stored receipts and begin as those do, so they share their keys and expire with them.
 * Threads: whoever has the world's turn. */
#pragma once

#include "service/base/hash.h"
#include "service/state/world.h"

typedef struct {
    Hash128 hash;         /* of the idempotency key and whose it is */
    uint64_t fingerprint; /* of the request that carried it */
} AnswerKey;

/* Appends the answer, if the key has one. Fails if that was to another request. */
Status stored_answers_recall(const World *world, AnswerKey key, Buffer *answer);
/* `writes` are those that make what was asked for. The answer is not empty. */
void stored_answers_record(Writes *writes, const World *world, AnswerKey key, Bytes answer);
