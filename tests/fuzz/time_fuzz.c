/* A time is refused, or is the one that the C library reads in the same text. */
#include "service/runtime/clock.h"
#include "tests/fuzz/target.h"

#include <time.h>

/* strptime() knows no fractions, and only one way to write each separator. */
static int64_t library_seconds(char *text)
{
    struct tm parts = {0};
    text[10] = 'T';
    char *zone = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
    assert(zone);
    zone += strspn(zone, ".0123456789");
    if (*zone == 'z') *zone = 'Z';
    if (*zone == ' ') *zone = '+';
    const char *end = strptime(zone, "%z", &parts);
    assert(end && !*end);
    const int64_t offset = parts.tm_gmtoff;
    return timegm(&parts) - offset;
}

static void try_input(Bytes input)
{
    char *text = text_of(input);
    int64_t time_ms;
    if (clock_parse(text, &time_ms)) {
        const int64_t fraction_ms = time_ms - library_seconds(text) * 1000;
        assert(fraction_ms >= 0 && fraction_ms < 1000);
    }
    free(text);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    buffer_put_text(sample, choice % 2 ? "2024-02-29T23:59:60.12345+05:30" : "1970-01-01 00:00:00Z");
}
