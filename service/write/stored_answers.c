#include "service/write/stored_answers.h"

#include "service/runtime/clock.h"

enum { KEY_HASH_BYTES = 12, MINUTE_MS = 60000 };

static Key row_key(const World *world, AnswerKey key)
{
    Key row = KEY(world_key(world));
    key_add_bytes(&row, &key.hash, KEY_HASH_BYTES);
    return row;
}

static Status recall(Txn *txn, const World *world, AnswerKey key, Buffer *answer)
{
    const Key row = row_key(world, key);
    Bytes value;
    TRY(txn_get(txn, TABLE_RECEIPTS, &row, &value));
    if (!value.data) return STATUS_OK;

    Reader reader = reader_over(value);
    reader_varint(&reader);
    if (reader_u64(&reader) != key.fingerprint)
        return FAIL(STATUS_IDEMPOTENCY_CONFLICT,
                    "this idempotency key was already used for a different request; use a new key for each request");
    if (!reader_left(&reader)) return FAIL(STATUS_DAMAGED, "the stored answer to this idempotency key is malformed");
    buffer_put(answer, reader.at, reader_left(&reader));
    return STATUS_OK;
}

Status stored_answers_recall(const World *world, AnswerKey key, Buffer *answer)
{
    TRY(world_check_alive(world));
    return WITH_READ(world_store(world), txn, recall(txn, world, key, answer));
}

void stored_answers_record(Writes *writes, const World *world, AnswerKey key, Bytes answer)
{
    Buffer value = {0};
    buffer_put_varint(&value, (uint64_t)clock_now_ms() / MINUTE_MS);
    buffer_put_u64(&value, key.fingerprint);
    buffer_put(&value, answer.data, answer.size);
    const Key row = row_key(world, key);
    writes_put(writes, TABLE_RECEIPTS, &row, buffer_bytes(&value));
    buffer_free(&value);
}
