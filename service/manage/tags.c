#include "service/manage/tags.h"

#include "service/base/text.h"
#include "service/database/named_rows.h"

static const NamedRows tag_rows = {TABLE_TAGS, "tag", LIMIT_TAGS};

static Status read_tag(Bytes value, Tag *tag)
{
    Reader reader = reader_over(value);
    reader_string_into(&reader, tag->name, sizeof tag->name);
    tag->revision = (int64_t)reader_varint(&reader);
    return reader.failed ? FAIL(STATUS_DAMAGED, "the stored record of a tag is malformed") : STATUS_OK;
}

Status tags_find(const View *view, const char *name, Tag *tag)
{
    Bytes value;
    TRY(named_find(&tag_rows, view->txn, world_key(view->world), name, &value));
    return read_tag(value, tag);
}

Status tags_list(const View *view, Tag **tags, size_t *count)
{
    Bytes *values = NULL;
    Status status = named_list(&tag_rows, view->txn, world_key(view->world), NULL, SIZE_MAX, &values, count);
    *tags = memory_alloc(*count * sizeof **tags);
    for (size_t i = 0; i < *count && status == STATUS_OK; i++) status = read_tag(values[i], &(*tags)[i]);
    free(values);
    return status;
}

Status tags_put(const View *view, const char *name, Tag *tag)
{
    text_copy(tag->name, sizeof tag->name, name);
    tag->revision = view->revision;
    Buffer value = {0};
    Writes writes = {0};
    buffer_put_string(&value, name);
    buffer_put_varint(&value, (uint64_t)tag->revision);
    const Status status = named_put(&tag_rows, view->txn, world_key(view->world), name, buffer_bytes(&value), &writes);
    buffer_free(&value);
    return world_write(view->world, &writes, status);
}

Status tags_delete(const View *view, const char *name)
{
    Writes writes = {0};
    return world_write(view->world, &writes, named_delete(&tag_rows, view->txn, world_key(view->world), name, &writes));
}
