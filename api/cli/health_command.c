#include "api/cli/commands.h"

#include "api/command/remote.h"
#include "api/command/target.h"

enum { PATIENCE_SECONDS = 5 };

static Status ask(Remote *remote, const Arguments *arguments)
{
    bool ready = false;
    TRY(field_bool(flag(arguments, "--ready"), &ready));
    const Bytes target = ready ? TARGET("/readyz") : TARGET("/healthz");
    TRY(remote_call(remote, &(Call){.method = "GET", .target = target, .timeout_seconds = PATIENCE_SECONDS}));
    const char *answer = json_string_value(json_object_get(remote_json(remote), "status"));
    if (!answer || strcmp(answer, "ok") != 0) return FAIL(STATUS_INVALID, "the reply does not say ok; check --url");
    puts(answer);
    return STATUS_OK;
}

static Status health(const Arguments *arguments)
{
    return remote_run(health_command.name, arguments, ask);
}

const Command health_command = {
    .name = "health",
    .summary = "Exit with 0 if a daemon answers, and with 1 if not.",
    .flags =
        (const Flag[]){{"ready", NULL, NULL, "Also fail while it is too busy, or is a follower that is far behind"},
                       ADDRESS_FLAGS,
                       {0}},
    .notes = "It needs no token, and waits at most 5 seconds.\n\n"
             "Examples:\n"
             "  voxeld health\n"
             "  until voxeld health --ready --url localhost:9000; do sleep 1; done\n",
    .run = health,
};
