#include "service/runtime/log.h"

#include "service/base/bytes.h"
#include "service/base/text.h"
#include "service/runtime/clock.h"

#include <stdarg.h>
#include <stdio.h>

enum { TEXT_MAX = 1024 };

const char *const log_level_names[LOG_LEVEL_COUNT] = {"debug", "info", "warning", "error"};

static LogLevel least_level = LOG_INFO;
static bool as_json;

void log_configure(LogLevel least, bool json)
{
    least_level = least;
    as_json = json;
}

bool log_enabled(LogLevel level)
{
    return level >= least_level;
}

static void put_escaped(Buffer *line, const char *text, bool quoted)
{
    char valid[TEXT_MAX];
    text_copy(valid, sizeof valid, text);
    text_repair_utf8(valid);
    if (quoted) buffer_put_u8(line, '"');
    for (const uint8_t *at = (const uint8_t *)valid; *at; at++) {
        const int control = text_control_length((const char *)at);
        if (control) {
            at += control - 1;
            buffer_printf(line, "\\u%04x", *at);
            continue;
        }
        if (quoted && (*at == '"' || *at == '\\')) buffer_put_u8(line, '\\');
        buffer_put_u8(line, *at);
    }
    if (quoted) buffer_put_u8(line, '"');
}

void log_event(LogLevel level, const char *message, const LogField *fields, size_t count)
{
    if (!log_enabled(level)) return;
    char time[TIME_TEXT_BYTES];
    clock_format(clock_now_ms(), time);
    Buffer line = {0};
    buffer_printf(&line, as_json ? "{\"time\":\"%s\",\"level\":\"%s\",\"message\":" : "%s %s ", time,
                  log_level_names[level]);
    put_escaped(&line, message, as_json);
    for (const LogField *field = fields; count--; field++) {
        buffer_printf(&line, as_json ? ",\"%s\":" : " %s=", field->name);
        if (field->text)
            put_escaped(&line, field->text, true);
        else
            buffer_printf(&line, "%.15g", field->number);
    }
    buffer_put_text(&line, as_json ? "}\n" : "\n");
    fwrite(line.data, 1, line.size, stderr);
    buffer_free(&line);
}

void log_message(LogLevel level, const char *format, ...)
{
    char message[TEXT_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    log_event(level, message, NULL, 0);
}
