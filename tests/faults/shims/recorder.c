/* Preloaded, it appends to the file $RECORDING each change that a process makes to files, and what it sends to sockets.
 * An event is a line of words, the first of which counts the bytes that follow the line. support/disk.mjs reads them.
 *
 * A change is recorded once it is made, and a reply before it is sent. Changes are made one at a time, and replies do
 * not wait for them, so one that leaves too early is recorded too early. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* A sync takes time even on a disk in memory, so that a reply has the chance to overtake it. */
enum { SYNC_US = 500 };

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static int recording;

__attribute__((constructor)) static void begin(void)
{
    recording = (int)syscall(SYS_openat, AT_FDCWD, getenv("RECORDING"), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (recording < 0) abort();
}

__attribute__((format(printf, 3, 4))) static void record(const struct iovec *parts, int count, const char *format, ...)
{
    char line[3 * NAME_MAX];
    struct iovec all[IOV_MAX + 1];
    size_t size = 0;
    for (int i = 0; i < count; i++) size += (all[i + 1] = parts[i]).iov_len;
    va_list words;
    va_start(words, format);
    int length = sprintf(line, "%zu ", size);
    length += vsprintf(line + length, format, words);
    va_end(words);
    line[length++] = '\n';
    all[0] = (struct iovec){line, (size_t)length};
    if (syscall(SYS_writev, recording, all, count + 1) != (long)size + length) abort();
}

static struct stat about(int folder, const char *path)
{
    struct stat found = {0};
    fstatat(folder, path, &found, AT_EMPTY_PATH);
    return found;
}

typedef struct {
    char text[NAME_MAX + 32];
} Entry;

/* The inode of a path's folder, and its name there. */
static Entry entry_of(int folder, const char *path)
{
    char above[PATH_MAX], name[PATH_MAX];
    Entry entry;
    snprintf(above, sizeof above, "%s", path);
    snprintf(name, sizeof name, "%s", path);
    snprintf(entry.text, sizeof entry.text, "%lu %s", about(folder, dirname(above)).st_ino, basename(name));
    return entry;
}

/* Makes a system call, and if it succeeds, records the event that the other arguments print. */
#define CHANGE(call, ...)                              \
    __extension__({                                    \
        pthread_mutex_lock(&turn);                     \
        const int result = (int)(call);                \
        if (result >= 0) record(NULL, 0, __VA_ARGS__); \
        pthread_mutex_unlock(&turn);                   \
        result;                                        \
    })

/* `offset` is -1 for the descriptor's own. */
static ssize_t write_parts(int file, const struct iovec *parts, int count, off_t offset)
{
    const struct stat target = about(file, "");
    if (S_ISSOCK(target.st_mode)) record(parts, count, "send");
    if (!S_ISREG(target.st_mode)) return syscall(SYS_writev, file, parts, count);
    pthread_mutex_lock(&turn);
    const off_t start = offset < 0 ? lseek(file, 0, SEEK_CUR) : offset;
    const ssize_t written = pwritev2(file, parts, count, offset, 0);
    if (written > 0) record(parts, count, "write %lu %ld", target.st_ino, start);
    /* LMDB writes its meta page through such a descriptor. That makes only this write durable. */
    if (written > 0 && fcntl(file, F_GETFL) & O_DSYNC) {
        usleep(SYNC_US);
        record(NULL, 0, "sync-last-write %lu", target.st_ino);
    }
    pthread_mutex_unlock(&turn);
    return written;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ssize_t write(int file, const void *bytes, size_t size)
{
    return write_parts(file, &(struct iovec){(void *)bytes, size}, 1, -1);
}

ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset)
{
    return write_parts(file, &(struct iovec){(void *)bytes, size}, 1, offset);
}

ssize_t writev(int file, const struct iovec *parts, int count)
{
    return write_parts(file, parts, count, -1);
}

ssize_t sendmsg(int socket, const struct msghdr *message, int flags)
{
    record(message->msg_iov, (int)message->msg_iovlen, "send");
    return syscall(SYS_sendmsg, socket, message, flags);
}

ssize_t send(int socket, const void *bytes, size_t size, int flags)
{
    return sendmsg(socket, &(struct msghdr){.msg_iov = &(struct iovec){(void *)bytes, size}, .msg_iovlen = 1}, flags);
}

int fsync(int file)
{
    const struct stat target = about(file, "");
    return CHANGE(usleep(SYNC_US), "%s %lu", S_ISDIR(target.st_mode) ? "sync-folder" : "sync-file", target.st_ino);
}

int fdatasync(int file)
{
    return fsync(file);
}

int ftruncate(int file, off_t size)
{
    return CHANGE(syscall(SYS_ftruncate, file, size), "resize %lu %ld", about(file, "").st_ino, size);
}

int posix_fallocate(int file, off_t offset, off_t size)
{
    return offset + size <= about(file, "").st_size || ftruncate(file, offset + size) == 0 ? 0 : errno;
}

static int open_in(int folder, const char *path, int flags, va_list rest)
{
    const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    if (!(flags & O_CREAT) || about(folder, path).st_ino) return (int)syscall(SYS_openat, folder, path, flags, mode);
    return CHANGE(syscall(SYS_openat, folder, path, flags, mode), "create %s %lu", entry_of(folder, path).text,
                  about(result, "").st_ino);
}

int openat(int folder, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const int file = open_in(folder, path, flags, rest);
    va_end(rest);
    return file;
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const int file = open_in(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return file;
}

int mkostemp(char *path, int flags)
{
    return CHANGE(mkostemps(path, 0, flags), "create %s %lu", entry_of(AT_FDCWD, path).text, about(result, "").st_ino);
}

int mkdir(const char *path, mode_t mode)
{
    return CHANGE(mkdirat(AT_FDCWD, path, mode), "mkdir %s %lu", entry_of(AT_FDCWD, path).text,
                  about(AT_FDCWD, path).st_ino);
}

int renameat(int from_folder, const char *from, int folder, const char *path)
{
    return CHANGE(renameat2(from_folder, from, folder, path, 0), "rename %s %lu %s", entry_of(folder, path).text,
                  about(folder, path).st_ino, entry_of(from_folder, from).text);
}

int rename(const char *from, const char *path)
{
    return renameat(AT_FDCWD, from, AT_FDCWD, path);
}

int linkat(int from_folder, const char *from, int folder, const char *path, int flags)
{
    return CHANGE(syscall(SYS_linkat, from_folder, from, folder, path, flags), "link %s %lu",
                  entry_of(folder, path).text, about(folder, path).st_ino);
}

int unlinkat(int folder, const char *path, int flags)
{
    return CHANGE(syscall(SYS_unlinkat, folder, path, flags), "unlink %s", entry_of(folder, path).text);
}

int unlink(const char *path)
{
    return unlinkat(AT_FDCWD, path, 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
