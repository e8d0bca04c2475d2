#include "api/cli/commands.h"

#include "api/command/remote.h"
#include "api/command/target.h"

static Status download(Remote *remote, const Arguments *arguments)
{
    Output output;
    TRY(output_open(arguments->operands[0], 0600, &output));
    const Call call = {.method = "GET",
                       .target = TARGET("/v1/backup"),
                       .download = &output,
                       .progress = &(Progress){.label = "Backing up"}};
    TRY(output_close(&output, remote_call(remote, &call)));
    char size[AMOUNT_TEXT_BYTES];
    terminal_line(stderr, "Wrote the backup to %s (%s).", output.name, terminal_size(output.size, size));
    return STATUS_OK;
}

static Status backup(const Arguments *arguments)
{
    return remote_run(backup_command.name, arguments, download);
}

const Command backup_command = {
    .name = "backup",
    .operands = "FILE",
    .operand_count = 1,
    .summary = "Save every world of a running daemon, with its history, in one file.",
    .flags = (const Flag[]){REMOTE_FLAGS, {0}},
    .notes = "Edits go on meanwhile. FILE is replaced only once the new backup is whole and on disk. It may be - for\n"
             "standard output. voxeld restore makes a data directory from it.\n\n"
             "Examples:\n"
             "  voxeld backup monday.voxeld\n"
             "  VOXELD_TOKEN=$(voxeld token) voxeld backup - | gzip > monday.voxeld.gz\n",
    .run = backup,
};
