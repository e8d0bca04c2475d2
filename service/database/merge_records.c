#include "service/database/merge_records.h"

#include "service/base/hash.h"
#include "service/base/memory.h"
#include "service/database/fields.h"

enum { ROW_MERGE, ROW_PIN };

void merge_records_put(Writes *writes, const MergeRecord *record)
{
    Buffer box = {0};
    for (int axis = 0; axis < 3; axis++) {
        buffer_put_signed(&box, record->box.min.axis[axis]);
        buffer_put_signed(&box, record->box.max.axis[axis]);
    }
    /* Merges that change nothing make no revision, so the box tells them apart. */
    const Key merge = KEY(record->world_key, ROW_MERGE, record->source_key, record->revision, record->source_revision,
                          (int64_t)(hash_bytes(box.data, box.size, 0) >> 1)),
              pin = KEY(record->source_key, ROW_PIN, record->source_revision, record->world_key);
    writes_put(writes, TABLE_MERGES, &merge, buffer_bytes(&box));
    writes_put(writes, TABLE_MERGES, &pin, (Bytes){0});
    buffer_free(&box);
}

static Status read_record(const Cursor *cursor, MergeRecord *record)
{
    Bytes value;
    TRY(cursor_value(cursor, &value));
    Reader key = cursor_key_rest(cursor), box = reader_over(value);
    record->revision = key_read(&key);
    record->source_revision = key_read(&key);
    for (int axis = 0; axis < 3; axis++) {
        record->box.min.axis[axis] = reader_signed(&box);
        record->box.max.axis[axis] = reader_signed(&box);
    }
    return finished(&box, "a merge");
}

Status merge_records_list(Txn *txn, int64_t world_key, int64_t revision, int64_t source_key, MergeRecord **records,
                          size_t *count)
{
    const Key prefix = KEY(world_key, ROW_MERGE, source_key);
    Cursor cursor = cursor_open(txn, TABLE_MERGES, &prefix);
    Status status = STATUS_OK;
    for (bool more = cursor_first(&cursor); more && status == STATUS_OK && cursor_key_part(&cursor) <= revision;
         more = cursor_next(&cursor)) {
        MergeRecord *record = ARRAY_PUSH(*records, *count);
        *record = (MergeRecord){.world_key = world_key, .source_key = source_key};
        status = read_record(&cursor, record);
    }
    return cursor_close(&cursor, status);
}

Status merge_records_list_pins(Txn *txn, int64_t world_key, int64_t **revisions, size_t *count)
{
    const Key prefix = KEY(world_key, ROW_PIN);
    Cursor cursor = cursor_open(txn, TABLE_MERGES, &prefix);
    Status status = STATUS_OK;
    for (bool more = cursor_first(&cursor); more && status == STATUS_OK; more = cursor_next(&cursor)) {
        Reader rest = cursor_key_rest(&cursor);
        const int64_t revision = key_read(&rest);
        const int64_t target_key = key_read(&rest);
        const Key target = KEY(target_key);
        Bytes world = {0};
        status = txn_get(txn, TABLE_WORLDS, &target, &world);
        if (world.data) *ARRAY_PUSH(*revisions, *count) = revision;
    }
    return cursor_close(&cursor, status);
}
