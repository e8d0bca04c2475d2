#include "api/wire/json_out.h"

#include "service/runtime/clock.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void put_quoted(Buffer *out, const char *text)
{
    buffer_put_u8(out, '"');
    for (const uint8_t *at = (const uint8_t *)text;; at++) {
        const uint8_t *plain = at;
        while (*at >= 0x20 && *at != '"' && *at != '\\') at++;
        buffer_put(out, plain, (size_t)(at - plain));
        if (!*at) break;
        buffer_printf(out, *at < 0x20 ? "\\u%04x" : "\\%c", *at);
    }
    buffer_put_u8(out, '"');
}

static void begin_value(Buffer *out, const char *key)
{
    const int last = out->size ? out->data[out->size - 1] : '[';
    if (last != '[' && last != '{') buffer_put_u8(out, ',');
    if (!key) return;
    put_quoted(out, key);
    buffer_put_u8(out, ':');
}

void out_open(Buffer *out, const char *key, char bracket)
{
    begin_value(out, key);
    buffer_put_u8(out, (uint8_t)bracket);
}

void out_close(Buffer *out, char bracket)
{
    buffer_put_u8(out, (uint8_t)bracket);
}

void out_raw(Buffer *out, const char *key, const char *json)
{
    begin_value(out, key);
    buffer_put_text(out, json ? json : "null");
}

void out_text(Buffer *out, const char *key, const char *text)
{
    begin_value(out, key);
    if (text)
        put_quoted(out, text);
    else
        buffer_put_text(out, "null");
}

void out_integer(Buffer *out, const char *key, int64_t value)
{
    begin_value(out, key);
    buffer_put_decimal(out, value);
}

/* `magnitude` times 10^places, rounded, worked out exactly. */
static uint64_t scaled_by_ten(double magnitude, int places)
{
    int exponent;
    __extension__ unsigned __int128 product = (uint64_t)ldexp(frexp(magnitude, &exponent), 53);
    for (int i = 0; i < places; i++) product *= 10;
    return (uint64_t)(((product >> (52 - exponent)) + 1) >> 1);
}

/* For the magnitudes that points and distances have, where printf and strtod would be most of a ray's cost. Seventeen
 * digits always read back as the same number. Fewer do if dividing them out gives it, as that rounds just once. */
static void put_plain_decimal(Buffer *out, double magnitude)
{
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9, 1e10,
                                  1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20};
    int places = 18;
    while (magnitude * tens[places] >= 1e15) places--;
    uint64_t digits = scaled_by_ten(magnitude, places);
    for (int more = 0; more < 2 && (digits >> 53 || (double)digits / tens[places] != magnitude); more++)
        digits = scaled_by_ten(magnitude, ++places);
    for (; digits % 10 == 0; digits /= 10) places--;

    char text[32], *first = text + sizeof text;
    for (; digits || places >= 0; digits /= 10) {
        if (places-- == 0) *--first = '.';
        *--first = (char)('0' + digits % 10);
    }
    buffer_put(out, first, (size_t)(text + sizeof text - first));
}

void out_number(Buffer *out, const char *key, double value)
{
    if (fabs(value) < 0x1p53 && value == trunc(value)) {
        out_integer(out, key, (int64_t)value);
    } else if (fabs(value) >= 1e-3 && fabs(value) < 1e14) {
        out_raw(out, key, value < 0 ? "-" : "");
        put_plain_decimal(out, fabs(value));
    } else {
        char text[32];
        for (int digits = 15; digits <= 17; digits++) {
            snprintf(text, sizeof text, "%.*g", digits, value);
            if (strtod(text, NULL) == value) break;
        }
        out_raw(out, key, text);
    }
}

void out_bool(Buffer *out, const char *key, bool value)
{
    out_raw(out, key, value ? "true" : "false");
}

void out_value(Buffer *out, const char *key, const json_t *value)
{
    const char *name;
    size_t index;
    json_t *member;
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        out_open(out, key, '{');
        json_object_foreach ((json_t *)value, name, member) out_value(out, name, member);
        out_close(out, '}');
        break;
    case JSON_ARRAY:
        out_open(out, key, '[');
        json_array_foreach (value, index, member) out_value(out, NULL, member);
        out_close(out, ']');
        break;
    case JSON_STRING: out_text(out, key, json_string_value(value)); break;
    case JSON_INTEGER: out_integer(out, key, json_integer_value(value)); break;
    case JSON_REAL: out_number(out, key, json_real_value(value)); break;
    case JSON_NULL: out_raw(out, key, NULL); break;
    default: out_bool(out, key, json_is_true(value));
    }
}

void out_time(Buffer *out, const char *key, int64_t time_ms)
{
    char text[TIME_TEXT_BYTES];
    clock_format(time_ms, text);
    out_text(out, key, text);
}

void out_integers(Buffer *out, const char *key, const int64_t *values, int count)
{
    out_open(out, key, '[');
    for (int i = 0; i < count; i++) out_integer(out, NULL, values[i]);
    out_close(out, ']');
}

void out_numbers(Buffer *out, const char *key, const double values[3])
{
    out_open(out, key, '[');
    for (int i = 0; i < 3; i++) out_number(out, NULL, values[i]);
    out_close(out, ']');
}

void out_box_fields(Buffer *out, VoxelBox box)
{
    out_integers(out, "min", box.min.axis, 3);
    out_integers(out, "max", box.max.axis, 3);
}
