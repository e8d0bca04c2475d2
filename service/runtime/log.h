/* log.h: one line on standard error for each event, as text or JSON. Users' text cannot break a line or a field.
 * Threads: call log_configure() before others start; the rest from any. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERROR, LOG_LEVEL_COUNT } LogLevel;

extern const char *const log_level_names[LOG_LEVEL_COUNT];

/* A number if `text` is NULL. */
typedef struct {
    const char *name;
    const char *text;
    double number;
} LogField;

void log_configure(LogLevel least, bool json);
bool log_enabled(LogLevel level);
void log_event(LogLevel level, const char *message, const LogField *fields, size_t count);
void log_message(LogLevel level, const char *format, ...) __attribute__((format(printf, 2, 3)));
