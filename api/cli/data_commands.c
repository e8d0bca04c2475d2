/* The commands that work on a data directory while no daemon has it. */
#include "api/cli/commands.h"

#include "service/copies/clock_reset.h"
#include "service/copies/rebuild.h"
#include "service/copies/restore.h"
#include "service/copies/salvage.h"
#include "service/runtime/log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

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
    Status status = restore_backup(flag_text(arguments, "--data"), source, options, &found);
    close(source);
    if (status == STATUS_OK) print_counts("Restored, with new ids", &found);
    return status;
}

static Status compact(const Arguments *arguments)
{
    uint64_t before, after;
    TRY(restore_compacted(flag_text(arguments, "--data"), &before, &after));
    printf("Compacted from %.1f MiB to %.1f MiB.\n", (double)before / (1 << 20), (double)after / (1 << 20));
    return STATUS_OK;
}

static void print_loss(const char *sentence)
{
    puts(sentence);
}

static Status salvage(const Arguments *arguments)
{
    Verification found = {.on_fault = print_fault};
    bool was_sound;
    TRY(salvage_directory(flag_text(arguments, "--data"), print_loss, &was_sound, &found));
    if (was_sound)
        puts("All is sound, so nothing was changed.");
    else
        print_counts("Salvaged, with new ids; the old file is kept as " DAMAGED_FILE, &found);
    return STATUS_OK;
}

static Status rebuild(const Arguments *arguments)
{
    TRY(rebuild_directory(flag_text(arguments, "--data")));
    puts("The far view of every revision is rebuilt, and the worlds have new ids.");
    return STATUS_OK;
}

static Status reset_clock(const Arguments *arguments)
{
    uint64_t moved;
    TRY(clock_reset(flag_text(arguments, "--data"), &moved));
    printf("The clock is believed from now on. Commits moved back to the present: %" PRIu64 ".\n", moved);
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
    .summary = "Check every stored page, value and commit of a stopped daemon.",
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

const Command salvage_command = {
    .name = "salvage",
    .summary = "Keep what is sound of a stopped daemon's damaged worlds.",
    .flags = (const Flag[]){DATA_FLAG, {0}},
    .notes =
        "It keeps every sound world, and each damaged one up to its last sound revision, and says what was lost. The\n"
        "old file stays as " DAMAGED_FILE ". Worlds get new ids, as from a restore. It needs room for one copy.\n\n"
        "Example:\n  voxeld salvage --data /var/lib/voxeld\n",
    .run = salvage,
};

const Command rebuild_command = {
    .name = "rebuild",
    .summary = "Work out afresh how a stopped daemon's edits look from afar.",
    .flags = (const Flag[]){DATA_FLAG, {0}},
    .notes = "Run it once on worlds that version 1.0.0 edited. They keep their names and history, and get new ids, as "
             "from a\n"
             "restore. Followers start over. It needs room for one copy.\n\n"
             "Example:\n  voxeld rebuild --data /var/lib/voxeld\n",
    .run = rebuild,
};

const Command reset_clock_command = {
    .name = "reset-clock",
    .summary = "Have a stopped daemon believe the clock, after the log has warned of it.",
    .flags = (const Flag[]){DATA_FLAG, {0}},
    .notes = "Set the system's clock right first. Commits that lie in the future get the present time, and history is\n"
             "pruned by its age as of now. If any commit is moved, followers start over.\n\n"
             "Example:\n  voxeld reset-clock --data /var/lib/voxeld\n",
    .run = reset_clock,
};
