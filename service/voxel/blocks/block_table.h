/* block_table.h: a world's block types, by id, name, state and family.
 *
 * A table is changed only by whoever created or copied it, before anyone else sees it; a world swaps in a changed
 * copy. Copies share their types, a page of them at a time, so one costs only the copying of a few arrays.
 * Threads: one while it is being changed, then any. */
#pragma once

#include "service/base/status.h"
#include "service/voxel/blocks/block_type.h"

typedef struct {
    _Atomic uint32_t references;
    uint32_t count;
    const BlockType **types;
    uint8_t *traits;       /* block_type_traits() by id; zeros past `count`, and at least 256 entries */
    uint8_t *light_traits; /* likewise */
    uint8_t *matters;      /* likewise: 1 << matter, but 0 for air */
    uint8_t *slight;       /* likewise: 1 for what counts as air from afar, as plants and torches do */
    /* A table that was cut short may name too many in these three. */
    IdSet glowing;      /* those that give light */
    IdSet lit;          /* those with any light trait */
    bool land_may_glow; /* a type that the world began with gives light */
    uint32_t capacity;
    struct TypePage **pages; /* they own the types */
    uint32_t *slots;         /* an index each by name, state and family, of twice the capacity: id + 1, or 0 */
    bool may_have_wet;
} BlockTable;

/* With the first `builtin_count` built-in types. Both return one reference, for block_table_release(). */
BlockTable *block_table_create(uint32_t builtin_count);
/* A copy of the first `count` types. */
BlockTable *block_table_copy(const BlockTable *table, uint32_t count);
const BlockTable *block_table_retain(const BlockTable *table);
/* NULL is ignored. */
void block_table_release(const BlockTable *table);

/* Fails, changing nothing, if the name is unusable or taken, or the table is full. `id` may be NULL. */
Status block_table_add(BlockTable *table, const BlockType *type, BlockId *id);
/* The name must stay the same. */
void block_table_replace(BlockTable *table, BlockId id, const BlockType *type);
/* In any ASCII letter case. */
bool block_table_find(const BlockTable *table, const char *name, BlockId *id);

/* Both give the lowest id. Any member's name stands for its family. */
bool block_table_find_state(const BlockTable *table, uint64_t state_hash, BlockId *id);
bool block_table_find_family(const BlockTable *table, const char *family, BlockId *id);

/* What a table takes for a type's `state_hash`: 0 unless it has a shape or is Minecraft's. */
uint64_t block_state_hash_of(const BlockType *type);
