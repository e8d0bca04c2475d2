#include "api/command/output.h"

#include "api/command/interrupt.h"
#include "service/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static Status cannot_write(const Output *output)
{
    return FAIL(STATUS_INTERNAL, "cannot write %s: %s", output->name, strerror(errno));
}

static const char *folder_of(const char *path, char room[PATH_MAX])
{
    text_copy(room, PATH_MAX, path);
    return dirname(room);
}

static mode_t masked(mode_t mode)
{
    const mode_t mask = umask(0);
    umask(mask);
    return mode & ~mask;
}

static Status open_draft(Output *output, const char *path, mode_t mode)
{
    char room[PATH_MAX];
    /* Through a symbolic link, it is the target that is replaced. */
    if (!realpath(path, output->path)) text_copy(output->path, sizeof output->path, path);
    snprintf(output->draft_path, sizeof output->draft_path, "%s/.voxeld-XXXXXX", folder_of(output->path, room));
    output->descriptor = mkostemp(output->draft_path, O_CLOEXEC);
    if (output->descriptor < 0) return cannot_write(output);
    /* Some file systems have no modes. */
    (void)fchmod(output->descriptor, mode);
    return STATUS_OK;
}

Status output_open(const char *path, mode_t mode, Output *output)
{
    if (strcmp(path, "-") == 0) {
        *output = (Output){.name = "standard output", .descriptor = STDOUT_FILENO};
        return isatty(STDOUT_FILENO)
                   ? FAIL(STATUS_INVALID, "standard output is a terminal; redirect it, or name a file")
                   : STATUS_OK;
    }
    *output = (Output){.name = path};
    struct stat existing;
    if (stat(path, &existing) != 0)
        return errno == ENOENT && *path ? open_draft(output, path, masked(mode)) : cannot_write(output);
    if (S_ISREG(existing.st_mode))
        return access(path, W_OK) == 0 ? open_draft(output, path, existing.st_mode & 0777) : cannot_write(output);
    output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    return output->descriptor < 0 ? cannot_write(output) : STATUS_OK;
}

Status output_write(Output *output, Bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        if (interrupt_count()) return FAIL(STATUS_INTERNAL, "interrupted");
        const ssize_t written = write(output->descriptor, bytes.data + done, bytes.size - done);
        if (written < 0) return cannot_write(output);
        done += (size_t)written;
    }
    output->size += bytes.size;
    return STATUS_OK;
}

/* Pipes and devices have nothing to flush, and say so. */
static bool flush(int descriptor)
{
    return fsync(descriptor) == 0 || errno == EINVAL || errno == EROFS;
}

static Status put_in_place(const Output *output)
{
    char room[PATH_MAX];
    if (rename(output->draft_path, output->path) != 0) return cannot_write(output);
    /* A folder that may be written but not read cannot be flushed. */
    const int folder = open(folder_of(output->path, room), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return STATUS_OK;
    const Status status = flush(folder) ? STATUS_OK : cannot_write(output);
    close(folder);
    return status;
}

Status output_close(Output *output, Status status)
{
    if (status == STATUS_OK && !flush(output->descriptor)) status = cannot_write(output);
    if (output->descriptor != STDOUT_FILENO && close(output->descriptor) != 0 && status == STATUS_OK)
        status = cannot_write(output);
    if (!*output->draft_path) return status;
    if (status == STATUS_OK) status = put_in_place(output);
    if (status != STATUS_OK) unlink(output->draft_path);
    return status;
}
