#include "service/voxel/blocks/block_table.h"

#include "service/base/text.h"

#include <assert.h>
#include <string.h>

enum { LEAST_CAPACITY = 32, LEAST_TRAITS = 256, PAGE_TYPES = 256 };

typedef struct {
    Shared shared;
    BlockType type;
    uint64_t tail[]; /* its hull and its meta */
} SharedType;

typedef enum { BY_NAME, BY_STATE, BY_FAMILY, INDEX_COUNT } Index;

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

uint64_t block_state_hash_of(const BlockType *type)
{
    BlockState state;
    if (type->shape == BLOCK_SHAPE_NONE && !name_is_minecraft(type->name)) return 0;
    return block_state_parse(type->name, &state) == STATUS_OK ? block_shape_state_hash(type->shape, &state) : 0;
}

static uint64_t family_hash_of(const char *name)
{
    char family[BLOCK_NAME_MAX + 1];
    text_copy(family, LESSER(strcspn(name, "[") + 1, sizeof family), name);
    return text_hash_caseless(family) | UINT64_C(1) << 63;
}

static SharedType *share_type(const BlockType *type)
{
    Buffer tail = {0};
    const bool has_shade = block_type_traits(type) == TRAIT_SMALL && type->opacity >= 1 && !type->cutout &&
                           type->matter == MATTER_SOLID && block_type_filter(type) != FILTER_OPAQUE;
    Outline outline = type->outline;
    Point min, max;
    if (has_shade && outline.count == 0 && block_type_box(type, 0, &min, &max))
        outline_add(&outline, 16 * min.x, 16 * min.y, 16 * min.z, 16 * max.x, 16 * max.y, 16 * max.z);
    if (outline.count) hull_put(&tail, &outline);
    const size_t meta_at = tail.size;
    if (type->meta) buffer_put(&tail, type->meta, strlen(type->meta) + 1);
    SharedType *owned = shared_create(sizeof *owned + tail.size);
    if (tail.size) memcpy(owned->tail, tail.data, tail.size);
    buffer_free(&tail);
    owned->type = *type;
    owned->type.hull = type->outline.count ? (void *)owned->tail : NULL;
    owned->type.shade = has_shade ? (void *)owned->tail : NULL;
    owned->type.meta = type->meta ? (char *)owned->tail + meta_at : NULL;
    owned->type.state_hash = block_state_hash_of(type);
    owned->type.family_hash = owned->type.state_hash ? family_hash_of(type->name) : 0;
    return owned;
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
    SharedType *owned = share_type(type);
    table->may_have_wet |= type->is_wet;
    shared_release((*page)->types[id % PAGE_TYPES]);
    (*page)->types[id % PAGE_TYPES] = owned;
    table->types[id] = &owned->type;
}

/* The slot that holds `name`, or the empty one where it belongs. */
static uint32_t *name_slot(const BlockTable *table, const char *name)
{
    uint32_t mask = table->capacity * 2 - 1;
    for (uint32_t at = (uint32_t)text_hash_caseless(name);; at++) {
        uint32_t *slot = &table->slots[at & mask];
        if (*slot == 0 || text_equal_caseless(table->types[*slot - 1]->name, name)) return slot;
    }
}

static uint64_t hash_in(Index index, const BlockType *type)
{
    return index == BY_STATE ? type->state_hash : type->family_hash;
}

/* The same for a state or a family. */
static uint32_t *hash_slot(const BlockTable *table, Index index, uint64_t hash)
{
    const uint32_t size = table->capacity * 2;
    for (uint32_t at = (uint32_t)hash;; at++) {
        uint32_t *slot = &table->slots[index * size + (at & (size - 1))];
        if (*slot == 0 || hash_in(index, table->types[*slot - 1]) == hash) return slot;
    }
}

/* Each slot for the type that holds `from` gets `to`. */
static void change_slots(BlockTable *table, const BlockType *type, uint32_t from, uint32_t to)
{
    for (Index index = 0; index < (type->state_hash ? INDEX_COUNT : 1); index++) {
        uint32_t *slot =
            index == BY_NAME ? name_slot(table, type->name) : hash_slot(table, index, hash_in(index, type));
        if (*slot == from) *slot = to;
    }
}

static void index_type(BlockTable *table, uint32_t id)
{
    const BlockType *type = table->types[id];
    const LightFilter filter = block_type_filter(type);
    table->traits[id] = block_type_traits(type);
    table->light_traits[id] = (filter != FILTER_OPAQUE ? LIGHT_OPEN : 0) | (filter == FILTER_CLEAR ? LIGHT_CLEAR : 0) |
                              (type->light || type->shade ? LIGHT_SPECIAL : 0);
    table->matters[id] = id == BLOCK_AIR ? 0 : (uint8_t)(1 << type->matter);
    table->slight[id] = table->traits[id] == TRAIT_SMALL ? !(type->collides || type->matter == MATTER_LIQUID ||
                                                             type->is_wet || type->shape == BLOCK_SHAPE_LAYER)
                                                         : !table->traits[id];
    if (table->light_traits[id]) id_set_add(&table->lit, (BlockId)id);
    if (type->light) id_set_add(&table->glowing, (BlockId)id);
    table->land_may_glow |= type->light && type->added_at < 0;
    change_slots(table, type, 0, id + 1);
}

static size_t slots_bytes(const BlockTable *table)
{
    return sizeof *table->slots * table->capacity * 2 * INDEX_COUNT;
}

static void resize(BlockTable *table, uint32_t capacity)
{
    free(table->traits);
    free(table->light_traits);
    free(table->matters);
    free(table->slight);
    free(table->slots);
    table->capacity = capacity;
    table->types = memory_resize((void *)table->types, capacity * sizeof *table->types);
    table->pages = memory_resize((void *)table->pages, page_count(capacity) * sizeof(TypePage *));
    table->traits = memory_zeroed(traits_bytes(table), 1);
    table->light_traits = memory_zeroed(traits_bytes(table), 1);
    table->matters = memory_zeroed(traits_bytes(table), 1);
    table->slight = memory_zeroed(traits_bytes(table), 1);
    table->slots = memory_zeroed(slots_bytes(table), 1);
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
                     .light_traits = memory_copy(table->light_traits, traits_bytes(table)),
                     .matters = memory_copy(table->matters, traits_bytes(table)),
                     .slight = memory_copy(table->slight, traits_bytes(table)),
                     .glowing = table->glowing,
                     .lit = table->lit,
                     .land_may_glow = table->land_may_glow,
                     .capacity = table->capacity,
                     .pages = memory_copy((const void *)table->pages, page_count(table->capacity) * sizeof(TypePage *)),
                     .slots = memory_copy(table->slots, slots_bytes(table)),
                     .may_have_wet = table->may_have_wet};
    for (uint32_t i = 0; i < page_count(count); i++) copy->pages[i]->references++;
    /* Names went in by rising id, so taking them out the other way round breaks no run of slots. */
    for (uint32_t id = table->count; id-- > count;) {
        change_slots(copy, table->types[id], id + 1, 0);
        copy->traits[id] = copy->light_traits[id] = copy->matters[id] = copy->slight[id] = 0;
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
    free(owned->light_traits);
    free(owned->matters);
    free(owned->slight);
    free(owned->slots);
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
    index_type(table, id);
}

static bool take_id(const uint32_t *slot, BlockId *id)
{
    if (*slot) *id = (BlockId)(*slot - 1);
    return *slot != 0;
}

bool block_table_find(const BlockTable *table, const char *name, BlockId *id)
{
    return take_id(name_slot(table, name), id);
}

bool block_table_find_state(const BlockTable *table, uint64_t state_hash, BlockId *id)
{
    return take_id(hash_slot(table, BY_STATE, state_hash), id);
}

bool block_table_find_family(const BlockTable *table, const char *family, BlockId *id)
{
    return take_id(hash_slot(table, BY_FAMILY, family_hash_of(family)), id);
}
