#include "service/database/journal_entry.h"

#include "service/base/hash.h"

void journal_entry_encode(uint64_t previous_hash, const WorldInfo *world, WorldEvent event, Bytes writes, Buffer *bytes)
{
    buffer_put_u8(bytes, (uint8_t)writes_format(writes));
    buffer_put_u64(bytes, previous_hash);
    buffer_put_u8(bytes, (uint8_t)event);
    buffer_put_string(bytes, world ? world->id : NULL);
    buffer_put_string(bytes, world ? world->name : NULL);
    buffer_put(bytes, writes.data, writes.size);
}

Status journal_entry_parse(Bytes bytes, JournalEntry *entry)
{
    Reader reader = reader_over(bytes);
    const unsigned format = reader_u8(&reader);
    if (format > FORMAT_NEWEST)
        return FAIL(STATUS_INVALID,
                    "the primary writes format %u, which is newer than this voxeld's %d; upgrade voxeld", format,
                    FORMAT_NEWEST);
    entry->previous_hash = reader_u64(&reader);
    entry->event = (WorldEvent)reader_u8(&reader);
    reader_string_into(&reader, entry->world_id, sizeof entry->world_id);
    reader_string_into(&reader, entry->world_name, sizeof entry->world_name);
    entry->writes = reader_rest(&reader);
    for (Write write; writes_next(&reader, &write);) continue;
    if (!reader.failed && entry->event < WORLD_EVENT_COUNT) return STATUS_OK;
    return FAIL(STATUS_DAMAGED, "an entry of the journal is malformed");
}

JournalPosition journal_entry_position(int64_t sequence, Bytes bytes)
{
    return (JournalPosition){sequence, hash_bytes(bytes.data, bytes.size, (uint64_t)sequence)};
}
