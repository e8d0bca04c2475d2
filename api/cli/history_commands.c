#include "api/cli/commands.h"

#include "api/command/remote.h"
#include "api/command/target.h"
#include "api/wire/json_out.h"
#include "service/base/text.h"
#include "service/values/limits.h"

#define KEY_FLAG                                                                                            \
    {                                                                                                       \
        "idempotency-key", "KEY", NULL, "A repeat with this key gets the first answer, and changes nothing" \
    }
#define JSON_FLAG                                              \
    {                                                          \
        "json", NULL, NULL, "Print the daemon's reply as JSON" \
    }
#define DRY_RUN_FLAG                                                       \
    {                                                                      \
        "dry-run", NULL, NULL, "Say what would change, and change nothing" \
    }
#define TICK_FLAG                                                \
    {                                                            \
        "tick", "N", NULL, "For the log: your simulation's tick" \
    }
#define BOX_FLAGS                                                  \
    {"min", "X,Y,Z", NULL, "Only within a box: its least corner"}, \
    {                                                              \
        "max", "X,Y,Z", NULL, "Its greatest corner, inclusive"     \
    }

enum { CONFLICTS_LISTED = 20, TYPES_LISTED = 20 };

/* One request to the world in --world, and the sentences for its reply. */
typedef struct {
    const char *method, *leaf;
    /* Adds the fields of a POST's body, or the query of a GET's target. */
    Status (*build)(const Arguments *arguments, Buffer *out);
    const char *number; /* a field that every such reply has */
    void (*print)(const json_t *reply);
} Errand;

static json_int_t number_in(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static const char *text_in(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "?";
}

static const char *plural(json_int_t count)
{
    return count == 1 ? "" : "s";
}

/* Each adds a field to the body if its flag is set. */
static Status put_text(Buffer *body, const char *field, const Arguments *arguments, const char *name)
{
    const char *text = NULL;
    TRY(flag_label(arguments, name, &text));
    if (text) out_text(body, field, text);
    return STATUS_OK;
}

static Status put_number(Buffer *body, const char *field, const Arguments *arguments, const char *name, int64_t least)
{
    int64_t number = 0;
    TRY(field_integer(flag(arguments, name), least, INTEGER_MAX, &number));
    if (flag_text(arguments, name)) out_integer(body, field, number);
    return STATUS_OK;
}

static Status put_box(Buffer *body, const Arguments *arguments)
{
    if (!flag_text(arguments, "--min") && !flag_text(arguments, "--max")) return STATUS_OK;
    VoxelBox box;
    TRY(field_voxel(required(&arguments->flags, "--min"), &box.min));
    TRY(field_voxel(required(&arguments->flags, "--max"), &box.max));
    out_integers(body, "min", box.min.axis, 3);
    out_integers(body, "max", box.max.axis, 3);
    return STATUS_OK;
}

static Status put_commit_fields(Buffer *body, const Arguments *arguments, const char *actor, const char *label)
{
    bool is_dry = false;
    TRY(field_bool(flag(arguments, "--dry-run"), &is_dry));
    if (is_dry) out_bool(body, "dry_run", true);
    TRY(put_text(body, "conflicts", arguments, "--conflicts"));
    TRY(put_text(body, "actor", arguments, actor));
    TRY(put_text(body, "label", arguments, label));
    return put_number(body, "tick", arguments, "--tick", -INTEGER_MAX);
}

static Status put_name(Buffer *body, const char *field, const char *name)
{
    if (!text_is_printable(name)) return FAIL(STATUS_INVALID, "a world's name must be printable UTF-8 text");
    out_text(body, field, name);
    return STATUS_OK;
}

/* The commonest first, as an imported world has thousands. */
static void print_counts(const char *heading, const json_t *counts)
{
    json_t *rest = json_copy((json_t *)counts);
    for (int listed = 0; listed < TYPES_LISTED && json_object_size(rest); listed++) {
        const char *name, *most = NULL;
        const json_t *count;
        json_object_foreach (rest, name, count)
            if (!most || json_integer_value(count) > number_in(rest, most)) most = name;
        terminal_line(stdout, "%s %lld of %s.", heading, number_in(rest, most), most);
        json_object_del(rest, most);
    }
    const json_int_t others = (json_int_t)json_object_size(rest);
    if (others) printf("%s %lld more type%s.\n", heading, others, plural(others));
    json_decref(rest);
}

static void print_blocks(const json_t *reply)
{
    print_counts("  Removes", json_object_get(reply, "removed"));
    print_counts("  Places", json_object_get(reply, "placed"));
    const json_int_t data_changed = number_in(reply, "data_changed");
    if (data_changed) printf("  Changes the data of %lld voxel%s.\n", data_changed, plural(data_changed));
    const json_t *added = json_object_get(reply, "added_blocks");
    for (size_t i = 0; i < LESSER(json_array_size(added), (size_t)TYPES_LISTED); i++) {
        const char *name = json_string_value(json_array_get(added, i));
        if (name) terminal_line(stdout, "  Adds the block type %s.", name);
    }
    const json_int_t others = (json_int_t)json_array_size(added) - TYPES_LISTED;
    if (others > 0) printf("  Adds %lld more type%s.\n", others, plural(others));
}

static void print_commit(const json_t *receipt)
{
    const json_int_t revision = number_in(receipt, "revision"), changed = number_in(receipt, "changed");
    if (json_is_true(json_object_get(receipt, "dry_run")))
        printf("A dry run: it would change %lld voxel%s.\n", changed, plural(changed));
    else if (changed || number_in(receipt, "data_changed"))
        printf("Revision %lld changed %lld voxel%s.\n", revision, changed, plural(changed));
    else
        printf("No voxel changed. The world is at revision %lld.\n", revision);
    print_blocks(receipt);
}

static void print_conflicts(const json_t *reply)
{
    const json_int_t count = number_in(reply, "conflicts");
    const json_t *list = json_object_get(reply, "conflicting");
    const size_t listed = LESSER(json_array_size(list), (size_t)CONFLICTS_LISTED);
    if (count) printf("Both worlds changed %lld voxel%s, to different blocks:\n", count, plural(count));
    for (size_t i = 0; i < listed; i++) {
        json_t *conflict = json_array_get(list, i);
        json_int_t x = 0, y = 0, z = 0;
        if (json_unpack(conflict, "{s[III]}", "pos", &x, &y, &z) != 0) continue;
        terminal_line(stdout, "  %lld,%lld,%lld was %s; ours is %s, and theirs is %s.", x, y, z,
                      text_in(conflict, "base"), text_in(conflict, "ours"), text_in(conflict, "theirs"));
    }
    if (count > (json_int_t)listed) printf("  And %lld more.\n", count - (json_int_t)listed);
}

static void print_json(const json_t *reply)
{
    json_dumpf(reply, stdout, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    putchar('\n');
}

static Status send_errand(Remote *remote, const Arguments *arguments, const Errand *errand)
{
    const bool has_body = strcmp(errand->method, "POST") == 0;
    const char *key = NULL;
    TRY(flag_label(arguments, "--idempotency-key", &key));

    Buffer target = {0}, body = {0};
    target_add_world(&target, arguments, errand->leaf);
    if (has_body) out_open(&body, NULL, '{');
    Status status = errand->build(arguments, has_body ? &body : &target);
    if (has_body) out_close(&body, '}');
    if (status == STATUS_OK)
        status = remote_call(remote, &(Call){.method = errand->method,
                                             .target = buffer_bytes(&target),
                                             .body = buffer_bytes(&body),
                                             .content_type = has_body ? "application/json" : NULL,
                                             .idempotency_key = key});
    buffer_free(&target);
    buffer_free(&body);
    return status;
}

static Status run_errand(Remote *remote, const Arguments *arguments, const Errand *errand)
{
    bool as_json = false;
    TRY(field_bool(flag(arguments, "--json"), &as_json));
    const Status status = send_errand(remote, arguments, errand);
    const json_t *reply = remote_json(remote);
    if (status != STATUS_OK && json_object_get(reply, "conflicting")) {
        (as_json ? print_json : print_conflicts)(reply);
        fflush(stdout);
    }
    TRY(status);
    if (!json_is_integer(json_object_get(reply, errand->number)))
        return FAIL(STATUS_INVALID, "the reply is not voxeld's; check --url");
    if (as_json) {
        print_json(reply);
        return STATUS_OK;
    }
    if (remote_header(remote, "Idempotent-Replay")) puts("This was done before with the same key. The answer was:");
    errand->print(reply);
    const json_t *notes = json_object_get(reply, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *sentence = json_string_value(json_array_get(notes, i));
        if (sentence) terminal_line(stdout, "Note: %s", sentence);
    }
    return STATUS_OK;
}

static Status build_fork(const Arguments *arguments, Buffer *body)
{
    TRY(put_name(body, "name", arguments->operands[0]));
    return put_number(body, "rev", arguments, "--rev", 0);
}

static void print_fork(const json_t *world)
{
    terminal_line(stdout, "Forked \"%s\" from \"%s\" at revision %lld. Its id is %s.", text_in(world, "name"),
                  text_in(json_object_get(world, "parent"), "name"), number_in(world, "revision"),
                  text_in(world, "id"));
}

static Status ask_fork(Remote *remote, const Arguments *arguments)
{
    return run_errand(remote, arguments, &(Errand){"POST", "forks", build_fork, "revision", print_fork});
}

static Status run_fork(const Arguments *arguments)
{
    return remote_run(fork_command.name, arguments, ask_fork);
}

const Command fork_command = {
    .name = "fork",
    .operands = "NAME",
    .operand_count = 1,
    .summary = "Make a new world that goes on from a revision of another.",
    .flags = (const Flag[]){WORLD_FLAG,
                            {"rev", "N", NULL, "The revision to go on from (default: the newest)"},
                            KEY_FLAG,
                            JSON_FLAG,
                            REMOTE_FLAGS,
                            {0}},
    .notes = "NAME is the new world, and --world its parent. No voxels are copied.\n\n"
             "Examples:\n"
             "  voxeld fork draft\n"
             "  voxeld fork retry --world mine --rev 21600\n",
    .run = run_fork,
};

static Status build_revert(const Arguments *arguments, Buffer *body)
{
    out_open(body, "select", '{');
    const size_t empty_size = body->size;
    TRY(put_number(body, "after", arguments, "--after", 0));
    TRY(put_number(body, "until", arguments, "--until", 0));
    TRY(put_text(body, "actor", arguments, "--actor"));
    TRY(put_text(body, "label", arguments, "--label"));
    TRY(put_box(body, arguments));
    if (body->size == empty_size)
        return FAIL(STATUS_INVALID, "say what to undo, with --after, --until, --actor, --label, or --min and --max");
    out_close(body, '}');
    return put_commit_fields(body, arguments, "--log-actor", "--log-label");
}

static void print_revert(const json_t *receipt)
{
    const json_int_t skipped = number_in(receipt, "skipped");
    print_commit(receipt);
    if (skipped)
        printf("Skipped %lld voxel%s that had changed since. To restore those too, add --conflicts force.\n", skipped,
               plural(skipped));
}

static Status ask_revert(Remote *remote, const Arguments *arguments)
{
    return run_errand(remote, arguments, &(Errand){"POST", "reverts", build_revert, "skipped", print_revert});
}

static Status run_revert(const Arguments *arguments)
{
    return remote_run(revert_command.name, arguments, ask_revert);
}

const Command revert_command = {
    .name = "revert",
    .summary = "Undo chosen commits of a running daemon's world.",
    .flags =
        (const Flag[]){WORLD_FLAG,
                       {"after", "N", NULL, "Only commits after this revision"},
                       {"until", "N", NULL, "Only commits up to and including this revision"},
                       {"actor", "NAME", NULL, "Only this actor's commits"},
                       {"label", "TEXT", NULL, "Only commits with this label"},
                       BOX_FLAGS,
                       {"conflicts", "POLICY", NULL, "For voxels that have changed since: skip (default) or force"},
                       DRY_RUN_FLAG,
                       {"log-actor", "NAME", NULL, "For the log: who reverted (a token's subject wins)"},
                       {"log-label", "TEXT", NULL, "For the log: what the revert is"},
                       TICK_FLAG,
                       KEY_FLAG,
                       JSON_FLAG,
                       REMOTE_FLAGS,
                       {0}},
    .notes = "Choose commits by at least one flag. The revert is a new commit, which can be reverted in turn.\n\n"
             "Examples:\n"
             "  voxeld revert --actor mallory --after 1200 --dry-run\n"
             "  voxeld revert --after 41 --until 42 --conflicts force\n",
    .run = run_revert,
};

static Status build_diff(const Arguments *arguments, Buffer *target)
{
    if (!flag_text(arguments, "--from") && !flag_text(arguments, "--from-world"))
        return FAIL(STATUS_INVALID, "say what to compare with, by --from or --from-world");
    bool as_json = false;
    TRY(field_bool(flag(arguments, "--json"), &as_json));
    target_add_flags(target, arguments, NAMES("from_world", "from", "to", "min", "max", "actor", "label"));
    target_add_parameter(target, "runs", as_json ? NULL : "false");
    return STATUS_OK;
}

static void print_diff(const json_t *changes)
{
    const json_int_t changed = number_in(changes, "changed");
    const json_int_t chunks = (json_int_t)json_array_size(json_object_get(changes, "chunks"));
    printf("From revision %lld to revision %lld, ", number_in(changes, "from"), number_in(changes, "to"));
    if (changed)
        printf("%lld voxel%s changed in %lld chunk%s.\n", changed, plural(changed), chunks, plural(chunks));
    else
        puts(number_in(changes, "data_changed") ? "no block changed." : "no voxel changed.");
    print_blocks(changes);
}

static Status ask_diff(Remote *remote, const Arguments *arguments)
{
    return run_errand(remote, arguments, &(Errand){"GET", "changes", build_diff, "changed", print_diff});
}

static Status run_diff(const Arguments *arguments)
{
    return remote_run(diff_command.name, arguments, ask_diff);
}

const Command diff_command = {
    .name = "diff",
    .summary = "Say what differs between two revisions, or two worlds.",
    .flags = (const Flag[]){WORLD_FLAG,
                            {"from-world", "NAME", NULL, "Start from this other world"},
                            {"from", "N", NULL, "The revision to start from (with --from-world, default: its newest)"},
                            {"to", "N", NULL, "The revision of --world to end at (default: the newest)"},
                            {"actor", "NAME", NULL, "Only what this actor's commits did"},
                            {"label", "TEXT", NULL, "Only what commits with this label did"},
                            BOX_FLAGS,
                            JSON_FLAG,
                            REMOTE_FLAGS,
                            {0}},
    .notes =
        "It needs --from or --from-world. Worlds that are not related also need a box. The exit code is 0 whether\n"
        "or not anything differs.\n\n"
        "Examples:\n"
        "  voxeld diff --from 1200 --label digger-2\n"
        "  voxeld diff --from-world main --world draft\n",
    .run = run_diff,
};

static Status build_merge(const Arguments *arguments, Buffer *body)
{
    out_open(body, "source", '{');
    TRY(put_name(body, "world", arguments->operands[0]));
    TRY(put_number(body, "rev", arguments, "--rev", 0));
    out_close(body, '}');
    TRY(put_box(body, arguments));
    return put_commit_fields(body, arguments, "--actor", "--label");
}

static void print_merge(const json_t *receipt)
{
    print_commit(receipt);
    print_conflicts(receipt);
}

static Status ask_merge(Remote *remote, const Arguments *arguments)
{
    return run_errand(remote, arguments, &(Errand){"POST", "merges", build_merge, "conflicts", print_merge});
}

static Status run_merge(const Arguments *arguments)
{
    return remote_run(merge_command.name, arguments, ask_merge);
}

const Command merge_command = {
    .name = "merge",
    .operands = "SOURCE",
    .operand_count = 1,
    .summary = "Bring a related world's changes into another, as one commit.",
    .flags =
        (const Flag[]){WORLD_FLAG,
                       {"rev", "N", NULL, "The revision of SOURCE (default: its newest)"},
                       BOX_FLAGS,
                       {"conflicts", "POLICY", NULL, "For voxels that both changed: fail (default), ours or theirs"},
                       DRY_RUN_FLAG,
                       {"actor", "NAME", NULL, "For the log: who did it (a token's subject wins)"},
                       {"label", "TEXT", NULL, "For the log: what it is"},
                       TICK_FLAG,
                       KEY_FLAG,
                       JSON_FLAG,
                       REMOTE_FLAGS,
                       {0}},
    .notes = "It changes --world, which is \"ours\"; SOURCE is \"theirs\". A merge that conflicts refuse lists them,\n"
             "changes nothing and exits with 1.\n\n"
             "Examples:\n"
             "  voxeld merge draft --dry-run\n"
             "  voxeld merge main --world draft --conflicts ours\n",
    .run = run_merge,
};
