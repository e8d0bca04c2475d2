#include "service/world/texture_rows.h"

#include "service/base/hash.h"

#include <ctype.h>

/* Names match in any case, so they are stored in one. */
static Key row_key(const World *world, const char *name)
{
    Key key = KEY(world->key);
    for (int i = 0; name[i] && i < TEXTURE_NAME_MAX; i++)
        key_add_bytes(&key, &(uint8_t){(uint8_t)tolower((uint8_t)name[i])}, 1);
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

Status texture_rows_get(Txn *txn, const World *world, const char *name, Bytes *png)
{
    const Key key = row_key(world, name);
    TRY(txn_get(txn, TABLE_TEXTURES, &key, png));
    if (!png->data) return STATUS_OK;
    const Key picture = picture_key(parse_row(*png).picture);
    return txn_get(txn, TABLE_PICTURES, &picture, png);
}

void texture_rows_put(Writes *writes, const World *world, const char *name, Bytes png, int64_t revision)
{
    const Row row = {hash_bytes_wide(png.data, png.size, 0), revision};
    const Key key = row_key(world, name), picture = picture_key(row.picture);
    writes_put(writes, TABLE_PICTURES, &picture, png);
    writes_put(writes, TABLE_TEXTURES, &key, (Bytes){(const uint8_t *)&row, sizeof row});
}

typedef void RowVisitor(void *context, Bytes name, Row row);

/* `world` is NULL for the rows of all worlds. */
static Status visit_rows(Txn *txn, const World *world, RowVisitor *visit, void *context)
{
    const Key prefix = world ? KEY(world->key) : (Key){0};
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

Status texture_rows_count(Txn *txn, const World *world, size_t *count)
{
    RowList list = {0};
    Status status = visit_rows(txn, world, list_row, &list);
    *count = list.count;
    free(list.rows);
    return status;
}

Status texture_rows_newest(Txn *txn, const World *world, int64_t *revision)
{
    RowList list = {0};
    Status status = visit_rows(txn, world, list_row, &list);
    for (size_t i = 0; i < list.count; i++) *revision = GREATER(*revision, list.rows[i].revision);
    free(list.rows);
    return status;
}

typedef struct {
    const World *to;
    Writes *writes;
} Copying;

static void copy_row(void *context, Bytes name, Row row)
{
    const Copying *copying = context;
    Key key = KEY(copying->to->key);
    key_add_bytes(&key, name.data, name.size);
    row.revision = LESSER(row.revision, copying->to->base_revision);
    writes_put(copying->writes, TABLE_TEXTURES, &key, (Bytes){(const uint8_t *)&row, sizeof row});
}

Status texture_rows_copy_all(Txn *txn, const World *from, const World *to, Writes *writes)
{
    return visit_rows(txn, from, copy_row, &(Copying){to, writes});
}

Status texture_rows_copy_missing(const View *from, const View *to, const BlockType *type, Writes *writes)
{
    for (Face face = 0; face < FACE_COUNT; face++) {
        const char *name = type->textures[face];
        if (!name[0] || (face > 0 && strcmp(name, type->textures[face - 1]) == 0)) continue;
        Bytes theirs, ours;
        TRY(texture_rows_get(from->txn, from->world, name, &theirs));
        TRY(texture_rows_get(to->txn, to->world, name, &ours));
        if (theirs.data && !ours.data) texture_rows_put(writes, to->world, name, theirs, type->added_at);
    }
    return STATUS_OK;
}

static int compare_pictures(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Hash128));
}

Status texture_rows_collect(Txn *txn, Writes *writes)
{
    RowList used = {0};
    Status status = visit_rows(txn, NULL, list_row, &used);
    if (used.count) qsort(used.rows, used.count, sizeof *used.rows, compare_pictures);
    Cursor cursor = cursor_open(txn, TABLE_PICTURES, &(Key){0});
    for (bool more = status == STATUS_OK && cursor_first(&cursor); more; more = cursor_next(&cursor)) {
        bool named = used.count && cursor.key.size == sizeof(Hash128) &&
                     bsearch(cursor.key.data, used.rows, used.count, sizeof *used.rows, compare_pictures);
        if (!named) writes_delete(writes, TABLE_PICTURES, cursor.key);
    }
    free(used.rows);
    return cursor_close(&cursor, status);
}
