#include "api/cli/commands.h"

#include "api/command/terminal.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#define VERSION "1.1.0"

static const Command *const commands[] = {
    &serve_command,   &token_command,   &import_command,  &export_command,      &picture_command,
    &fork_command,    &diff_command,    &merge_command,   &revert_command,      &pregenerate_command,
    &health_command,  &backup_command,  &promote_command, &restore_command,     &verify_command,
    &salvage_command, &compact_command, &rebuild_command, &reset_clock_command, &routes_command};

static void print_commands(FILE *stream)
{
    fputs("voxeld serves endless voxel worlds, and every moment of their history.\n\nUsage: voxeld COMMAND [FLAGS]\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-13s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nvoxeld COMMAND --help describes each. To begin: voxeld serve\n", stream);
}

int main(int count, char **words)
{
    /* A file that may grow no more is then a failed write, and not the end of the process. */
    signal(SIGXFSZ, SIG_IGN);
    const char *name = count > 1 ? words[1] : "";
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i]->name) == 0) return command_main(commands[i], count - 2, words + 2);

    if (strcmp(name, "--version") == 0 || strcmp(name, "version") == 0) {
        puts("voxeld " VERSION);
        return EXIT_SUCCESS;
    }
    const bool wants_help = strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0;
    if (*name && !wants_help) terminal_line(stderr, "voxeld: there is no command \"%s\"", name);
    print_commands(wants_help ? stdout : stderr);
    return wants_help ? EXIT_SUCCESS : 2;
}
