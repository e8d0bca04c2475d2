#include "service/voxel/blocks/block_table.h"

#include "service/base/text.h"

#include <assert.h>
#include <string.h>

enum { LEAST_CAPACITY = 32, LEAST_TRAITS = 256 };

typedef struct {
    Shared shared;
    BlockType type;
} SharedType;

static const SharedType *owner_of(const BlockType *type)
{
    return (const void *)((const char *)type - offsetof(SharedType, type));
}

static const BlockType *share_type(const BlockType *type)
{
    SharedType *shared = shared_create(sizeof *shared);
    shared->type = *type;
    return &shared->type;
}

/* The slot that holds `name`, or the empty one where it belongs. */
static uint32_t *name_slot(const BlockTable *table, const char *name)
{
    uint32_t mask = table->capacity * 2 - 1;
    for (uint32_t at = (uint32_t)text_hash_caseless(name);; at++) {
        uint32_t *slot = &table->by_name[at & mask];
        if (*slot == 0 || text_equal_caseless(table->types[*slot - 1]->name, name)) return slot;
    }
}

static void index_type(BlockTable *table, uint32_t id)
{
    table->traits[id] = block_type_traits(table->types[id]);
    *name_slot(table, table->types[id]->name) = id + 1;
}

static void resize(BlockTable *table, uint32_t capacity)
{
    free(table->traits);
    free(table->by_name);
    table->capacity = capacity;
    table->types = memory_resize((void *)table->types, capacity * sizeof *table->types);
    table->traits = memory_zeroed(GREATER(capacity, (uint32_t)LEAST_TRAITS), 1);
    table->by_name = memory_zeroed((size_t)capacity * 2, sizeof *table->by_name);
    for (uint32_t id = 0; id < table->count; id++) index_type(table, id);
}

/* Takes over the reference to `type`. */
static void append(BlockTable *table, const BlockType *type)
{
    if (table->count == table->capacity) resize(table, table->capacity * 2);
    table->types[table->count] = type;
    index_type(table, table->count++);
}

BlockTable *block_table_create(uint32_t builtin_count)
{
    BlockTable *table = memory_zeroed(1, sizeof *table);
    atomic_init(&table->references, 1);
    resize(table, LEAST_CAPACITY);
    for (uint32_t id = 0; id < builtin_count; id++) {
        BlockType type = block_type_builtin((BlockId)id);
        append(table, share_type(&type));
    }
    return table;
}

BlockTable *block_table_copy(const BlockTable *table, uint32_t count)
{
    assert(count <= table->count);
    BlockTable *copy = block_table_create(0);
    for (uint32_t id = 0; id < count; id++) {
        shared_retain(owner_of(table->types[id]));
        append(copy, table->types[id]);
    }
    return copy;
}

const BlockTable *block_table_retain(const BlockTable *table)
{
    atomic_fetch_add(&((BlockTable *)table)->references, 1);
    return table;
}

void block_table_release(const BlockTable *table)
{
    BlockTable *owned = (BlockTable *)table;
    if (!owned || atomic_fetch_sub(&owned->references, 1) != 1) return;
    for (uint32_t id = 0; id < owned->count; id++) shared_release(owner_of(owned->types[id]));
    free((void *)owned->types);
    free(owned->traits);
    free(owned->by_name);
    free(owned);
}

Status block_table_add(BlockTable *table, const BlockType *type, BlockId *id)
{
    const char *name = type->name;
    size_t length = strlen(name);
    if (length == 0 || !text_is_printable(name) || name[0] == ' ' || name[length - 1] == ' ')
        return FAIL(STATUS_INVALID, "a block's name must be printable UTF-8 text, with no space at either end");
    if (strspn(name, "0123456789") == length)
        return FAIL(STATUS_INVALID, "the block name \"%s\" would be read as an id; put a letter in it", name);
    if (*name_slot(table, name))
        return FAIL(STATUS_NAME_TAKEN, "this world already has a block named \"%s\"; choose another name", name);
    if (table->count == BLOCK_TYPES_MAX)
        return FAIL(STATUS_TOO_LARGE, "a world holds at most %d block types; reuse one", BLOCK_TYPES_MAX);
    if (id) *id = (BlockId)table->count;
    append(table, share_type(type));
    return STATUS_OK;
}

void block_table_replace(BlockTable *table, BlockId id, const BlockType *type)
{
    const BlockType *old = table->types[id];
    table->types[id] = share_type(type);
    table->traits[id] = block_type_traits(type);
    shared_release(owner_of(old));
}

bool block_table_find(const BlockTable *table, const char *name, BlockId *id)
{
    uint32_t slot = *name_slot(table, name);
    if (slot) *id = (BlockId)(slot - 1);
    return slot != 0;
}
