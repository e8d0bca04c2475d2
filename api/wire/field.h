/* field.h: turns input into typed values, or into an error that names the field, the limit and the fix.
 *
 * The same readers serve JSON bodies, socket messages, queries and paths. The last two are objects of strings, which
 * are read as whatever is asked for. A reader leaves its output alone if an optional field is absent or null.
 * A field points to its parent, which must outlive it. Threads: one at a time for each object. */
#pragma once

#include "service/voxel/blocks/block_table.h"

#include <jansson.h>

#define INTEGER_MAX ((INT64_C(1) << 53) - 1)
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct Field {
    json_t *value; /* NULL if absent */
    const struct Field *parent;
    const char *name; /* NULL for an array's item */
    size_t index;
    bool required, from_text;
} Field;

Field field_root(json_t *object, bool from_text);
Field required(const Field *object, const char *name);
Field optional(const Field *object, const char *name);
Field field_item(const Field *array, size_t index);

/* Records "<the field's path> <your words>", for FIELD_FAIL. */
void field_explain(const Field *field, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define FIELD_FAIL(status, field, ...) (field_explain(field, __VA_ARGS__), (status))

/* An object with no keys but the `known` ones, a list that ends with NULL. If that is NULL, any keys. */
Status field_object(const Field *field, const char *const *known);
/* More than `most` items is STATUS_TOO_LARGE. Text is split at the commas outside brackets. Absent gives 0. */
Status field_list(Field *field, size_t most, size_t *count);

Status field_integer(Field field, int64_t least, int64_t most, int64_t *value);
Status field_number(Field field, double least, double most, double *value);
Status field_bool(Field field, bool *value);
/* The text belongs to the field. */
Status field_text(Field field, size_t bytes_max, const char **text);
/* The place in `names` of the one that matches, in any ASCII case. */
Status field_keyword(Field field, const char *const *names, int count, int *place);

Status field_revision(Field field, int64_t *revision);
/* Any value as JSON text, for the caller to free, also on failure. */
Status field_json_text(Field field, size_t bytes_max, char **json);
Status field_voxel(Field field, VoxelPos *pos);
/* Three numbers, each from `least` to `most`. */
Status field_triple(Field field, double least, double most, double values[3]);
/* A continuous position within the voxel range. */
Status field_point(Field field, Point *point);
/* From an object's "min" and "max". Unless `needed`, both may be absent. */
Status field_box(const Field *object, bool needed, VoxelBox *box);
Status field_node_coordinate(Field field, int lod, int32_t *coordinate);
/* A list of levels of detail, as one bit each. */
Status field_lods(Field field, unsigned *lods);
/* By name or by id. */
Status field_block(Field field, const BlockTable *blocks, BlockId *block);
