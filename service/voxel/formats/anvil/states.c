#include "service/voxel/formats/anvil/states.h"

#include "service/base/hash.h"
#include "service/base/text.h"
#include "service/voxel/formats/minecraft/palette.h"

static ChunkPos hash_of(const void *bytes, size_t size, uint64_t kind)
{
    const Hash128 hash = hash_bytes_wide(bytes, size, 0);
    return (ChunkPos){{(int32_t)hash.low, (int32_t)(hash.low >> 32), (int32_t)(hash.high + kind)}};
}

static bool recall(const States *states, ChunkPos hash, BlockId *value)
{
    const int number = pos_map_find(&states->hashes, hash);
    if (number >= 0) *value = states->values[number];
    return number >= 0;
}

/* In any letter case and with any properties, as the daemon would take it. */
static bool is_block(const char *state, const char *block)
{
    char name[BLOCK_NAME_MAX + 1];
    text_copy(name, strcspn(state, "[") + 1, state);
    return text_equal_caseless(name, block);
}

static Status remember(States *states, ChunkPos hash, const char *name, int64_t data_version, BlockId *value)
{
    if (states->hashes.count == PACK_VALUES_MAX - PACK_FIRST_STATE)
        return FAIL(STATUS_TOO_LARGE, "it and its neighbours have over %u block states", states->hashes.count);
    if (is_block(name, "minecraft:air") || is_block(name, "minecraft:cave_air") || is_block(name, "minecraft:void_air"))
        *value = PACK_AIR;
    else if (is_block(name, "minecraft:structure_void"))
        *value = STATE_DROPPED;
    else
        *value = pack_add_state(states->pack, name, data_version);
    uint32_t count = pos_map_add(&states->hashes, hash);
    *ARRAY_PUSH(states->values, count) = *value;
    return STATUS_OK;
}

Status states_of_entry(States *states, Nbt entry, int64_t data_version, BlockId *value)
{
    const ChunkPos hash = hash_of(entry.payload.data, entry.payload.size, entry.tag);
    if (recall(states, hash, value)) return STATUS_OK;
    char name[BLOCK_NAME_MAX + 1];
    TRY(palette_entry_state(entry, name));
    return remember(states, hash, name, data_version, value);
}

Status states_of_legacy(States *states, LegacyKey key, BlockId *value)
{
    const ChunkPos hash = hash_of(&key, sizeof key, NBT_END);
    if (recall(states, hash, value)) return STATUS_OK;
    char name[BLOCK_NAME_MAX + 1];
    legacy_state(key, name);
    return remember(states, hash, name, LEGACY_DATA_VERSION, value);
}

void states_forget(States *states)
{
    pos_map_free(&states->hashes);
    free(states->values);
    states->values = NULL;
}
