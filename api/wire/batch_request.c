#include "api/wire/batch_request.h"

#include "service/values/world_info.h"

#include <inttypes.h>

enum { BLOB_VERSION = 1, HEAD_BYTES = 16, ENTRY_BYTES = 24, FLAG_NO_OCCLUSION = 1, ETAG_TEXT_MAX = 64 };

_Static_assert(REVISION_NEWEST == -1, "it is sent as it is");

static Status check_entry(const BatchEntry *entry, size_t index)
{
    const NodePos node = entry->node;
    if (entry->kind > BATCH_OF_LIGHT)
        return FAIL(STATUS_INVALID, "nodes[%zu] must be of kind 0 for a chunk, 1 for a mesh or 2 for light", index);
    if (node.lod > LOD_MAX) return FAIL(STATUS_INVALID, "nodes[%zu] must be of a level from 0 to %d", index, LOD_MAX);
    if (entry->kind == BATCH_OF_LIGHT && node.lod > 0)
        return FAIL(STATUS_INVALID, "nodes[%zu] must be of level 0, as only chunks have light", index);
    const int least = VOXEL_MIN >> (CHUNK_SHIFT + node.lod), most = VOXEL_MAX >> (CHUNK_SHIFT + node.lod);
    for (int axis = 0; axis < 3; axis++)
        if (node.pos.axis[axis] < least || node.pos.axis[axis] > most)
            return FAIL(STATUS_INVALID, "nodes[%zu] must have coordinates from %d to %d", index, least, most);
    return STATUS_OK;
}

static Status read_entry(Field item, Field etag, BatchKind kind, BatchEntry *entry)
{
    int64_t lod = 0;
    if (json_array_size(item.value) != 4)
        return FIELD_FAIL(STATUS_INVALID, &item, "must be four whole numbers, [lod,cx,cy,cz]");
    TRY(field_integer(field_item(&item, 0), 0, LOD_MAX, &lod));
    *entry = (BatchEntry){kind, .node.lod = (int32_t)lod};
    for (size_t axis = 0; axis < 3; axis++)
        TRY(field_node_coordinate(field_item(&item, axis + 1), (int)lod, &entry->node.pos.axis[axis]));
    if (!etag.value || json_is_null(etag.value)) return STATUS_OK;

    /* With or without its quotes, or the W/ that a compressing proxy puts before it. */
    const char *text = "";
    char *end;
    TRY(field_text(etag, ETAG_TEXT_MAX, &text));
    text += strspn(text, "W/\"");
    const uint64_t number = strtoull(text, &end, 16);
    if (end == text + 16) entry->etag = number;
    return STATUS_OK;
}

Status batch_request_from_json(const Field *body, BatchRequest *batch)
{
    static const char *const kinds[] = {"chunk", "mesh", "light"};
    Field nodes = required(body, "nodes"), etags = optional(body, "etags");
    size_t etag_count;
    int kind = 0;
    TRY(field_object(body, NAMES("kind", "nodes", "etags", "ao", "rev")));
    TRY(field_keyword(required(body, "kind"), kinds, COUNT_OF(kinds), &kind));
    batch->kind = (BatchKind)kind;
    batch->occlusion = true;
    batch->revision = REVISION_NEWEST;
    TRY(field_bool(optional(body, "ao"), &batch->occlusion));
    TRY(field_list(&nodes, LIMIT_BATCH_NODES, &batch->count));
    TRY(field_list(&etags, LIMIT_BATCH_NODES, &etag_count));
    if (etags.value && etag_count != batch->count)
        return FIELD_FAIL(STATUS_INVALID, &etags, "has %zu items for %zu nodes; give one for each, or null", etag_count,
                          batch->count);
    for (size_t i = 0; i < batch->count; i++) {
        TRY(read_entry(field_item(&nodes, i), field_item(&etags, i), batch->kind, &batch->entries[i]));
        TRY(check_entry(&batch->entries[i], i));
    }
    return field_revision(optional(body, "rev"), &batch->revision);
}

Status batch_request_from_blob(Bytes blob, BatchRequest *batch)
{
    Reader reader = reader_over(blob);
    const unsigned version = reader_u16(&reader);
    const unsigned flags = reader_u16(&reader);
    batch->count = reader_u32(&reader);
    batch->revision = (int64_t)reader_u64(&reader);
    if (reader.failed || version != BLOB_VERSION)
        return FAIL(STATUS_INVALID, "a body of " NODES_MEDIA_TYPE " must begin with a head of %d bytes, of version 1",
                    HEAD_BYTES);
    if (flags > FLAG_NO_OCCLUSION) return FAIL(STATUS_INVALID, "flags must be 0, or 1 for meshes without occlusion");
    if (batch->revision < REVISION_NEWEST || batch->revision > INTEGER_MAX)
        return FAIL(STATUS_INVALID, "rev must be from 0 to %" PRId64 ", or -1 for the newest", INTEGER_MAX);
    if (batch->count > LIMIT_BATCH_NODES)
        return FAIL(STATUS_TOO_LARGE, "the body has %zu nodes, and the limit is %d; send fewer at a time", batch->count,
                    LIMIT_BATCH_NODES);
    if (reader_left(&reader) != batch->count * ENTRY_BYTES)
        return FAIL(STATUS_INVALID, "the body has %zu bytes, but with %zu nodes it must have %zu", blob.size,
                    batch->count, HEAD_BYTES + batch->count * ENTRY_BYTES);
    batch->kind = BATCH_MIXED;
    batch->occlusion = !flags;
    for (size_t i = 0; i < batch->count; i++) {
        BatchEntry *entry = &batch->entries[i];
        entry->kind = reader_u16(&reader);
        entry->node.lod = reader_u16(&reader);
        reader_copy(&reader, &entry->node.pos, sizeof entry->node.pos);
        entry->etag = reader_u64(&reader);
        TRY(check_entry(entry, i));
    }
    return STATUS_OK;
}
