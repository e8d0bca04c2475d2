#include "storage/directory.h"

#include "service/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define RESERVE_FILE "reserve"

enum { NAME_BYTES_MAX = 64 };

struct Directory {
    char *path;
    int descriptor; /* holds the lock, which the kernel drops when the process ends */
    bool has_reserve;
};

/* A new folder's name must be as durable as the commits that will lie in it. */
static void make_durably(const char *path, mode_t mode)
{
    if (mkdir(path, mode) != 0) return;
    char above[PATH_BYTES_MAX];
    snprintf(above, sizeof above, "%s/..", path);
    const int parent = open(above, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0 || fsync(parent) != 0) sync();
    if (parent >= 0) close(parent);
}

static void make_with_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        make_durably(path, 0777);
        *slash = '/';
    }
    make_durably(path, 0700);
}

static Status lock(Directory *directory, bool create)
{
    if (!directory->path[0] || strlen(directory->path) > PATH_BYTES_MAX - NAME_BYTES_MAX * 2)
        return FAIL(STATUS_INVALID, "the data directory's path is empty or too long");
    if (create) make_with_parents(directory->path);
    int made_error = errno;
    directory->descriptor = open(directory->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory->descriptor < 0)
        return FAIL(STATUS_INVALID, "cannot open the data directory %s: %s", directory->path,
                    strerror(create && errno == ENOENT ? made_error : errno));
    if (flock(directory->descriptor, LOCK_EX | LOCK_NB) == 0) return STATUS_OK;
    if (errno != EWOULDBLOCK) return FAIL(STATUS_INTERNAL, "cannot lock %s: %s", directory->path, strerror(errno));
    return FAIL(
        STATUS_BUSY,
        "the data directory %s is in use by another voxeld; stop that one first, unless you meant another --data",
        directory->path);
}

Status directory_open(const char *path, bool create, Directory **directory)
{
    *directory = memory_alloc(sizeof **directory);
    **directory = (Directory){memory_copy_text(path), -1, false};
    Status status = lock(*directory, create);
    if (status != STATUS_OK) {
        directory_close(*directory);
        *directory = NULL;
    }
    return status;
}

void directory_close(Directory *directory)
{
    if (!directory) return;
    if (directory->descriptor >= 0) close(directory->descriptor);
    free(directory->path);
    free(directory);
}

Status directory_failure(const char *action)
{
    return FAIL(errno == ENOSPC || errno == EDQUOT ? STATUS_DISK_FULL : STATUS_INTERNAL, "cannot %s: %s", action,
                strerror(errno));
}

Path directory_path(const Directory *directory, const char *name)
{
    Path path;
    snprintf(path.text, sizeof path.text, "%s/%s", directory->path, name);
    return path;
}

bool directory_has(const Directory *directory, const char *name)
{
    return faccessat(directory->descriptor, name, F_OK, 0) == 0;
}

uint64_t directory_file_bytes(const Directory *directory, const char *name)
{
    struct stat file;
    return fstatat(directory->descriptor, name, &file, 0) == 0 ? (uint64_t)file.st_size : 0;
}

static void remove_lock_file(const Directory *directory, const char *name)
{
    char lock_name[NAME_BYTES_MAX * 2];
    snprintf(lock_name, sizeof lock_name, "%s-lock", name);
    unlinkat(directory->descriptor, lock_name, 0);
}

void directory_remove(const Directory *directory, const char *name)
{
    unlinkat(directory->descriptor, name, 0);
    remove_lock_file(directory, name);
}

Status directory_replace(const Directory *directory, const char *from, const char *to)
{
    remove_lock_file(directory, from);
    if (renameat(directory->descriptor, from, directory->descriptor, to) == 0 && fsync(directory->descriptor) == 0)
        return STATUS_OK;
    return FAIL(STATUS_INTERNAL, "cannot put %s/%s in place: %s", directory->path, to, strerror(errno));
}

Status directory_link(const Directory *directory, const char *from, const char *to)
{
    directory_remove(directory, to);
    if (linkat(directory->descriptor, from, directory->descriptor, to, 0) == 0 && fsync(directory->descriptor) == 0)
        return STATUS_OK;
    return FAIL(STATUS_INTERNAL, "cannot keep %s/%s as %s: %s", directory->path, from, to, strerror(errno));
}

uint64_t directory_free_bytes(const Directory *directory)
{
    struct statvfs disk;
    return fstatvfs(directory->descriptor, &disk) == 0 ? (uint64_t)disk.f_bavail * disk.f_frsize : 0;
}

Status directory_open_store(const Directory *directory, const char *name, StoreOptions options, Store **store)
{
    if (!directory_has(directory, name)) {
        const char *draft_name = "new.mdb";
        directory_remove(directory, draft_name);
        const Path draft = directory_path(directory, draft_name);
        TRY(store_open(&(StoreOptions){draft.text, true, .map_bytes = options.map_bytes}, store));
        store_close(*store);
        *store = NULL;
        TRY(directory_replace(directory, draft_name, name));
    }
    const Path path = directory_path(directory, name);
    options.path = path.text;
    return store_open(&options, store);
}

Status directory_sync_file(const Directory *directory, const char *name)
{
    const int file = openat(directory->descriptor, name, O_RDONLY | O_CLOEXEC);
    const Status status = file >= 0 && fsync(file) == 0 ? STATUS_OK : directory_failure("write to the data directory");
    if (file >= 0) close(file);
    return status;
}

Status directory_walk_file(const Directory *directory, const char *name, PageWalk *walk)
{
    const int file = openat(directory->descriptor, name, O_RDONLY | O_CLOEXEC);
    if (file < 0) return FAIL(STATUS_NOT_FOUND, "cannot open %s/%s: %s", directory->path, name, strerror(errno));
    const Status status = pages_walk(file, walk);
    close(file);
    return status;
}

bool directory_keep_reserve(Directory *directory)
{
    if (directory->has_reserve) return true;
    int descriptor = openat(directory->descriptor, RESERVE_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0) return false;
    directory->has_reserve = posix_fallocate(descriptor, 0, RESERVE_BYTES) == 0;
    close(descriptor);
    if (!directory->has_reserve) unlinkat(directory->descriptor, RESERVE_FILE, 0);
    return directory->has_reserve;
}

bool directory_spend_reserve(Directory *directory)
{
    directory->has_reserve = false;
    return unlinkat(directory->descriptor, RESERVE_FILE, 0) == 0;
}
