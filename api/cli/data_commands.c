/* The commands that work on a data directory while no daemon has it. */
#include "api/cli/command.h"

#include "service/runtime/log.h"
#include "service/copies/restore.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void report_crash(int number)
{
    static const char words[] =
        "voxeld: the database's own structure is damaged, and reading it failed; nothing was changed\n";
    (void)number;
    _exit(write(STDERR_FILENO, words, sizeof words - 1) < 0 ? 2 : EXIT_FAILURE);
}

/* LMDB follows the pointers in its pages without checking them. */
static void expect_damage(void)
{
    signal(SIGSEGV, report_crash);
    signal(SIGBUS, report_crash);
    signal(SIGABRT, report_crash);
    signal(SIGXFSZ, SIG_IGN);
}

static void print_fault(const char *detail)
{
    log_message(LOG_ERROR, "%s", detail);
}

static void print_counts(const char *verb, const Verification *found)
{
    printf("%s. Worlds: %" PRIu64 ", commits: %" PRIu64 ", edited chunks: %" PRIu64 ", stored values: %" PRIu64 ".\n",
           verb, found->worlds, found->commits, found->chunks, found->values);
}

static Status verify(const Arguments *arguments)
{
    Verification found = {.on_fault = print_fault};
    expect_damage();
    TRY(verify_directory(flag_text(arguments, "--data"), &found));
    print_counts("All is sound", &found);
    return STATUS_OK;
}

static Status restore(const Arguments *arguments)
{
    const char *path = arguments->operands[0];
    RestoreOptions options = {0};
    TRY(field_bool(flag(arguments, "--force"), &options.replaces));
    TRY(field_bool(flag(arguments, "--separate"), &options.separates));
    const int source = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (source < 0) return FAIL(STATUS_NOT_FOUND, "cannot open %s: %s", path, strerror(errno));

    Verification found = {.on_fault = print_fault};
    expect_damage();
    Status status = restore_backup(flag_text(arguments, "--data"), source, options, &found);
    close(source);
    if (status == STATUS_OK) print_counts("Restored, with new ids", &found);
    return status;
}

static Status compact(const Arguments *arguments)
{
    uint64_t before, after;
    expect_damage();
    TRY(restore_compacted(flag_text(arguments, "--data"), &before, &after));
    printf("Compacted from %.1f MiB to %.1f MiB.\n", (double)before / (1 << 20), (double)after / (1 << 20));
    return STATUS_OK;
}

const Command restore_command = {
    .name = "restore",
    .operands = "FILE",
    .operand_count = 1,
    .summary = "Make a data directory from a backup.",
    .flags = (const Flag[]){DATA_FLAG,
                            {"force", NULL, NULL, "Replace the worlds that the directory has"},
                            {"separate", NULL, NULL,
                             "Do not take over the followers and the stream of the daemon that it came from"},
                            {0}},
    .notes =
        "The backup is verified first. Its worlds keep their names and history, and get new ids, so that caches and\n"
        "replicas notice. FILE may be - for standard input.\n\n"
        "Example:\n  voxeld restore monday.voxeld --data /var/lib/voxeld\n",
    .run = restore,
};

const Command verify_command = {
    .name = "verify",
    .summary = "Check every stored value and commit of a stopped daemon.",
    .flags = (const Flag[]){DATA_FLAG, {0}},
    .notes =
        "It changes nothing, names each fault, and exits with 1 if there is any. To check a backup, restore it into\n"
        "a scratch directory.\n\n"
        "Example:\n  voxeld verify --data /var/lib/voxeld\n",
    .run = verify,
};

const Command compact_command = {
    .name = "compact",
    .summary = "Give a stopped daemon's free space back to the disk.",
    .flags = (const Flag[]){DATA_FLAG, {0}},
    .notes = "A daemon reuses the space of deleted and pruned data, but its file never shrinks. This needs room for "
             "one copy.\n\n"
             "Example:\n  voxeld compact --data /var/lib/voxeld\n",
    .run = compact,
};
