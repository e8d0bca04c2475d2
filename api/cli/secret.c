#include "api/cli/secret.h"

#include "api/access/token.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { SECRET_BYTES_MAX = 4096 };

static Status keep(const char *source, const char *text, char **secret)
{
    if (strlen(text) < SECRET_BYTES_MIN)
        return FAIL(STATUS_INVALID,
                    "the secret in %s has %zu bytes, and needs at least %d; `openssl rand -hex 32` makes one", source,
                    strlen(text), SECRET_BYTES_MIN);
    *secret = memory_copy_text(text);
    return STATUS_OK;
}

Status secret_from_variable(const char *variable, char **secret)
{
    const char *text = getenv(variable);
    *secret = NULL;
    return text && *text ? keep(variable, text, secret) : STATUS_OK;
}

static Status read_file(const char *path, char **secret)
{
    char text[SECRET_BYTES_MAX] = "";
    FILE *file = fopen(path, "re");
    *secret = NULL;
    if (!file) return FAIL(STATUS_INVALID, "cannot read the secret in %s: %s", path, strerror(errno));
    if (!fgets(text, sizeof text, file)) text[0] = '\0';
    fclose(file);
    text[strcspn(text, "\r\n")] = '\0';
    return keep(path, text, secret);
}

Status secret_given(const Arguments *arguments, char **secret)
{
    const char *path = flag_text(arguments, "--secret-file");
    return path ? read_file(path, secret) : secret_from_variable("VOXELD_SECRET", secret);
}

static Status create_file(const char *path)
{
    uint64_t noise[4];
    char draft[PATH_MAX + 8];
    entropy_fill(noise, sizeof noise);
    snprintf(draft, sizeof draft, "%s.new", path);
    const int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool written = file >= 0;
    for (size_t i = 0; i < COUNT_OF(noise); i++)
        written = written && dprintf(file, "%016llx", (unsigned long long)noise[i]) > 0;
    written = written && dprintf(file, "\n") > 0 && fsync(file) == 0 && rename(draft, path) == 0;
    Status status =
        written ? STATUS_OK : FAIL(STATUS_INTERNAL, "cannot write the secret to %s: %s", path, strerror(errno));
    if (file >= 0) close(file);
    return status;
}

Status secret_kept(const char *data_path, bool create, char **secret)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/secret", data_path);
    *secret = NULL;
    if (access(path, F_OK) == 0 || errno != ENOENT) return read_file(path, secret);
    if (!create) return STATUS_OK;
    TRY(create_file(path));
    return read_file(path, secret);
}
