#include "api/cli/commands.h"

#include "api/command/interrupt.h"
#include "api/command/remote.h"
#include "api/command/target.h"
#include "service/runtime/clock.h"

#include <inttypes.h>
#include <unistd.h>

enum { ASKING_SECONDS = 5, REOPENING_US = 60000000, PAUSE_US = 50000 };

static int64_t number_in(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static Status ask(Remote *remote)
{
    return remote_call(
        remote, &(Call){.method = "GET", .target = TARGET("/v1/replication"), .timeout_seconds = ASKING_SECONDS});
}

static Status await_epoch(Remote *remote, int64_t epoch)
{
    for (const int64_t until_us = clock_elapsed_us() + REOPENING_US;
         clock_elapsed_us() < until_us && !interrupt_count(); usleep(PAUSE_US))
        if (ask(remote) == STATUS_OK && number_in(remote_json(remote), "epoch") >= epoch) return STATUS_OK;
    return FAIL(STATUS_INTERNAL, "it was promoted, but does not serve as the primary yet; look at its log");
}

static Status request_promotion(Remote *remote, const Arguments *arguments)
{
    bool force = false;
    TRY(field_bool(flag(arguments, "--force"), &force));
    TRY(ask(remote));
    const int64_t epoch_before = number_in(remote_json(remote), "epoch");
    TRY(remote_call(remote, &(Call){.method = "POST",
                                    .target = TARGET("/v1/promotion"),
                                    .body = force ? TARGET("{\"force\":true}") : TARGET("{}"),
                                    .content_type = "application/json"}));
    const json_t *report = remote_json(remote);
    const int64_t epoch = number_in(report, "epoch"), sequence = number_in(report, "sequence"),
                  lost = number_in(json_object_get(report, "lag"), "entries");
    const bool fenced = json_is_true(json_object_get(report, "broker"));
    if (epoch == epoch_before) {
        puts("It is the primary already.");
        return STATUS_OK;
    }
    TRY(await_epoch(remote, epoch));
    printf("It is now the primary, with every write up to number %" PRId64 ". Its worlds have new ids.\n", sequence);
    if (lost) printf("It had heard of %" PRId64 " more that never reached it. Only the old primary has those.\n", lost);
    if (!fenced)
        puts("The old primary is fenced out only once this one reaches the broker. Make sure that it is stopped.");
    return STATUS_OK;
}

static Status promote(const Arguments *arguments)
{
    return remote_run(promote_command.name, arguments, request_promotion);
}

const Command promote_command = {
    .name = "promote",
    .summary = "Make a running follower the primary, and fence the old one out.",
    .flags = (const Flag[]){{"force", NULL, NULL, "Also if it cannot reach the broker, or lacks what was published"},
                            REMOTE_FLAGS,
                            {0}},
    .notes = "Writes that the old primary had not published are lost. The worlds get new ids, and the other followers\n"
             "start over from the new primary once their --follow names it.\n\n"
             "Example:\n"
             "  VOXELD_TOKEN=$(voxeld token) voxeld promote --url http://follower-1:8080\n",
    .run = promote,
};
