#include "api/cli/commands.h"

#include "api/command/remote.h"
#include "api/command/target.h"
#include "service/base/text.h"

#include <inttypes.h>

enum { FRAME_DIGITS_MIN = 4 };

/* `revision` may be NULL. */
static Status save(Remote *remote, const Arguments *arguments, const char *path, const char *revision, Output *output)
{
    TRY(output_open(path, 0666, output));
    Buffer target = {0};
    target_add_world(&target, arguments, "picture.png");
    target_add_flags(&target, arguments,
                     NAMES("min", "max", "view", "at", "look", "width", "height", "samples", "hour"));
    target_add_parameter(&target, "rev", revision);
    const Status status =
        remote_call(remote, &(Call){.method = "GET", .target = buffer_bytes(&target), .download = output});
    buffer_free(&target);
    return output_close(output, status);
}

static Status save_one(Remote *remote, const Arguments *arguments)
{
    Output output;
    TRY(save(remote, arguments, arguments->operands[0], flag_text(arguments, "--rev"), &output));
    char size[AMOUNT_TEXT_BYTES];
    const char *revision = remote_header(remote, "Voxel-Revision");
    terminal_line(stderr, "Wrote revision %s to %s (%s).", revision ? revision : "?", output.name,
                  terminal_size(output.size, size));
    return STATUS_OK;
}

/* The last frame shows `to`, even where that is less than a whole step on. */
typedef struct {
    int64_t from, to, every, count;
} Frames;

static Status plan_frames(Remote *remote, const Arguments *arguments, Frames *frames)
{
    if (flag_text(arguments, "--rev"))
        return FAIL(STATUS_INVALID, "--rev is for one picture; frames take --from and --to");
    if (strcmp(arguments->operands[0], "-") == 0)
        return FAIL(STATUS_INVALID, "frames are files, so they cannot go to standard output");
    Buffer target = {0};
    buffer_put_text(&target, "/v1/worlds");
    target_add_segment(&target, flag_text(arguments, "--world"));
    const Status status = remote_call(remote, &(Call){.method = "GET", .target = buffer_bytes(&target)});
    buffer_free(&target);
    TRY(status);
    const int64_t oldest = json_integer_value(json_object_get(remote_json(remote), "oldest_revision"));
    const int64_t newest = json_integer_value(json_object_get(remote_json(remote), "revision"));
    *frames = (Frames){.from = oldest, .to = newest, .every = 1};
    TRY(field_integer(flag(arguments, "--from"), oldest, newest, &frames->from));
    TRY(field_integer(flag(arguments, "--to"), frames->from, newest, &frames->to));
    TRY(field_integer(flag(arguments, "--every"), 1, INTEGER_MAX, &frames->every));
    frames->count = (frames->to - frames->from + frames->every - 1) / frames->every + 1;
    return STATUS_OK;
}

/* "cut.png" becomes "cut-0007.png". All of a run have as many digits, so they sort by name. */
static Status name_frame(const char *file, const Frames *frames, int64_t number, char path[PATH_MAX])
{
    const char *dot = strrchr(file, '.');
    const size_t stem = dot && text_equal_caseless(dot, ".png") ? (size_t)(dot - file) : strlen(file);
    const int digits = GREATER(snprintf(NULL, 0, "%" PRId64, frames->count - 1), FRAME_DIGITS_MIN);
    if (snprintf(path, PATH_MAX, "%.*s-%0*" PRId64 ".png", (int)stem, file, digits, number) < PATH_MAX)
        return STATUS_OK;
    return FAIL(STATUS_INVALID, "the name of the file is too long");
}

static Status save_frames(Remote *remote, const Arguments *arguments)
{
    Frames frames;
    TRY(plan_frames(remote, arguments, &frames));
    char first[PATH_MAX], path[PATH_MAX], revision[24];
    Status status = name_frame(arguments->operands[0], &frames, 0, first);
    Progress progress = {.label = "Drawing", .unit = "frames"};
    for (int64_t number = 0; number < frames.count && status == STATUS_OK; number++) {
        progress_show(&progress, (uint64_t)number, (uint64_t)frames.count);
        snprintf(revision, sizeof revision, "%" PRId64, LESSER(frames.from + number * frames.every, frames.to));
        status = name_frame(arguments->operands[0], &frames, number, path);
        if (status == STATUS_OK) status = save(remote, arguments, path, revision, &(Output){0});
        if (status != STATUS_OK)
            status_explain("frame %" PRId64 ", of revision %s: %s", number, revision, status_detail());
    }
    progress_end(&progress);
    TRY(status);
    terminal_line(stderr, "Wrote revisions %" PRId64 " to %" PRId64 " as %" PRId64 " frame%s, from %s on.", frames.from,
                  frames.to, frames.count, frames.count == 1 ? "" : "s", first);
    return STATUS_OK;
}

static Status picture(const Arguments *arguments)
{
    const bool has_frames =
        flag_text(arguments, "--from") || flag_text(arguments, "--to") || flag_text(arguments, "--every");
    return remote_run(picture_command.name, arguments, has_frames ? save_frames : save_one);
}

const Command picture_command = {
    .name = "picture",
    .operands = "FILE",
    .operand_count = 1,
    .summary = "Save a PNG of a running daemon's world, or its history as numbered frames.",
    .flags = (const Flag[]){{"min", "X,Y,Z", NULL, "Show a box: one corner"},
                            {"max", "X,Y,Z", NULL, "The opposite corner, inclusive"},
                            {"view", "SIDE", NULL, "From iso, top, north, east, south or west (default: iso)"},
                            {"at", "X,Y,Z", NULL, "Or look through the viewer's camera: its eye"},
                            {"look", "YAW,PITCH", NULL, "In degrees, as in the viewer's address"},
                            {"width", "N", NULL, "In pixels (default: 1280, or to suit --height)"},
                            {"height", "N", NULL, "In pixels (default: 720, or to suit --width)"},
                            {"samples", "N", NULL, "Rays a pixel: 1, or 4 or 16 for smooth edges (default: 1)"},
                            {"hour", "H", NULL, "The time of day, from 0 to 24 (default: 12)"},
                            WORLD_FLAG,
                            {"rev", "N", NULL, "The revision (default: the newest)"},
                            {"from", "N", NULL, "Write frames, from this revision (default: the oldest)"},
                            {"to", "N", NULL, "Up to this one (default: the newest)"},
                            {"every", "N", NULL, "Revisions from one frame to the next (default: 1)"},
                            REMOTE_FLAGS,
                            {0}},
    .notes = "FILE may be - for standard output. With --from, --to or --every, pit.png stands for\n"
             "pit-0000.png, pit-0001.png and so on.\n\n"
             "Examples:\n"
             "  voxeld picture hill.png --min -64,-16,-64 --max 63,47,63\n"
             "  voxeld picture lake.png --at 66,31,-22 --look 20,2 --samples 4\n"
             "  voxeld picture pit.png --world mine --min 0,-40,0 --max 99,9,99 --from 0 --every 10\n",
    .run = picture,
};
