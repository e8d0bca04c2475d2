#include "service/voxel/families/naming.h"

#include "service/base/checkpoint.h"
#include "service/base/text.h"
#include "service/voxel/families/library.h"
#include "service/voxel/formats/minecraft/minecraft.h"

static const BlockType *first_member(const BlockTable *blocks, const char *family)
{
    BlockId id;
    return block_table_find_family(blocks, family, &id) ? blocks->types[id] : NULL;
}

static bool is_games_own(const char *family)
{
    char lowered[BLOCK_NAME_MAX + 1];
    text_copy_lower(lowered, sizeof lowered, family);
    return name_is_minecraft(lowered) && minecraft_is_known(lowered);
}

static bool is_family(const BlockTable *blocks, const char *family)
{
    return first_member(blocks, family) || library_find(family, &(BlockType){0}) || is_games_own(family);
}

/* As an import would make it. */
static Status make_minecraft_state(const char *name, const BlockState *state, bool for_admin, BlockType *type)
{
    char plain[BLOCK_NAME_MAX + 1];
    block_state_spell(state, plain);
    text_copy_lower(plain, sizeof plain, plain);
    *type = minecraft_block_type(plain, 0);
    if (name_is_minecraft(type->name)) text_copy(type->name, sizeof type->name, name);
    return block_shape_check(type->shape, state, for_admin);
}

static Status make_state(const BlockTable *blocks, const char *name, const BlockState *state, bool for_admin,
                         BlockType *type)
{
    const BlockType *member = first_member(blocks, state->family);
    if (name_is_minecraft(name) && (!member || !member->shape || is_games_own(state->family)))
        return make_minecraft_state(name, state, for_admin, type);
    if (member)
        *type = *member;
    else
        library_find(state->family, type);
    if (type->shape) *type = block_type_in_state(type, name);
    return block_shape_check(type->shape, state, false);
}

Status block_named(const BlockTable *blocks, const char *name, bool for_admin, NamedBlock *named)
{
    named->is_new = false;
    if (block_table_find(blocks, name, &named->id)) return STATUS_OK;
    BlockState state;
    const Status parsed = block_state_parse(name, &state);
    if (!is_family(blocks, state.family)) return STATUS_NOT_FOUND;
    TRY(parsed);
    if (name_is_minecraft(name) &&
        block_table_find_state(blocks, block_shape_state_hash(BLOCK_SHAPE_NONE, &state), &named->id))
        return STATUS_OK;
    TRY(make_state(blocks, name, &state, for_admin, &named->type));
    named->is_new = !block_find_same(blocks, &named->type, &named->id);
    return STATUS_OK;
}

static Status match_family(const BlockTable *blocks, const char *family, BlockId **ids, uint32_t *count)
{
    if (!is_family(blocks, family)) return STATUS_NOT_FOUND;
    if (!ids) return STATUS_OK;
    const BlockType *member = first_member(blocks, family);
    BlockId plain;
    if (!member && block_table_find(blocks, family, &plain)) *ARRAY_PUSH(*ids, *count) = plain;
    for (uint32_t id = 0; member && id < blocks->count; id++)
        if (blocks->types[id]->family_hash == member->family_hash) *ARRAY_PUSH(*ids, *count) = (BlockId)id;
    return checkpoint();
}

Status blocks_matching(const BlockTable *blocks, const char *name, BlockId **ids, uint32_t *count)
{
    NamedBlock named;
    const size_t length = strcspn(name, "[");
    if (strcmp(name + length, "[*]") == 0 && length <= BLOCK_NAME_MAX && !block_table_find(blocks, name, &named.id)) {
        char family[BLOCK_NAME_MAX + 1];
        text_copy(family, length + 1, name);
        return match_family(blocks, family, ids, count);
    }
    TRY(block_named(blocks, name, true, &named));
    if (ids && !named.is_new) *ARRAY_PUSH(*ids, *count) = named.id;
    return STATUS_OK;
}

bool block_find_same(const BlockTable *blocks, const BlockType *type, BlockId *id)
{
    if (block_table_find(blocks, type->name, id)) return true;
    const uint64_t state_hash = block_state_hash_of(type);
    return state_hash && block_table_find_state(blocks, state_hash, id);
}

bool block_is_familiar(const BlockTable *blocks, const BlockType *type)
{
    BlockState state;
    BlockType ready_made;
    if (block_state_parse(type->name, &state) != STATUS_OK) return false;
    const BlockType *member = first_member(blocks, state.family);
    if (member) return member->shape == type->shape || name_is_minecraft(type->name);
    return library_find(state.family, &ready_made) && ready_made.shape == type->shape;
}

Status block_check_family(const BlockTable *blocks, const BlockType *type)
{
    BlockId id;
    if (!type->shape || !block_table_find_family(blocks, type->name, &id)) return STATUS_OK;
    if (blocks->types[id]->shape != type->shape)
        return FAIL(STATUS_NAME_TAKEN, "\"%s\" is of the same family and has another shape; choose another name",
                    blocks->types[id]->name);
    if (!block_table_find_state(blocks, block_state_hash_of(type), &id)) return STATUS_OK;
    return FAIL(STATUS_NAME_TAKEN, "this world already has that state, as \"%s\"", blocks->types[id]->name);
}
