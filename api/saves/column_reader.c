#include "api/saves/column_reader.h"

#include "api/saves/region_file.h"
#include "service/base/hash.h"
#include "service/base/memory.h"

/* A quarter of a region borders on three other regions, and has its entities in a fifth. */
enum { OPEN_MAX = 5 };

typedef struct {
    ColumnPos pos;
    bool of_entities;
    uint64_t used_at; /* 0 if the slot is free */
    Failure opening;
    RegionFile file;
} OpenRegion;

struct ColumnReader {
    const Save *save;
    Archive archive;
    OpenRegion regions[OPEN_MAX];
    uint64_t uses;
    Record record;
    Unpacker unpacker;
};

Status column_reader_open(const Save *save, ColumnReader **reader)
{
    Archive archive;
    TRY(archive_open(save->archive_path, save->is_zip, &archive));
    *reader = memory_zeroed(1, sizeof **reader);
    (*reader)->save = save;
    (*reader)->archive = archive;
    return STATUS_OK;
}

void column_reader_close(ColumnReader *reader)
{
    for (int i = 0; i < OPEN_MAX; i++)
        if (reader->regions[i].used_at) region_file_close(&reader->regions[i].file);
    archive_close(&reader->archive);
    buffer_free(&reader->record.packed);
    unpacker_free(&reader->unpacker);
    free(reader);
}

static void open_region(ColumnReader *reader, ColumnPos pos, bool of_entities, OpenRegion *slot)
{
    if (slot->used_at) region_file_close(&slot->file);
    *slot = (OpenRegion){.pos = pos, .of_entities = of_entities, .file.file.descriptor = -1};
    Buffer path = {0};
    if (save_put_region_path(reader->save, pos, of_entities, &path))
        failure_capture(&slot->opening, region_file_open(&reader->archive, (const char *)path.data, &slot->file));
    buffer_free(&path);
}

static const OpenRegion *find_region(ColumnReader *reader, ColumnPos pos, bool of_entities)
{
    OpenRegion *found = NULL, *oldest = reader->regions;
    for (OpenRegion *slot = reader->regions; slot < reader->regions + OPEN_MAX; slot++) {
        if (slot->used_at && slot->pos.x == pos.x && slot->pos.z == pos.z && slot->of_entities == of_entities)
            found = slot;
        if (slot->used_at < oldest->used_at) oldest = slot;
    }
    if (!found) open_region(reader, pos, of_entities, found = oldest);
    found->used_at = ++reader->uses;
    return found;
}

Status column_reader_check(ColumnReader *reader, ColumnPos region)
{
    return failure_raise(&find_region(reader, region, false)->opening);
}

static Status read_record(ColumnReader *reader, ColumnPos pos, bool of_entities)
{
    const OpenRegion *region = find_region(reader, (ColumnPos){pos.x >> 5, pos.z >> 5}, of_entities);
    return region_file_read(&region->file, pos, &reader->record);
}

Status column_reader_read(ColumnReader *reader, ColumnPos pos, bool of_entities, Buffer *nbt)
{
    TRY(read_record(reader, pos, of_entities));
    const Record *record = &reader->record;
    return unpacker_run(&reader->unpacker, record->compression, buffer_bytes(&record->packed), COLUMN_BYTES_MAX, nbt);
}

bool column_reader_hash(ColumnReader *reader, ColumnPos pos, uint64_t *hash)
{
    const Status status = read_record(reader, pos, false);
    if (status == STATUS_NOT_FOUND) return false;
    const Record *record = &reader->record;
    const int64_t facts[] = {pos.x, pos.z, status == STATUS_OK ? (int64_t)record->compression : -1};
    *hash = hash_bytes(facts, sizeof facts, *hash);
    if (status == STATUS_OK) *hash = hash_bytes(record->packed.data, record->packed.size, *hash);
    return true;
}
