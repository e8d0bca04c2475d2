#include "api/cluster/events.h"

#include "api/wire/block_json.h"
#include "api/wire/commit_json.h"
#include "api/wire/json_out.h"
#include "api/wire/world_json.h"

enum { MESSAGE_BYTES_ENOUGH = 60 << 10, CLOSING_BYTES = 2 };

static void open_message(Buffer *out, MessageKind kind, const Place *place)
{
    out_open(out, NULL, '{');
    out_text(out, "type", kind_names[kind]);
    out_integer(out, "epoch", place->epoch);
    out_integer(out, "sequence", place->position.sequence);
}

void events_write_reset(const Place *place, Buffer *out)
{
    open_message(out, KIND_RESET, place);
    out_close(out, '}');
}

static Status put_world(Buffer *out, WorldEvent event, const Change *change)
{
    static const char *const event_names[WORLD_EVENT_COUNT] = {NULL, "created", "changed", "deleted"};
    WorldInfo info;
    Retention retention;
    int64_t oldest;
    TRY(change_read_world(change, &info, &retention, &oldest));
    out_text(out, "change", event_names[event]);
    world_put_parent(out, &info);
    world_put_retention(out, retention);
    out_integer(out, "oldest_revision", oldest);
    return STATUS_OK;
}

static Status put_block(Buffer *out, const Outgoing *outgoing, const Change *change)
{
    BlockId id;
    BlockType type;
    Buffer kept = {0};
    const Status status = change_read_block(service_registry(outgoing->service), change, &id, &type, &kept);
    if (status == STATUS_OK) block_to_json(out, id, &type);
    buffer_free(&kept);
    return status == STATUS_NOT_FOUND ? STATUS_OK : status;
}

static Status put_texture(Buffer *out, const Change *change)
{
    char name[TEXTURE_NAME_MAX + 1];
    change_read_texture(change, name);
    out_text(out, NULL, name);
    return STATUS_OK;
}

/* Whether it is truncated does not depend on what stands before it: if it does not fit there, it gets the next message.
 */
static Status put_commit(Buffer *out, const Outgoing *outgoing, const Change *change, size_t bytes_max)
{
    Commit *commit;
    TRY(change_read_commit(service_registry(outgoing->service), &outgoing->entry, change, &commit));
    const size_t size_max = out->size + LESSER(bytes_max, (size_t)TRUNCATE_FROM_BYTES);
    commit_open_for_diff(out, commit, commit->revision - 1);
    const size_t before_changes = out->size;
    out_open(out, "chunks", '[');
    for (uint32_t i = 0; i < commit->change_count && out->size < size_max; i++)
        chunk_change_to_json(out, commit->changes[i].pos, commit->changes[i].diff, true);
    out_close(out, ']');
    data_to_json(out, &commit->data, box_everywhere);
    if (commit->truncated || out->size >= size_max)
        commit_put_truncated(out, before_changes, outcome_box(&commit->outcome));
    out_close(out, '}');
    commit_release(commit);
    return STATUS_OK;
}

static Status put_list(Buffer *out, Outgoing *outgoing, const Change *first, size_t bytes_max)
{
    static const char *const list_names[CHANGE_KIND_COUNT] = {NULL, "blocks", "textures", "commits"};
    Place *place = &outgoing->place;
    out_open(out, list_names[first->kind], '[');
    const size_t item_bytes_max = bytes_max - CLOSING_BYTES - out->size;
    for (const Change *change = first;
         place->to < place->steps && change->kind == first->kind && out->size < MESSAGE_BYTES_ENOUGH; change++) {
        const size_t before = out->size;
        TRY(change->kind == CHANGE_BLOCK     ? put_block(out, outgoing, change)
            : change->kind == CHANGE_TEXTURE ? put_texture(out, change)
                                             : put_commit(out, outgoing, change, item_bytes_max));
        if (change != first && out->size + CLOSING_BYTES > bytes_max) {
            out->size = before;
            break;
        }
        place->to++;
    }
    out_close(out, ']');
    return STATUS_OK;
}

Status events_write(Outgoing *outgoing, size_t bytes_max, MessageKind *kind, Buffer *out)
{
    static const MessageKind kinds[CHANGE_KIND_COUNT] = {KIND_WORLD, KIND_BLOCKS, KIND_TEXTURE, KIND_DIFF};
    Place *place = &outgoing->place;
    const Change *first = &outgoing->changes[place->from - place->size];
    *kind = kinds[first->kind];
    open_message(out, *kind, place);
    out_text(out, "world", outgoing->entry.world_id);
    out_text(out, "name", outgoing->entry.world_name);
    place->to = place->from + (first->kind == CHANGE_WORLD);
    TRY(first->kind == CHANGE_WORLD ? put_world(out, outgoing->entry.event, first)
                                    : put_list(out, outgoing, first, bytes_max));
    out_close(out, '}');
    return STATUS_OK;
}
