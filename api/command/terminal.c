#include "api/command/terminal.h"

#include "service/base/bytes.h"
#include "service/base/memory.h"
#include "service/base/text.h"
#include "service/runtime/clock.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_REST_OF_LINE "\033[K"

enum { LINE_BYTES = 4096, REDRAW_US = 80000, SECOND_US = 1000000, BAR_COLUMNS_MIN = 8, BAR_COLUMNS_MAX = 40 };
/* Room is kept for the widest figures, so that the bar does not jump as they change. */
enum { FIGURES_COLUMNS = 46 };

void terminal_defuse(char *text)
{
    text_repair_utf8(text);
    for (char *at = text; *at; at++) memset(at, '?', (size_t)text_control_length(at));
}

void terminal_line(FILE *stream, const char *format, ...)
{
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    terminal_defuse(line);
    fprintf(stream, "%s\n", line);
}

const char *terminal_size(uint64_t bytes, char text[AMOUNT_TEXT_BYTES])
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++) amount /= 1024;
    snprintf(text, AMOUNT_TEXT_BYTES, "%.*f %s", unit > 0, amount, units[unit]);
    return text;
}

/* 0 where nothing may be drawn. The last column is left out, as writing there wraps on some terminals. */
static int usable_columns(void)
{
    const char *kind = getenv("TERM");
    struct winsize window;
    if ((kind && strcmp(kind, "dumb") == 0) || ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0) return 0;
    return (window.ws_col ? window.ws_col : 80) - 1;
}

static void put_duration(Buffer *line, int64_t duration_us)
{
    const int64_t seconds = duration_us / SECOND_US;
    buffer_printf(line, "%" PRId64 ":%02" PRId64, seconds / 60, seconds % 60);
}

static void put_bar(Buffer *line, int columns, double fraction)
{
    if (columns < BAR_COLUMNS_MIN) return;
    const int filled = (int)(fraction * columns);
    buffer_put_u8(line, '[');
    for (int i = 0; i < columns; i++) buffer_put_u8(line, i < filled ? '=' : i == filled ? '>' : ' ');
    buffer_put_text(line, "] ");
}

static void put_figures(Buffer *line, const char *unit, uint64_t done, uint64_t total, int64_t spent_us)
{
    char done_text[AMOUNT_TEXT_BYTES], total_text[AMOUNT_TEXT_BYTES];
    buffer_printf(line, "%3d%%  ", (int)(100.0 * (double)done / (double)total));
    if (unit)
        buffer_printf(line, "%" PRIu64 "/%" PRIu64 " %s", done, total, unit);
    else
        buffer_printf(line, "%s of %s", terminal_size(done, done_text), terminal_size(total, total_text));
    if (done == 0 || spent_us < SECOND_US) return;
    buffer_put_text(line, "  ");
    put_duration(line, (int64_t)LESSER((double)spent_us * (double)(total - done) / (double)done, 1e15));
    buffer_put_text(line, " left");
}

void progress_show(Progress *progress, uint64_t done, uint64_t total)
{
    const int64_t now_us = clock_elapsed_us();
    if (progress->drawn_us && now_us - progress->drawn_us < REDRAW_US) return;
    progress->drawn_us = now_us;
    /* The wait for a reply to begin is no part of its speed. */
    if (!progress->started_us || (total && !done)) progress->started_us = now_us;
    const int columns = usable_columns();
    if (columns <= 0) return;

    Buffer line = {0};
    buffer_printf(&line, "%s ", progress->label);
    if (total) {
        done = LESSER(done, total);
        put_bar(&line, LESSER(columns - (int)line.size - FIGURES_COLUMNS, BAR_COLUMNS_MAX),
                (double)done / (double)total);
        put_figures(&line, progress->unit, done, total, now_us - progress->started_us);
    } else {
        put_duration(&line, now_us - progress->started_us);
    }
    fprintf(stderr, "\r%.*s" ERASE_REST_OF_LINE, LESSER((int)line.size, columns), (const char *)line.data);
    progress->is_drawn = true;
    buffer_free(&line);
}

void progress_end(Progress *progress)
{
    if (progress->is_drawn) fputs("\r" ERASE_REST_OF_LINE, stderr);
    *progress = (Progress){.label = progress->label, .unit = progress->unit};
}
