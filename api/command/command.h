/* command.h: a subcommand of voxeld, and its flags. Every flag can also be set by a variable: --cache-mb by
 * VOXELD_CACHE_MB. The flag wins. Threads: the main one. */
#pragma once

#include "api/wire/field.h"

typedef struct {
    const char *name;     /* without the dashes */
    const char *value;    /* what to call its value in the help; NULL for a switch */
    const char *standard; /* the default, or NULL */
    const char *help;
} Flag;

typedef struct {
    Field flags; /* an object of texts, for the readers in field.h; its keys have the dashes, as in "--data" */
    char **operands;
    int operand_count;
} Arguments;

typedef struct {
    const char *name, *operands, *summary;
    int operand_count;
    const Flag *flags; /* ends with one that has no name */
    const char *notes; /* ends the help: examples, and anything else worth knowing */
    /* A failure is printed with its status_detail(), and the process exits with 1. Wrong usage exits with 2. */
    Status (*run)(const Arguments *arguments);
} Command;

#define DATA_FLAG                                   \
    {                                               \
        "data", "DIR", "data", "The data directory" \
    }

/* Parses the words after the command's name, and runs it or prints its help. Returns the exit code. */
int command_main(const Command *command, int count, char **words);

/* `name` has its dashes. A flag with a default is always present. */
Field flag(const Arguments *arguments, const char *name);
/* NULL if it is not set. */
const char *flag_text(const Arguments *arguments, const char *name);

/* Each leaves its output alone if the flag is not set. A count is from 1 to `most`. */
Status flag_count(const Arguments *arguments, const char *name, int most, int *count);
Status flag_megabytes(const Arguments *arguments, const char *name, int64_t least, uint64_t *bytes);
/* As in 90s, 15m, 12h or 30d, rounded up. */
Status flag_duration(const Arguments *arguments, const char *name, int64_t *seconds);
/* Short printable text, and not empty. */
Status flag_label(const Arguments *arguments, const char *name, const char **label);
