#include "api/saves/archive.h"

#include "service/base/memory.h"
#include "service/values/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

enum { DEPTH_MAX = 8, UNZIP_STEP_BYTES = 1 << 20 };

Status archive_open(const char *path, bool is_zip, Archive *archive)
{
    int code = 0;
    *archive = (Archive){path, is_zip ? zip_open(path, ZIP_RDONLY, &code) : NULL};
    if (!is_zip || archive->zip) return STATUS_OK;
    if (code == ZIP_ER_NOZIP) return FAIL(STATUS_INVALID, "%s is cut off, or is no zip; copy it again", path);
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const Status status = FAIL(STATUS_INVALID, "cannot read %s as a zip: %s", path, zip_error_strerror(&error));
    zip_error_fini(&error);
    return status;
}

void archive_close(Archive *archive)
{
    if (archive->zip) zip_discard(archive->zip);
    archive->zip = NULL;
}

/* A folder that cannot be listed might hold land, so it is an error. */
static Status list_folder(const char *path, ArchiveVisitor *visit, void *context)
{
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!walk) return FAIL(STATUS_INVALID, "cannot read %s: %s", path, strerror(errno));
    Status status = STATUS_OK;
    for (FTSENT *entry; status == STATUS_OK && (entry = fts_read(walk));) {
        const char *inner = entry->fts_path + LESSER(strlen(path), entry->fts_pathlen);
        if (entry->fts_info == FTS_F) visit(context, inner + strspn(inner, "/"), (uint64_t)entry->fts_statp->st_size);
        if (entry->fts_info == FTS_D && (entry->fts_level >= DEPTH_MAX || strcmp(entry->fts_name, "lost+found") == 0))
            fts_set(walk, entry, FTS_SKIP);
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR)
            status = FAIL(STATUS_INVALID, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
    }
    fts_close(walk);
    return status;
}

Status archive_list(const Archive *archive, ArchiveVisitor *visit, void *context)
{
    if (!archive->zip) return list_folder(archive->path, visit, context);
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive->zip, 0); i++) {
        zip_stat_t entry;
        if (zip_stat_index(archive->zip, (zip_uint64_t)i, 0, &entry) != 0)
            return FAIL(STATUS_INVALID, "cannot read %s: %s", archive->path, zip_strerror(archive->zip));
        visit(context, entry.name, entry.size);
    }
    return STATUS_OK;
}

/* The size that the zip claims is not believed. */
static Status unzip(zip_file_t *entry, Buffer *contents)
{
    for (;;) {
        const zip_int64_t count = zip_fread(entry, buffer_reserve(contents, UNZIP_STEP_BYTES), UNZIP_STEP_BYTES);
        if (count < 0) return FAIL(STATUS_INVALID, "it cannot be unzipped: %s", zip_file_strerror(entry));
        if (count == 0) return STATUS_OK;
        contents->size += (size_t)count;
        if (contents->size > LIMIT_FILE_BYTES)
            return FAIL(STATUS_TOO_LARGE, "it unzips past the limit of %d MiB; unzip the save first",
                        LIMIT_FILE_BYTES >> 20);
    }
}

static Status open_in_zip(zip_t *zip, const char *path, ArchiveFile *file)
{
    const zip_int64_t index = zip_name_locate(zip, path, 0);
    if (index < 0) return FAIL(STATUS_NOT_FOUND, "there is no such file");
    zip_file_t *entry = zip_fopen_index(zip, (zip_uint64_t)index, 0);
    if (!entry) return FAIL(STATUS_INVALID, "it cannot be unzipped: %s", zip_strerror(zip));
    const Status status = unzip(entry, &file->contents);
    zip_fclose(entry);
    file->size = file->contents.size;
    return status;
}

static Status open_in_folder(const char *folder, const char *path, ArchiveFile *file)
{
    char whole[PATH_MAX];
    struct stat facts;
    if (snprintf(whole, sizeof whole, "%s/%s", folder, path) >= PATH_MAX)
        return FAIL(STATUS_INVALID, "its path is too long");
    file->descriptor = open(whole, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0 || fstat(file->descriptor, &facts) != 0)
        return FAIL(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_INVALID, "%s", strerror(errno));
    file->size = (uint64_t)facts.st_size;
    return STATUS_OK;
}

Status archive_file_open(const Archive *archive, const char *path, ArchiveFile *file)
{
    *file = (ArchiveFile){.descriptor = -1};
    const Status status =
        archive->zip ? open_in_zip(archive->zip, path, file) : open_in_folder(archive->path, path, file);
    if (status != STATUS_OK) archive_file_close(file);
    return status;
}

Status archive_file_read(const ArchiveFile *file, uint64_t offset, size_t size, uint8_t *bytes)
{
    if (offset + size > file->size) return FAIL(STATUS_INVALID, "the file is cut off");
    if (file->descriptor < 0 && size) memcpy(bytes, file->contents.data + offset, size);
    for (size_t done = 0; file->descriptor >= 0 && done < size;) {
        const ssize_t count = pread(file->descriptor, bytes + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return FAIL(STATUS_INVALID, "%s", count ? strerror(errno) : "the file is cut off");
        done += (size_t)count;
    }
    return STATUS_OK;
}

void archive_file_close(ArchiveFile *file)
{
    if (file->descriptor >= 0) close(file->descriptor);
    buffer_free(&file->contents);
    file->descriptor = -1;
}

Status archive_read(const Archive *archive, const char *path, size_t bytes_max, Buffer *contents)
{
    ArchiveFile file;
    contents->size = 0;
    TRY(archive_file_open(archive, path, &file));
    const Status status = file.size > bytes_max
                              ? FAIL(STATUS_TOO_LARGE, "it is over the limit of %zu MiB", bytes_max >> 20)
                              : archive_file_read(&file, 0, file.size, buffer_reserve(contents, file.size));
    if (status == STATUS_OK) contents->size = file.size;
    archive_file_close(&file);
    return status;
}
