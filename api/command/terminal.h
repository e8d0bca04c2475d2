/* terminal.h: text and progress bars for the person who runs a command. Threads: one at a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { AMOUNT_TEXT_BYTES = 32 };

/* Replaces control characters and broken UTF-8 with '?', so that text from a file or a server cannot steer a terminal.
 */
void terminal_defuse(char *text);
/* Prints one line, defused. The format has no newline. */
void terminal_line(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* As "812 bytes" or "1.5 MiB". Returns `text`. */
const char *terminal_size(uint64_t bytes, char text[AMOUNT_TEXT_BYTES]);

/* One line of stderr, drawn only if that is a terminal. Set `label` and `unit`, and leave the rest zero. */
typedef struct {
    const char *label;
    const char *unit; /* NULL for bytes */
    int64_t started_us, drawn_us;
    bool is_drawn;
} Progress;

/* Call it as often as you like. While `total` is 0, it shows only the label and the time that has passed. */
void progress_show(Progress *progress, uint64_t done, uint64_t total);
/* Wipes the line. Call it before printing anything else. */
void progress_end(Progress *progress);
