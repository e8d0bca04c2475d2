#include "api/command/command.h"

#include "service/base/text.h"
#include "service/values/limits.h"

#include "api/command/terminal.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_USAGE = 2, NAME_BYTES = 64, HELP_COLUMN = 28, MEGABYTES_MAX = 1 << 26 };

Field flag(const Arguments *arguments, const char *name)
{
    return optional(&arguments->flags, name);
}

const char *flag_text(const Arguments *arguments, const char *name)
{
    return json_string_value(flag(arguments, name).value);
}

Status flag_megabytes(const Arguments *arguments, const char *name, int64_t least, uint64_t *bytes)
{
    int64_t megabytes = (int64_t)(*bytes >> 20);
    TRY(field_integer(flag(arguments, name), least, MEGABYTES_MAX, &megabytes));
    *bytes = (uint64_t)megabytes << 20;
    return STATUS_OK;
}

Status flag_count(const Arguments *arguments, const char *name, int most, int *count)
{
    int64_t value = *count;
    TRY(field_integer(flag(arguments, name), 1, most, &value));
    *count = (int)value;
    return STATUS_OK;
}

static void set_flag(json_t *values, const Flag *known, const char *text)
{
    char key[NAME_BYTES];
    snprintf(key, sizeof key, "--%s", known->name);
    json_object_set_new_nocheck(values, key, json_string_nocheck(text));
}

static void take_defaults(const Command *command, json_t *values)
{
    for (const Flag *known = command->flags; known->name; known++) {
        char variable[NAME_BYTES];
        snprintf(variable, sizeof variable, "VOXELD_%s", known->name);
        for (char *at = variable; *at; at++) *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
        const char *given = getenv(variable), *text = given && *given ? given : known->standard;
        if (text) set_flag(values, known, text);
    }
}

/* Moves the operands to the front of `words`. A word such as -5,0,3 is an operand or a value, never a flag. */
static Status take_words(const Command *command, int count, char **words, Arguments *arguments)
{
    for (int i = 0; i < count; i++) {
        if (strncmp(words[i], "--", 2) != 0) {
            words[arguments->operand_count++] = words[i];
            continue;
        }
        const char *name = words[i] + 2, *equals = strchr(name, '=');
        const size_t length = strcspn(name, "=");
        const Flag *known = command->flags;
        while (known->name && (strlen(known->name) != length || strncmp(known->name, name, length) != 0)) known++;
        if (!known->name) return FAIL(STATUS_INVALID, "there is no flag --%.*s", (int)length, name);
        if (known->value && !equals && i + 1 == count)
            return FAIL(STATUS_INVALID, "--%s needs a value: %s", known->name, known->value);
        set_flag(arguments->flags.value, known, equals ? equals + 1 : known->value ? words[++i] : "true");
    }
    if (arguments->operand_count > command->operand_count)
        return FAIL(STATUS_INVALID, "\"%s\" is one word too many", words[command->operand_count]);
    return arguments->operand_count < command->operand_count ? FAIL(STATUS_INVALID, "it needs %s", command->operands)
                                                             : STATUS_OK;
}

static void print_help(const Command *command)
{
    printf("%s\n\nUsage: voxeld %s%s%s%s\n", command->summary, command->name, command->operands ? " " : "",
           command->operands ? command->operands : "", command->flags->name ? " [FLAGS]\n" : "");
    for (const Flag *known = command->flags; known->name; known++) {
        const int width = printf("  --%s %s", known->name, known->value ? known->value : "");
        printf("%*s%s", GREATER(HELP_COLUMN - width, 1), "", known->help);
        if (known->standard) printf(" (default: %s)", known->standard);
        putchar('\n');
    }
    if (command->flags->name) puts("\nEach flag can also be set by a variable, as --some-flag by VOXELD_SOME_FLAG.");
    if (command->notes) printf("\n%s", command->notes);
}

int command_main(const Command *command, int count, char **words)
{
    for (int i = 0; i < count; i++) {
        if (strcmp(words[i], "--help") != 0 && strcmp(words[i], "-h") != 0) continue;
        print_help(command);
        return EXIT_SUCCESS;
    }
    Arguments arguments = {field_root(json_object(), true), words, 0};
    take_defaults(command, arguments.flags.value);
    const bool understood = take_words(command, count, words, &arguments) == STATUS_OK;
    const bool succeeded = understood && command->run(&arguments) == STATUS_OK;
    if (!succeeded) terminal_line(stderr, "voxeld %s: %s", command->name, status_detail());
    if (!understood) fprintf(stderr, "See voxeld %s --help.\n", command->name);
    json_decref(arguments.flags.value);
    return succeeded ? EXIT_SUCCESS : understood ? EXIT_FAILURE : EXIT_USAGE;
}

Status flag_duration(const Arguments *arguments, const char *name, int64_t *seconds)
{
    static const char units[] = "smhd";
    static const double unit_seconds[] = {1, 60, 3600, 86400};
    const char *text = flag_text(arguments, name);
    if (!text) return STATUS_OK;
    char *end;
    const double amount = strtod(text, &end);
    const char *unit = *end ? strchr(units, *end) : NULL;
    if (!(amount > 0 && amount < 1e9) || !unit || end[1])
        return FAIL(STATUS_INVALID, "%s must be a time such as 90s, 15m, 12h or 30d, not \"%s\"", name, text);
    *seconds = GREATER((int64_t)(amount * unit_seconds[unit - units] + 0.999), 1);
    return STATUS_OK;
}

Status flag_label(const Arguments *arguments, const char *name, const char **label)
{
    TRY(field_text(flag(arguments, name), LIMIT_LABEL_BYTES, label));
    if (!*label || (**label && text_is_printable(*label))) return STATUS_OK;
    return FAIL(STATUS_INVALID, "%s must be printable UTF-8 text, and not empty", name);
}
