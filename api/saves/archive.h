/* archive.h: the files in a folder or in a zip. Paths within it have slashes, and none at the start.
 * Threads: one at a time for each Archive and its files; each thread opens its own. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"

typedef struct {
    const char *path; /* borrowed */
    struct zip *zip;  /* NULL for a folder */
} Archive;

/* A folder's file is read where it lies. A zip's is unpacked whole, as it cannot be read from the middle. */
typedef struct {
    int descriptor; /* -1 in a zip */
    Buffer contents;
    uint64_t size;
} ArchiveFile;

typedef void ArchiveVisitor(void *context, const char *path, uint64_t size);

/* archive_close() is safe after a failure. */
Status archive_open(const char *path, bool is_zip, Archive *archive);
void archive_close(Archive *archive);
/* Tells of each file that lies at most a few folders deep. */
Status archive_list(const Archive *archive, ArchiveVisitor *visit, void *context);

/* STATUS_NOT_FOUND if there is none. Call archive_file_close() after a success. */
Status archive_file_open(const Archive *archive, const char *path, ArchiveFile *file);
/* Fails unless the file has all `size` bytes. */
Status archive_file_read(const ArchiveFile *file, uint64_t offset, size_t size, uint8_t *bytes);
void archive_file_close(ArchiveFile *file);
/* Puts a whole file in the place of what `contents` held. */
Status archive_read(const Archive *archive, const char *path, size_t bytes_max, Buffer *contents);
