#include "service/voxel/formats/minecraft/palette.h"

#include "service/base/text.h"
#include "service/voxel/formats/common/scene.h"

Status palette_name_state(Bytes name, char state[BLOCK_NAME_MAX + 1])
{
    text_copy(state, BLOCK_NAME_MAX + 1, MINECRAFT_PREFIX);
    const uint8_t *bracket = name.size ? memchr(name.data, '[', name.size) : NULL;
    const bool has_namespace = name.size && memchr(name.data, ':', bracket ? (size_t)(bracket - name.data) : name.size);
    const size_t prefix = has_namespace ? 0 : strlen(state);
    if (prefix + name.size > BLOCK_NAME_MAX)
        return FAIL(STATUS_TOO_LARGE, "the block state \"%.60s...\" is over the limit of %d bytes for a block's name",
                    (const char *)name.data, BLOCK_NAME_MAX);
    if (!bytes_to_text(name, state + prefix, BLOCK_NAME_MAX + 1 - prefix) || !text_is_printable(state))
        return FAIL(STATUS_INVALID, "the name of a block state is not printable text");
    return STATUS_OK;
}

typedef struct {
    Bytes key, value;
} Pair;

static int compare_pairs(const void *a, const void *b)
{
    return bytes_compare(((const Pair *)a)->key, ((const Pair *)b)->key);
}

static Status spell_state(Nbt entry, Buffer *name)
{
    Nbt fields[4], value;
    nbt_pick(entry, (const char *[]){"Name", "Properties", "id", "properties"}, 4, fields);
    const Nbt *state = fields[0].tag == NBT_STRING ? fields : fields + 2;
    const Bytes family = nbt_contents(entry.tag == NBT_STRING ? entry : state[0]);
    if (family.size == 0) return FAIL(STATUS_INVALID, "a state in its palette has no Name");

    Pair pairs[BLOCK_NAME_MAX / 2]; /* more would make too long a name */
    size_t count = 0;
    Reader properties = reader_over(state[1].tag == NBT_COMPOUND ? state[1].payload : (Bytes){0});
    while (count < COUNT_OF(pairs) && nbt_next_field(&properties, &pairs[count].key, &value)) {
        if (value.tag != NBT_STRING) return FAIL(STATUS_INVALID, "a state's property is not text");
        pairs[count++].value = nbt_contents(value);
    }
    qsort(pairs, count, sizeof *pairs, compare_pairs);
    name->size = 0;
    buffer_put(name, family.data, family.size);
    for (size_t i = 0; i < count; i++) {
        buffer_put_u8(name, i ? ',' : '[');
        buffer_put(name, pairs[i].key.data, pairs[i].key.size);
        buffer_put_u8(name, '=');
        buffer_put(name, pairs[i].value.data, pairs[i].value.size);
    }
    if (count) buffer_put_u8(name, ']');
    return STATUS_OK;
}

Status palette_entry_state(Nbt entry, char state[BLOCK_NAME_MAX + 1])
{
    Buffer name = {0};
    Status status = spell_state(entry, &name);
    if (status == STATUS_OK) status = palette_name_state(buffer_bytes(&name), state);
    buffer_free(&name);
    return status;
}
