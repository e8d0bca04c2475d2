#include "api/saves/region_file.h"

#include "service/base/memory.h"

Status region_file_open(const Archive *archive, const char *path, RegionFile *region)
{
    *region = (RegionFile){.archive = archive, .path = memory_copy_text(path)};
    TRY(archive_file_open(archive, path, &region->file));
    if (region->file.size == 0) return STATUS_OK;
    const Status status = archive_file_read(&region->file, 0, sizeof region->table, region->table);
    if (status != STATUS_OK) memset(region->table, 0, sizeof region->table);
    return status;
}

void region_file_close(RegionFile *region)
{
    archive_file_close(&region->file);
    free(region->path);
    region->path = NULL;
}

static Status read_outside(const RegionFile *region, ColumnPos pos, Buffer *packed)
{
    const char *slash = strrchr(region->path, '/');
    Buffer path = {0};
    buffer_printf(&path, "%.*sc.%d.%d.mcc%c", slash ? (int)(slash + 1 - region->path) : 0, region->path, pos.x, pos.z,
                  0);
    const Status status = archive_read(region->archive, (const char *)path.data, COLUMN_BYTES_MAX, packed);
    buffer_free(&path);
    if (status == STATUS_OK) return STATUS_OK;
    return FAIL(STATUS_INVALID, "it is kept in c.%d.%d.mcc, which cannot be read: %s", pos.x, pos.z, status_detail());
}

Status region_file_read(const RegionFile *region, ColumnPos pos, Record *record)
{
    const uint64_t offset = region_record_offset(region->table, pos);
    if (offset == 0) return STATUS_NOT_FOUND;
    uint8_t bytes[RECORD_HEAD_BYTES];
    RecordHead head;
    TRY(archive_file_read(&region->file, offset, sizeof bytes, bytes));
    TRY(region_record_head(bytes, &head));
    record->compression = head.compression;
    if (head.is_outside) return read_outside(region, pos, &record->packed);
    record->packed.size = 0;
    TRY(archive_file_read(&region->file, offset + sizeof bytes, head.size, buffer_reserve(&record->packed, head.size)));
    record->packed.size = head.size;
    return STATUS_OK;
}
