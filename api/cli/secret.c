#include "api/cli/secret.h"

#include "api/access/token.h"
#include "service/runtime/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define BLANKS " \t\r\n"

enum { SECRET_BYTES_MAX = 4095 };

/* They are not taken off, as tokens have been signed with the key as it is. */
static void warn_of_unseen_bytes(const char *source, const char *text)
{
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        log_message(LOG_WARNING, "the secret in %s begins with a byte-order mark, which is part of the key", source);
    if (strchr(BLANKS, text[0]) || strchr(BLANKS, text[strlen(text) - 1]))
        log_message(LOG_WARNING, "the secret in %s begins or ends with white space, which is part of the key", source);
}

static Status keep(const char *source, const char *text, char **secret)
{
    if (strlen(text) < SECRET_BYTES_MIN)
        return FAIL(STATUS_INVALID,
                    "the secret in %s has %zu bytes, and needs at least %d; `openssl rand -hex 32` makes one", source,
                    strlen(text), SECRET_BYTES_MIN);
    warn_of_unseen_bytes(source, text);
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
    char text[2 * SECRET_BYTES_MAX] = "";
    FILE *file = fopen(path, "re");
    const size_t size = file ? fread(text, 1, sizeof text - 1, file) : 0;
    const Status status = file && !ferror(file)
                              ? STATUS_OK
                              : FAIL(STATUS_INVALID, "cannot read the secret in %s: %s", path, strerror(errno));
    if (file) fclose(file);
    *secret = NULL;
    TRY(status);

    const size_t line = strcspn(text, "\r\n"), length = LESSER(line, (size_t)SECRET_BYTES_MAX);
    if (length + strspn(text + length, BLANKS) < size)
        log_message(LOG_WARNING, "only the first %zu bytes of %s are the key; %s is ignored", length, path,
                    length < line  ? "the rest of that long line"
                    : text[length] ? "what follows its first line"
                                   : "what follows a zero byte");
    text[length] = '\0';
    return keep(path, text, secret);
}

Status secret_given(const Arguments *arguments, char **secret)
{
    const char *path = flag_text(arguments, "--secret-file");
    return path ? read_file(path, secret) : secret_from_variable("VOXELD_SECRET", secret);
}

static bool sync_folder(const char *path)
{
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool synced = folder >= 0 && fsync(folder) == 0;
    if (folder >= 0) close(folder);
    return synced;
}

/* Tokens are signed with it at once, so its name must survive a power cut too. */
static Status create_file(const char *folder, const char *path)
{
    uint64_t noise[4];
    char draft[PATH_MAX + 8];
    entropy_fill(noise, sizeof noise);
    snprintf(draft, sizeof draft, "%s.new", path);
    const int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool written = file >= 0;
    for (size_t i = 0; i < COUNT_OF(noise); i++)
        written = written && dprintf(file, "%016llx", (unsigned long long)noise[i]) > 0;
    written = written && dprintf(file, "\n") > 0 && fsync(file) == 0 && rename(draft, path) == 0 && sync_folder(folder);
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
    TRY(create_file(data_path, path));
    return read_file(path, secret);
}
