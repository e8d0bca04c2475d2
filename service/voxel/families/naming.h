/* naming.h: which type a name stands for, be it one that the world has yet to gain.
 *
 * A type with exactly the name always wins. Past that, only families are looked at: types with a shape, the library's
 * and Minecraft's. Both functions give STATUS_NOT_FOUND, with no detail, for a name that is none of these.
 * Threads: any. */
#pragma once

#include "service/voxel/blocks/block_table.h"

typedef struct {
    bool is_new;
    BlockId id;     /* unless it is new */
    BlockType type; /* if it is. It borrows from the table. */
} NamedBlock;

/* Only `for_admin` can a new Minecraft state have properties that its shape does not know. */
Status block_named(const BlockTable *blocks, const char *name, bool for_admin, NamedBlock *named);
/* Appends the ids that a name matches now, with ARRAY_PUSH: all of "family[*]", and otherwise one or none. `ids` may be
 * NULL, to check the name alone. */
Status blocks_matching(const BlockTable *blocks, const char *name, BlockId **ids, uint32_t *count);

/* The table's type of that name or, failing that, of that state. */
bool block_find_same(const BlockTable *blocks, const BlockType *type, BlockId *id);
/* Whether the type is no news to the world: a state of a family that it has, or from the library. */
bool block_is_familiar(const BlockTable *blocks, const BlockType *type);

/* Refuses a new type whose family has another shape, or has its state already. */
Status block_check_family(const BlockTable *blocks, const BlockType *type);
