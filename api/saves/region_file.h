/* region_file.h: the records of one region in an archive. Threads: as the archive. */
#pragma once

#include "api/saves/archive.h"
#include "service/voxel/formats/anvil/region.h"

typedef struct {
    const Archive *archive;
    char *path;
    ArchiveFile file;
    uint8_t table[REGION_TABLE_BYTES];
} RegionFile;

/* One column as it is stored. Its owner frees `packed`. */
typedef struct {
    unsigned compression;
    Buffer packed;
} Record;

/* A file of 0 bytes has no columns, and nor has one that fails to open. Call region_file_close() in any case. */
Status region_file_open(const Archive *archive, const char *path, RegionFile *region);
void region_file_close(RegionFile *region);
/* STATUS_NOT_FOUND if it has no column there. */
Status region_file_read(const RegionFile *region, ColumnPos pos, Record *record);
