#include "api/presence/troupe.h"

#include "api/wire/json_out.h"
#include "service/base/hash.h"
#include "service/base/text.h"

#include <math.h>

static Troupe *create(const char *world_id, uint64_t source, size_t count, size_t text_bytes)
{
    Troupe *troupe = shared_create(sizeof *troupe + count * sizeof(Mover) + text_bytes);
    memset(&troupe->source, 0, sizeof *troupe - sizeof(Shared));
    text_copy(troupe->world_id, sizeof troupe->world_id, world_id);
    troupe->source = source;
    troupe->count = (uint32_t)count;
    return troupe;
}

Troupe *troupe_create_empty(const char *world_id, uint64_t source)
{
    return create(world_id, source, 0, 0);
}

/* Its offset counts from the start of `texts`. */
static Status read_mover(const Field *item, uint64_t source, const char *actor, Buffer *texts, Mover *mover)
{
    const Field key_field = required(item, "key"), state = optional(item, "state");
    const char *key = "";
    char id[17] = "";
    Point pos;
    TRY(field_object(item, NAMES("key", "pos", "state")));
    TRY(field_text(key_field, MOVER_KEY_BYTES_MAX, &key));
    if (!*key) return FIELD_FAIL(STATUS_INVALID, &key_field, "is empty; give each mover a key of its own");
    TRY(field_point(required(item, "pos"), &pos));
    *mover = (Mover){.id = hash_bytes(key, strlen(key), source)};
    for (int axis = 0; axis < 3; axis++) mover->voxel.axis[axis] = LESSER((int64_t)floor(pos.axis[axis]), VOXEL_MAX);
    text_put_hex(id, mover->id);

    mover->offset = (uint32_t)texts->size;
    buffer_put_u8(texts, '{');
    out_text(texts, "id", id);
    out_text(texts, "key", key);
    out_text(texts, "actor", actor);
    out_numbers(texts, "pos", pos.axis);
    const size_t before_state = texts->size + strlen(",\"state\":");
    out_value(texts, "state", state.value ? state.value : json_null());
    if (texts->size - before_state > MOVER_STATE_BYTES_MAX)
        return FIELD_FAIL(STATUS_TOO_LARGE, &state, "has %zu bytes as JSON, and the limit is %d; keep less in it",
                          texts->size - before_state, MOVER_STATE_BYTES_MAX);
    buffer_put_u8(texts, '}');
    mover->size = (uint32_t)texts->size - mover->offset;
    mover->hash = hash_bytes(texts->data + mover->offset, mover->size, 0) | 1;
    if (texts->size <= TROUPE_BYTES_MAX) return STATUS_OK;
    return FAIL(STATUS_TOO_LARGE, "the movers take over %d KiB as subscribers get them; show fewer on one socket",
                TROUPE_BYTES_MAX >> 10);
}

static int compare_movers(const void *a, const void *b)
{
    const uint64_t left = ((const Mover *)a)->id, right = ((const Mover *)b)->id;
    return (left > right) - (left < right);
}

Status troupe_from_json(Field list, const char *world_id, uint64_t source, const char *actor, Troupe **troupe)
{
    size_t count;
    TRY(field_list(&list, TROUPE_MOVERS_MAX, &count));
    Mover *movers = memory_alloc(count * sizeof *movers);
    Buffer texts = {0};
    Status status = STATUS_OK;
    for (size_t i = 0; i < count && status == STATUS_OK; i++) {
        const Field item = field_item(&list, i);
        status = read_mover(&item, source, actor, &texts, &movers[i]);
    }
    if (status == STATUS_OK) qsort(movers, count, sizeof *movers, compare_movers);
    for (size_t i = 1; i < count && status == STATUS_OK; i++)
        if (movers[i].id == movers[i - 1].id)
            status = FIELD_FAIL(STATUS_INVALID, &list, "has one key twice; give each mover its own");
    if (status == STATUS_OK) {
        *troupe = create(world_id, source, count, texts.size);
        for (size_t i = 0; i < count; i++) {
            (*troupe)->movers[i] = movers[i];
            (*troupe)->movers[i].offset += (uint32_t)((count - i) * sizeof(Mover));
        }
        if (count) memcpy((*troupe)->movers + count, texts.data, texts.size);
    }
    free(movers);
    buffer_free(&texts);
    return status;
}

void troupe_encode(const Troupe *troupe, Buffer *bytes)
{
    const uint32_t size = troupe->shared.bytes - (uint32_t)sizeof(Shared);
    buffer_put_u32(bytes, size);
    buffer_put(bytes, &troupe->source, size);
}

Troupe *troupe_decode(Reader *reader)
{
    const size_t size = reader_u32(reader);
    const uint8_t *bytes = reader_take(reader, size);
    if (!bytes || sizeof(Shared) + size < sizeof(Troupe)) return NULL;
    Troupe *troupe = shared_create(sizeof(Shared) + size);
    memcpy(&troupe->source, bytes, size);
    const size_t room = sizeof(Shared) + size - sizeof(Troupe);
    bool is_sound = troupe->count <= room / sizeof(Mover) && !troupe->world_id[UUID_BYTES - 1];
    for (const Mover *mover = troupe->movers; is_sound && mover != troupe->movers + troupe->count; mover++)
        is_sound = (size_t)(mover - troupe->movers) * sizeof(Mover) + mover->offset + mover->size <= room &&
                   box_contains(box_everywhere, mover->voxel);
    if (is_sound) return troupe;
    shared_release(troupe);
    return NULL;
}
