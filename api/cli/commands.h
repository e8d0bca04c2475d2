/* commands.h: the subcommands of voxeld. */
#pragma once

#include "api/command/command.h"

extern const Command serve_command, token_command, restore_command, verify_command, salvage_command, compact_command,
    rebuild_command, reset_clock_command, routes_command;
extern const Command import_command, export_command, pregenerate_command, backup_command, health_command,
    promote_command, fork_command, diff_command, merge_command, revert_command, picture_command;
