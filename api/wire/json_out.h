/* json_out.h: writes JSON straight into a buffer.
 *
 * Replies hold up to millions of numbers, for which jansson would allocate 24 bytes each, and it prints 0.1 as
 * 0.10000000000000001. Commas are put in by looking at the byte before, so there is no state but the text.
 * `key` is NULL for an array's items and for the outermost value.
 * Threads: one at a time for each buffer. */
#pragma once

#include "service/base/bytes.h"
#include "service/voxel/grid/coords.h"

#include <jansson.h>

/* `bracket` is '{' or '[', and '}' or ']'. */
void out_open(Buffer *out, const char *key, char bracket);
void out_close(Buffer *out, char bracket);

/* Valid UTF-8, or NULL for null. */
void out_text(Buffer *out, const char *key, const char *text);
void out_integer(Buffer *out, const char *key, int64_t value);
/* Text that reads back as the same finite number, and is as short as it was typed if that had up to 15 digits. */
void out_number(Buffer *out, const char *key, double value);
void out_bool(Buffer *out, const char *key, bool value);
/* Text that is JSON already, or NULL for null. */
void out_raw(Buffer *out, const char *key, const char *json);
void out_value(Buffer *out, const char *key, const json_t *value);
void out_time(Buffer *out, const char *key, int64_t time_ms);

void out_integers(Buffer *out, const char *key, const int64_t *values, int count);
#define OUT_INTEGERS(out, key, ...) \
    out_integers(out, key, (const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))
void out_numbers(Buffer *out, const char *key, const double values[3]);
/* As the two fields "min" and "max". */
void out_box_fields(Buffer *out, VoxelBox box);
