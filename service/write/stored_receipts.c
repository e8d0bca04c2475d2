#include "service/write/stored_receipts.h"

#include "service/runtime/clock.h"

enum { KEY_HASH_BYTES = 12, LIFETIME_MINUTES = 24 * 60, MINUTE_MS = 60000 };

static Key key_for(const PendingCommits *pending, const Edit *edit)
{
    Key key = KEY(world_key(pending->world));
    key_add_bytes(&key, &edit->key, KEY_HASH_BYTES);
    return key;
}

static ChunkPos as_position(const Edit *edit)
{
    _Static_assert(sizeof(ChunkPos) == KEY_HASH_BYTES, "a PosMap holds the keys");
    ChunkPos pos;
    memcpy(&pos, &edit->key, sizeof pos);
    return pos;
}

static Status find(const PendingCommits *pending, const Edit *edit, Bytes *value)
{
    for (const PendingCommits *round = pending; round; round = round->earlier) {
        const int number = pos_map_find(&round->receipt_keys, as_position(edit));
        if (number < 0) continue;
        *value = (Bytes){round->writes.entries.data + round->receipts[number].offset, round->receipts[number].size};
        return STATUS_OK;
    }
    const Key key = key_for(pending, edit);
    return txn_get(pending->view.txn, TABLE_RECEIPTS, &key, value);
}

static void put_remarks(Buffer *value, const Receipt *receipt)
{
    buffer_put_varint(value, receipt->notes.size);
    buffer_put(value, receipt->notes.data, receipt->notes.size);
    buffer_put_varint(value, receipt->outcome.data.changed);
    buffer_put_u8(value, receipt->has_target);
    if (receipt->has_target) buffer_put(value, &receipt->target, sizeof receipt->target);
    if (!receipt->is_merge) return;
    buffer_put_varint(value, (uint64_t)receipt->conflicts);
    buffer_put(value, receipt->conflicting.data, receipt->conflicting.size);
}

static void read_remarks(Reader *reader, Receipt *receipt)
{
    const size_t size = reader_varint(reader);
    const uint8_t *notes = reader_take(reader, size);
    if (notes) buffer_put(&receipt->notes, notes, size);
    if (notes && size && notes[size - 1]) reader->failed = true;
    receipt->outcome.data.changed = reader_varint(reader);
    receipt->has_target = reader_varint(reader);
    if (receipt->has_target) reader_copy(reader, &receipt->target, sizeof receipt->target);
    receipt->is_merge = reader_left(reader) > 0;
    if (!receipt->is_merge) return;
    receipt->conflicts = (int64_t)reader_varint(reader);
    buffer_put(&receipt->conflicting, reader_rest(reader).data, reader_left(reader));
}

Status stored_receipts_recall(const PendingCommits *pending, const Edit *edit, Receipt *receipt)
{
    Bytes value;
    TRY(find(pending, edit, &value));
    if (!value.data) return STATUS_OK;

    Reader reader = reader_over(value);
    reader_varint(&reader);
    if (reader_u64(&reader) != edit->fingerprint)
        return FAIL(STATUS_IDEMPOTENCY_CONFLICT,
                    "this idempotency key was already used for a different request; use a new key for each edit");
    receipt->revision = (int64_t)reader_varint(&reader);
    receipt->skipped = reader_signed(&reader);
    receipt->added_block_count = (uint32_t)reader_varint(&reader);
    if (receipt->added_block_count) receipt->first_added_block = (uint32_t)reader_varint(&reader);
    receipt->outcome = outcome_decode_blocks(&reader);
    if (reader_left(&reader)) read_remarks(&reader, receipt);
    receipt->replayed = true;
    return reader.failed ? FAIL(STATUS_DAMAGED, "the stored answer to this idempotency key is malformed") : STATUS_OK;
}

void stored_receipts_record(PendingCommits *pending, const Edit *edit, const Receipt *receipt)
{
    Buffer value = {0};
    buffer_put_varint(&value, (uint64_t)clock_now_ms() / MINUTE_MS);
    buffer_put_u64(&value, edit->fingerprint);
    buffer_put_varint(&value, (uint64_t)receipt->revision);
    buffer_put_signed(&value, receipt->skipped);
    buffer_put_varint(&value, receipt->added_block_count);
    if (receipt->added_block_count) buffer_put_varint(&value, receipt->first_added_block);
    outcome_encode_blocks(&receipt->outcome, &value);
    if (receipt->notes.size || receipt->outcome.data.changed || receipt->has_target || receipt->is_merge)
        put_remarks(&value, receipt);

    const Key key = key_for(pending, edit);
    writes_put(&pending->writes, TABLE_RECEIPTS, &key, buffer_bytes(&value));
    uint32_t count = pos_map_add(&pending->receipt_keys, as_position(edit));
    *ARRAY_PUSH(pending->receipts, count) = (StagedReceipt){pending->writes.entries.size - value.size, value.size};
    buffer_free(&value);
}

bool stored_receipts_expired(Bytes value, int64_t now_ms)
{
    Reader reader = reader_over(value);
    return reader_varint(&reader) + LIFETIME_MINUTES < (uint64_t)now_ms / MINUTE_MS;
}
