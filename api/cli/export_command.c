#include "api/cli/commands.h"

#include "api/command/remote.h"
#include "api/command/target.h"
#include "service/base/text.h"

static const char *const formats[] = {"vox", "schem", "npy", "glb", "raw"};

static Status read_format(const Arguments *arguments, int *format)
{
    if (flag_text(arguments, "--format"))
        return field_keyword(flag(arguments, "--format"), formats, COUNT_OF(formats), format);
    const char *path = arguments->operands[0], *dot = strrchr(path, '.');
    for (*format = 0; dot && *format < (int)COUNT_OF(formats); ++*format)
        if (text_equal_caseless(dot + 1, formats[*format])) return STATUS_OK;
    return FAIL(STATUS_INVALID, "\"%s\" does not end in .vox, .schem, .npy, .glb or .raw; name one with --format",
                path);
}

static Status build_target(const Arguments *arguments, Buffer *target)
{
    int format = 0;
    TRY(read_format(arguments, &format));
    target_add_world(target, arguments, "region");
    TRY(target_add_voxel(target, arguments, "--min"));
    TRY(target_add_voxel(target, arguments, "--max"));
    target_add_parameter(target, "format", formats[format]);
    target_add_flags(target, arguments, NAMES("rev", "lod"));
    return STATUS_OK;
}

static Status download(Remote *remote, const Arguments *arguments)
{
    Buffer target = {0};
    Output output;
    Status status = build_target(arguments, &target);
    if (status == STATUS_OK) status = output_open(arguments->operands[0], 0666, &output);
    if (status == STATUS_OK) {
        const Call call = {.method = "GET",
                           .target = buffer_bytes(&target),
                           .download = &output,
                           .progress = &(Progress){.label = "Exporting"}};
        status = output_close(&output, remote_call(remote, &call));
    }
    buffer_free(&target);
    TRY(status);

    char size[AMOUNT_TEXT_BYTES];
    const char *revision = remote_header(remote, "Voxel-Revision");
    terminal_line(stderr, "Wrote revision %s to %s (%s).", revision ? revision : "?", output.name,
                  terminal_size(output.size, size));
    const char *note = remote_header(remote, "Voxel-Note");
    if (note) terminal_line(stderr, "Note: %s", note);
    return STATUS_OK;
}

static Status export(const Arguments *arguments)
{
    return remote_run(export_command.name, arguments, download);
}

const Command export_command = {
    .name = "export",
    .operands = "FILE",
    .operand_count = 1,
    .summary = "Save a box of a running daemon's world as .vox, .schem, .npy or .glb.",
    .flags = (const Flag[]){{"min", "X,Y,Z", NULL, "One corner of the box (required)"},
                            {"max", "X,Y,Z", NULL, "The opposite corner, inclusive (required)"},
                            WORLD_FLAG,
                            {"format", "FORMAT", NULL, "vox, schem, npy, glb or raw (default: FILE's ending)"},
                            {"rev", "N", NULL, "The revision (default: the newest)"},
                            {"lod", "N", NULL, "For glb: cells of 2^N voxels, N from 0 to 7"},
                            REMOTE_FLAGS,
                            {0}},
    .notes = "FILE is replaced only once the new one is whole. It may be - for standard output.\n\n"
             "Examples:\n"
             "  voxeld export hill.vox --min -64,-16,-64 --max 63,111,63\n"
             "  voxeld export valley.glb --min -512,-64,-512 --max 511,255,511 --lod 2\n"
             "  voxeld export - --format npy --world mine --rev 40 --min 0,0,0 --max 99,99,99 | python3 assay.py\n",
    .run = export,
};
