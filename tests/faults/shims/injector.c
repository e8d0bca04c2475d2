/* Preloaded, it makes faults as the entries of the folder $FAULTS say, so that a test can switch them at any time:
 *   meta   the next write of the meta page of worlds.mdb fails with EIO, and the entry is removed
 *   write  each other write to worlds.mdb fails with EIO
 *   sync   each sync of it does
 *   clock  a symbolic link, to the number of seconds that the time of day is ahead */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static int faults;

__attribute__((constructor)) static void begin(void)
{
    const char *path = getenv("FAULTS");
    if (!path || (faults = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0) abort();
}

static bool is_worlds_file(int file)
{
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && strcmp(basename(path), "worlds.mdb") == 0;
}

/* LMDB writes its meta pages, and nothing else, through a descriptor with O_DSYNC. */
static bool fails(int file, const char *fault)
{
    if (!is_worlds_file(file)) return false;
    const bool is_due =
        fcntl(file, F_GETFL) & O_DSYNC ? unlinkat(faults, "meta", 0) == 0 : faccessat(faults, fault, F_OK, 0) == 0;
    errno = EIO;
    return is_due;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset)
{
    return fails(file, "write") ? -1 : syscall(SYS_pwrite64, file, bytes, size, offset);
}

ssize_t writev(int file, const struct iovec *parts, int count)
{
    return fails(file, "write") ? -1 : syscall(SYS_writev, file, parts, count);
}

int fdatasync(int file)
{
    return fails(file, "sync") ? -1 : (int)syscall(SYS_fdatasync, file);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    char seconds[32] = "";
    const int error = errno, result = (int)syscall(SYS_clock_gettime, clock, now);
    if (result != 0) return result;
    if (clock == CLOCK_REALTIME && readlinkat(faults, "clock", seconds, sizeof seconds - 1) > 0)
        now->tv_sec += strtol(seconds, NULL, 10);
    errno = error;
    return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
