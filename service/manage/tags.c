#include "service/manage/tags.h"

#include "service/base/text.h"

#include <ctype.h>

static Status key_for(const View *view, const char *name, Key *key)
{
    if (!*name || strlen(name) > LIMIT_TAG_NAME_BYTES || !text_is_printable(name))
        return FAIL(STATUS_INVALID, "a tag's name must be printable text of 1 to %d bytes", LIMIT_TAG_NAME_BYTES);
    *key = KEY(world_key(view->world));
    for (; *name; name++) key_add_bytes(key, &(uint8_t){(uint8_t)tolower((uint8_t)*name)}, 1);
    return STATUS_OK;
}

static Status read_tag(Bytes value, Tag *tag)
{
    Reader reader = reader_over(value);
    reader_string_into(&reader, tag->name, sizeof tag->name);
    tag->revision = (int64_t)reader_varint(&reader);
    return reader.failed ? FAIL(STATUS_DAMAGED, "the stored record of a tag is malformed") : STATUS_OK;
}

Status tags_find(const View *view, const char *name, Tag *tag)
{
    Key key;
    Bytes value;
    TRY(key_for(view, name, &key));
    TRY(txn_get(view->txn, TABLE_TAGS, &key, &value));
    if (value.data) return read_tag(value, tag);
    return FAIL(STATUS_NOT_FOUND, "this world has no tag named \"%s\"; GET its /tags for the list", name);
}

Status tags_list(const View *view, Tag **tags, size_t *count)
{
    const Key prefix = KEY(world_key(view->world));
    Cursor cursor = cursor_open(view->txn, TABLE_TAGS, &prefix);
    Status status = STATUS_OK;
    for (bool more = cursor_first(&cursor); more && status == STATUS_OK; more = cursor_next(&cursor)) {
        Bytes value;
        status = cursor_value(&cursor, &value);
        if (status == STATUS_OK) status = read_tag(value, ARRAY_PUSH(*tags, *count));
    }
    return cursor_close(&cursor, status);
}

static Status store(const View *view, Writes *writes)
{
    return writer_write(world_database(view->world)->writer, writes, (WriteNote){.world = world_info(view->world)});
}

static Status check_room(const View *view)
{
    Tag *tags = NULL;
    size_t count = 0;
    const Status status = tags_list(view, &tags, &count);
    free(tags);
    if (status != STATUS_OK || count < LIMIT_TAGS) return status;
    return FAIL(STATUS_TOO_LARGE, "a world holds at most %d tags; delete one", LIMIT_TAGS);
}

Status tags_put(const View *view, const char *name, Tag *tag)
{
    Key key;
    TRY(key_for(view, name, &key));
    if (tags_find(view, name, tag) == STATUS_NOT_FOUND) TRY(check_room(view));
    text_copy(tag->name, sizeof tag->name, name);
    tag->revision = view->revision;
    Buffer value = {0};
    Writes writes = {0};
    buffer_put_string(&value, name);
    buffer_put_varint(&value, (uint64_t)tag->revision);
    writes_put(&writes, TABLE_TAGS, &key, buffer_bytes(&value));
    buffer_free(&value);
    return store(view, &writes);
}

Status tags_delete(const View *view, const char *name)
{
    Key key;
    Writes writes = {0};
    TRY(key_for(view, name, &key));
    if (tags_find(view, name, &(Tag){0}) == STATUS_NOT_FOUND) return STATUS_NOT_FOUND;
    writes_delete(&writes, TABLE_TAGS, key_bytes(&key));
    return store(view, &writes);
}
