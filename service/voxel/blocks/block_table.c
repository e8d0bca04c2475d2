#include "service/voxel/blocks/block_table.h"

#include "service/base/text.h"

#include <assert.h>
#include <string.h>

enum { LEAST_CAPACITY = 32, LEAST_TRAITS = 256, PAGE_TYPES = 256 };

typedef struct {
    Shared shared;
    BlockType type;
} SharedType;

/* It may hold more than a table that was cut short uses. */
typedef struct TypePage {
    _Atomic uint32_t references;
    const SharedType *types[PAGE_TYPES];
} TypePage;

static uint32_t page_count(uint32_t types)
{
    return (types + PAGE_TYPES - 1) / PAGE_TYPES;
}

static size_t traits_bytes(const BlockTable *table)
{
    return GREATER(table->capacity, (uint32_t)LEAST_TRAITS);
}

static void release_page(TypePage *page)
{
    if (atomic_fetch_sub(&page->references, 1) != 1) return;
    for (int i = 0; i < PAGE_TYPES; i++) shared_release(page->types[i]);
    free(page);
}

static TypePage *copy_page(const TypePage *page)
{
    TypePage *copy = memory_zeroed(1, sizeof *copy);
    atomic_init(&copy->references, 1);
    for (int i = 0; page && i < PAGE_TYPES && page->types[i]; i++) shared_retain(copy->types[i] = page->types[i]);
    return copy;
}

static void set_type(BlockTable *table, uint32_t id, const BlockType *type)
{
    TypePage **page = &table->pages[id / PAGE_TYPES];
    if (id / PAGE_TYPES == page_count(table->count)) {
        *page = copy_page(NULL);
    } else if ((*page)->references > 1) {
        TypePage *shared = *page;
        *page = copy_page(shared);
        release_page(shared);
    }
    SharedType *owned = shared_create(sizeof *owned);
    owned->type = *type;
    shared_release((*page)->types[id % PAGE_TYPES]);
    (*page)->types[id % PAGE_TYPES] = owned;
    table->types[id] = &owned->type;
    table->traits[id] = block_type_traits(type);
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
    table->pages = memory_resize((void *)table->pages, page_count(capacity) * sizeof(TypePage *));
    table->traits = memory_zeroed(traits_bytes(table), 1);
    table->by_name = memory_zeroed((size_t)capacity * 2, sizeof *table->by_name);
    for (uint32_t id = 0; id < table->count; id++) index_type(table, id);
}

static void append(BlockTable *table, const BlockType *type)
{
    if (table->count == table->capacity) resize(table, table->capacity * 2);
    set_type(table, table->count, type);
    index_type(table, table->count++);
}

BlockTable *block_table_create(uint32_t builtin_count)
{
    BlockTable *table = memory_zeroed(1, sizeof *table);
    atomic_init(&table->references, 1);
    resize(table, LEAST_CAPACITY);
    for (uint32_t id = 0; id < builtin_count; id++) {
        BlockType type = block_type_builtin((BlockId)id);
        append(table, &type);
    }
    return table;
}

BlockTable *block_table_copy(const BlockTable *table, uint32_t count)
{
    assert(count <= table->count);
    BlockTable *copy = memory_alloc(sizeof *copy);
    *copy =
        (BlockTable){.references = 1,
                     .count = count,
                     .types = memory_copy((const void *)table->types, table->capacity * sizeof *table->types),
                     .traits = memory_copy(table->traits, traits_bytes(table)),
                     .capacity = table->capacity,
                     .pages = memory_copy((const void *)table->pages, page_count(table->capacity) * sizeof(TypePage *)),
                     .by_name = memory_copy(table->by_name, table->capacity * sizeof *table->by_name * 2)};
    for (uint32_t i = 0; i < page_count(count); i++) copy->pages[i]->references++;
    /* Names went in by rising id, so taking them out the other way round breaks no run of slots. */
    for (uint32_t id = table->count; id-- > count;) {
        *name_slot(copy, table->types[id]->name) = 0;
        copy->traits[id] = 0;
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
    for (uint32_t i = 0; i < page_count(owned->count); i++) release_page(owned->pages[i]);
    free((void *)owned->pages);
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
    append(table, type);
    return STATUS_OK;
}

void block_table_replace(BlockTable *table, BlockId id, const BlockType *type)
{
    set_type(table, id, type);
}

bool block_table_find(const BlockTable *table, const char *name, BlockId *id)
{
    uint32_t slot = *name_slot(table, name);
    if (slot) *id = (BlockId)(slot - 1);
    return slot != 0;
}
