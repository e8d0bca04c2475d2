#include "api/cli/commands.h"

#include "api/command/interrupt.h"
#include "api/command/remote.h"
#include "api/command/target.h"
#include "api/saves/save.h"
#include "api/saves/save_import.h"
#include "service/base/text.h"
#include "service/values/limits.h"

#include <errno.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16, KEY_BYTES_MAX = 255 };

static Status read_stream(FILE *stream, const char *name, Buffer *bytes)
{
    while (!feof(stream)) {
        bytes->size += fread(buffer_reserve(bytes, READ_BYTES), 1, READ_BYTES, stream);
        if (interrupt_count()) return FAIL(STATUS_INTERNAL, "interrupted");
        if (ferror(stream)) return FAIL(STATUS_INVALID, "cannot read %s: %s", name, strerror(errno));
        if (bytes->size > LIMIT_FILE_BYTES)
            return FAIL(STATUS_TOO_LARGE, "%s is over the limit of %d MiB; import it in parts", name,
                        LIMIT_FILE_BYTES >> 20);
    }
    return STATUS_OK;
}

static Status read_file(const char *path, Buffer *bytes)
{
    if (strcmp(path, "-") == 0) return read_stream(stdin, "standard input", bytes);
    FILE *file = fopen(path, "rbe");
    if (!file) return FAIL(STATUS_INVALID, "cannot read %s: %s", path, strerror(errno));
    const Status status = read_stream(file, path, bytes);
    fclose(file);
    return status;
}

static Status print_receipt(const json_t *receipt, bool as_json)
{
    json_int_t revision, changed, occupied, x, y, z, data_changed = 0;
    json_t *added, *left_out;
    const char *format;
    int is_dry = 0;
    if (json_unpack((json_t *)receipt, "{sI sI sI s[III] ss so so s?b s?I}", "revision", &revision, "changed", &changed,
                    "occupied", &occupied, "size", &x, &y, &z, "format", &format, "added_blocks", &added, "left_out",
                    &left_out, "dry_run", &is_dry, "data_changed", &data_changed) != 0)
        return FAIL(STATUS_INVALID, "the reply is not the receipt of an import; check --url");
    if (as_json) {
        json_dumpf(receipt, stdout, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
        putchar('\n');
        return STATUS_OK;
    }
    terminal_line(stdout, "Read %lld voxels of %s, %lld x %lld x %lld as placed.", occupied, format, x, y, z);
    if (is_dry)
        printf("A dry run: it would change %lld voxels and add %zu block types.\n", changed, json_array_size(added));
    else if (changed || data_changed)
        printf("Revision %lld changed %lld voxels and added %zu block types.\n", revision, changed,
               json_array_size(added));
    else
        printf("Nothing changed: the world is still at revision %lld.\n", revision);
    if (data_changed)
        printf("The data of %lld voxel%s %s.\n", data_changed, data_changed == 1 ? "" : "s",
               is_dry ? "would change" : "changed");
    for (size_t i = 0; i < json_array_size(left_out); i++) {
        const char *sentence = json_string_value(json_array_get(left_out, i));
        if (sentence) terminal_line(stdout, "%s", sentence);
    }
    return STATUS_OK;
}

static Status upload(Remote *remote, const Arguments *arguments)
{
    bool as_json = false, keeps_box = false;
    const char *key = NULL;
    for (const char *const *name = NAMES("--dimension", "--min", "--max"); *name; name++)
        if (flag_text(arguments, *name) && access(arguments->operands[0], F_OK) == 0)
            return FAIL(STATUS_INVALID, "%s is for a Minecraft save, and %s is none", *name, arguments->operands[0]);
    TRY(field_bool(flag(arguments, "--json"), &as_json));
    TRY(field_bool(flag(arguments, "--no-trim"), &keeps_box));
    TRY(field_text(flag(arguments, "--idempotency-key"), KEY_BYTES_MAX, &key));
    if (key && !text_is_printable(key)) return FAIL(STATUS_INVALID, "--idempotency-key must be printable text");

    Buffer target = {0}, file = {0};
    target_add_world(&target, arguments, "imports");
    Status status = read_file(arguments->operands[0], &file);
    if (status == STATUS_OK) status = target_add_voxel(&target, arguments, "--at");
    target_add_flags(&target, arguments, NAMES("rotate", "mirror", "air", "dry_run", "actor", "tick", "label"));
    if (keeps_box) target_add_parameter(&target, "trim", "false");
    if (status == STATUS_OK)
        status = remote_call(remote, &(Call){.method = "POST",
                                             .target = buffer_bytes(&target),
                                             .body = buffer_bytes(&file),
                                             .content_type = "application/octet-stream",
                                             .idempotency_key = key,
                                             .progress = &(Progress){.label = "Importing"}});
    buffer_free(&target);
    buffer_free(&file);
    return status == STATUS_OK ? print_receipt(remote_json(remote), as_json) : status;
}

static Status import(const Arguments *arguments)
{
    return remote_run(import_command.name, arguments, save_is_meant(arguments->operands[0]) ? save_import : upload);
}

const Command import_command = {
    .name = "import",
    .operands = "PATH",
    .operand_count = 1,
    .summary = "Place a voxel file or a Minecraft save in a running daemon's world.",
    .flags =
        (const Flag[]){{"at", "X,Y,Z", NULL, "Where the least corner of a file (required) or of --min and --max goes"},
                       WORLD_FLAG,
                       {"mirror", "AXIS", NULL, "Mirror it along x, y or z, before turning"},
                       {"rotate", "DEGREES", NULL, "Turn it 90, 180 or 270, counter-clockwise from above"},
                       {"air", NULL, NULL, "Let its air overwrite the world"},
                       {"no-trim", NULL, NULL, "Keep the file's whole box, with the air at its edges"},
                       {"dimension", "NAME", NULL, "Of a save: overworld, nether, end, or one such as mod:moon"},
                       {"min", "X,Y,Z", NULL, "Of a save: one corner of the box to take, in its coordinates"},
                       {"max", "X,Y,Z", NULL, "The opposite corner, inclusive"},
                       {"threads", "N", NULL, "How many read a save (default: one for each core)"},
                       {"dry-run", NULL, NULL, "Say what would change, and change nothing"},
                       {"actor", "NAME", NULL, "For the log: who did it (a token's subject wins)"},
                       {"label", "TEXT", NULL, "For the log: what it is"},
                       {"tick", "N", NULL, "For the log: your simulation's tick"},
                       {"idempotency-key", "KEY", NULL, "A repeat with this key makes no second commit"},
                       {"json", NULL, NULL, "Print the daemon's receipt as JSON"},
                       REMOTE_FLAGS,
                       {0}},
    .notes =
        "A file is a .vox, .schem, .litematic, .schematic, structure .nbt or .npy, known by its content, or - for\n"
        "standard input. It becomes one commit, which can be reverted.\n\n"
        "A save is a Java world's folder, its .zip or one .mca. It becomes many commits, in a world that is created\n"
        "if it is missing. Its blocks keep their coordinates; with --at and no box, its 0,0,0 goes there. Run the\n"
        "command again to carry on after a break, or with a later copy to commit what differs.\n\n"
        "Examples:\n"
        "  voxeld import castle.vox --at 0,40,0\n"
        "  voxeld import house.schem --at -20,12,-8 --rotate 90 --air --dry-run\n"
        "  voxeld import ~/.minecraft/saves/Home --world home\n"
        "  python3 geology.py | voxeld import - --world mine --at 0,0,0\n",
    .run = import,
};
