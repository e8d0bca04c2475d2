#include "service/runtime/clock.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static int64_t read_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000;
}

int64_t clock_now_ms(void)
{
    return read_us(CLOCK_REALTIME) / 1000;
}

int64_t clock_elapsed_us(void)
{
    return read_us(CLOCK_MONOTONIC);
}

void clock_format(int64_t time_ms, char text[TIME_TEXT_BYTES])
{
    time_t seconds = time_ms / 1000;
    struct tm parts;
    size_t length = strftime(text, TIME_TEXT_BYTES, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
    snprintf(text + length, TIME_TEXT_BYTES - length, ".%03uZ", (unsigned)((uint64_t)time_ms % 1000));
}

/* Reads exactly `digits` digits, then one of `separators` unless that is empty. */
static bool read_field(const char **text, int digits, const char *separators, int *value)
{
    for (*value = 0; digits; digits--) {
        if (!isdigit((unsigned char)**text)) return false;
        *value = *value * 10 + (*(*text)++ - '0');
    }
    return !*separators || (**text && strchr(separators, *(*text)++));
}

bool clock_parse(const char *text, int64_t *time_ms)
{
    struct tm parts = {0};
    if (!read_field(&text, 4, "-", &parts.tm_year) || !read_field(&text, 2, "-", &parts.tm_mon) ||
        !read_field(&text, 2, "Tt ", &parts.tm_mday) || !read_field(&text, 2, ":", &parts.tm_hour) ||
        !read_field(&text, 2, ":", &parts.tm_min) || !read_field(&text, 2, "", &parts.tm_sec))
        return false;
    int milliseconds = 0, offset_hours = 0, offset_minutes = 0;
    if (*text == '.') {
        if (!isdigit((unsigned char)*++text)) return false;
        for (int worth = 100; isdigit((unsigned char)*text); worth /= 10) milliseconds += worth * (*text++ - '0');
    }
    /* A plus sign that was not escaped in a query arrives as a space. */
    const char zone = *text++;
    if (!zone || !strchr("Zz+- ", zone)) return false;
    if (zone != 'Z' && zone != 'z' &&
        !(read_field(&text, 2, ":", &offset_hours) && read_field(&text, 2, "", &offset_minutes)))
        return false;
    if (*text || parts.tm_sec > 60 || offset_hours > 23 || offset_minutes > 59) return false;

    /* timegm() carries a day or an hour that does not exist into the next field, which gives it away. */
    const int second = parts.tm_sec;
    parts.tm_year -= 1900;
    parts.tm_mon -= 1;
    parts.tm_sec = 0;
    const struct tm given = parts;
    int64_t seconds = timegm(&parts);
    if (parts.tm_mon != given.tm_mon || parts.tm_mday != given.tm_mday || parts.tm_hour != given.tm_hour) return false;
    seconds += second + (zone == '-' ? 60 : -60) * (offset_hours * 60 + offset_minutes);
    *time_ms = seconds * 1000 + milliseconds;
    return true;
}
