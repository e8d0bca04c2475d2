#include "service/database/textures.h"

#include "service/base/hash.h"
#include "service/base/text.h"
#include "service/voxel/textures/builtin_textures.h"

#include <ctype.h>

/* Names match in any case, so they are stored in one. */
static Key row_key(int64_t world_key, const char *name)
{
    Key key = KEY(world_key);
    char lower[TEXTURE_NAME_MAX + 1];
    text_copy_lower(lower, sizeof lower, name);
    key_add_bytes(&key, lower, strlen(lower));
    return key;
}

static Key picture_key(Hash128 hash)
{
    return key_from_bytes((Bytes){(const uint8_t *)&hash, sizeof hash});
}

typedef struct {
    Hash128 picture;
    int64_t revision;
} Row;

static Row parse_row(Bytes value)
{
    Row row;
    Reader reader = reader_over(value);
    reader_copy(&reader, &row, sizeof row);
    return row;
}

Status textures_get(Txn *txn, int64_t world_key, const char *name, Bytes *png)
{
    const Key key = row_key(world_key, name);
    TRY(txn_get(txn, TABLE_TEXTURES, &key, png));
    if (!png->data) return STATUS_OK;
    const Key picture = picture_key(parse_row(*png).picture);
    TRY(txn_get(txn, TABLE_PICTURES, &picture, png));
    return png->data ? STATUS_OK
                     : FAIL(STATUS_DAMAGED, "the picture of the texture \"%s\" is missing; upload it again", name);
}

Status textures_check_name(const char *name)
{
    const size_t length = strlen(name);
    bool valid = length <= TEXTURE_NAME_MAX && strspn(name, ".") < length;
    for (size_t i = 0; valid && i < length; i++) valid = isalnum((uint8_t)name[i]) || strchr("_.-", name[i]);
    if (valid) return STATUS_OK;
    return FAIL(STATUS_INVALID,
                "a texture's name must be 1 to %d ASCII letters, digits, dots, dashes or underscores, not \"%.100s\"",
                TEXTURE_NAME_MAX, name);
}

Status textures_get_or_builtin(Txn *txn, int64_t world_key, const char *name, Buffer *png)
{
    Bytes stored;
    TRY(textures_check_name(name));
    TRY(textures_get(txn, world_key, name, &stored));
    buffer_put(png, stored.data, stored.size);
    if (stored.data) return STATUS_OK;

    char lower[TEXTURE_NAME_MAX + 1];
    text_copy_lower(lower, sizeof lower, name);
    if (builtin_texture_png(lower, png)) return STATUS_OK;
    return FAIL(STATUS_NOT_FOUND, "this world has no texture named \"%s\"; upload it with PUT", name);
}

void textures_put(Writes *writes, int64_t world_key, const char *name, Bytes png, int64_t revision)
{
    const Row row = {hash_bytes_wide(png.data, png.size, 0), revision};
    const Key key = row_key(world_key, name), picture = picture_key(row.picture);
    writes_put(writes, TABLE_PICTURES, &picture, png);
    writes_put(writes, TABLE_TEXTURES, &key, (Bytes){(const uint8_t *)&row, sizeof row});
}

typedef void RowVisitor(void *context, Bytes name, Row row);

/* The key is 0 for the rows of all worlds. */
static Status visit_rows(Txn *txn, int64_t world_key, RowVisitor *visit, void *context)
{
    const Key prefix = world_key ? KEY(world_key) : (Key){0};
    Cursor cursor = cursor_open(txn, TABLE_TEXTURES, &prefix);
    Status status = STATUS_OK;
    for (bool more = cursor_first(&cursor); more && status == STATUS_OK; more = cursor_next(&cursor)) {
        Bytes value;
        Reader name = cursor_key_rest(&cursor);
        status = cursor_value(&cursor, &value);
        if (status == STATUS_OK) visit(context, reader_rest(&name), parse_row(value));
    }
    return cursor_close(&cursor, status);
}

typedef struct {
    Row *rows;
    size_t count;
} RowList;

static void list_row(void *context, Bytes name, Row row)
{
    (void)name;
    RowList *list = context;
    *ARRAY_PUSH(list->rows, list->count) = row;
}

Status textures_count(Txn *txn, int64_t world_key, size_t *count)
{
    RowList list = {0};
    Status status = visit_rows(txn, world_key, list_row, &list);
    *count = list.count;
    free(list.rows);
    return status;
}

Status textures_newest(Txn *txn, int64_t world_key, int64_t *revision)
{
    RowList list = {0};
    Status status = visit_rows(txn, world_key, list_row, &list);
    for (size_t i = 0; i < list.count; i++) *revision = GREATER(*revision, list.rows[i].revision);
    free(list.rows);
    return status;
}

typedef struct {
    int64_t to_key, revision;
    Writes *writes;
} Copying;

static void copy_row(void *context, Bytes name, Row row)
{
    const Copying *copying = context;
    Key key = KEY(copying->to_key);
    key_add_bytes(&key, name.data, name.size);
    row.revision = LESSER(row.revision, copying->revision);
    writes_put(copying->writes, TABLE_TEXTURES, &key, (Bytes){(const uint8_t *)&row, sizeof row});
}

Status textures_copy_all(Txn *txn, int64_t from_key, int64_t to_key, int64_t revision, Writes *writes)
{
    return visit_rows(txn, from_key, copy_row, &(Copying){to_key, revision, writes});
}

Status textures_copy_missing(Txn *from, int64_t from_key, Txn *to, int64_t to_key, const BlockType *type,
                             Writes *writes)
{
    for (Face face = 0; face < FACE_COUNT; face++) {
        const char *name = type->textures[face];
        if (!name[0] || (face > 0 && strcmp(name, type->textures[face - 1]) == 0)) continue;
        Bytes theirs, ours;
        TRY(textures_get(from, from_key, name, &theirs));
        TRY(textures_get(to, to_key, name, &ours));
        if (theirs.data && !ours.data) textures_put(writes, to_key, name, theirs, type->added_at);
    }
    return STATUS_OK;
}

static int compare_pictures(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Hash128));
}

Status textures_collect(Txn *txn, Writes *writes)
{
    RowList used = {0};
    Status status = visit_rows(txn, 0, list_row, &used);
    if (used.count) qsort(used.rows, used.count, sizeof *used.rows, compare_pictures);
    Cursor cursor = cursor_open_trusting(txn, TABLE_PICTURES, &(Key){0});
    for (bool more = status == STATUS_OK && cursor_first(&cursor); more; more = cursor_next(&cursor)) {
        bool named = used.count && cursor.key.size == sizeof(Hash128) &&
                     bsearch(cursor.key.data, used.rows, used.count, sizeof *used.rows, compare_pictures);
        if (!named) writes_delete(writes, TABLE_PICTURES, cursor.key);
    }
    free(used.rows);
    return cursor_close(&cursor, status);
}
