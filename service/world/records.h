/* records.h: worlds, their heads and their block types as stored bytes. docs/storage.md has the layouts.
 * Private to this folder. Threads: any; the caller holds whatever guards the fields. */
#pragma once

#include "service/world/state.h"

enum { FIRST_WORLD_KEY = 1 };

/* The part of a world's record that changes. */
typedef struct {
    Retention retention;
    int64_t oldest;
    bool deleted, needs_sweep;
} Standing;

typedef struct {
    WorldInfo info;
    VoxelPos spawn;
    uint32_t builtin_count;
    int64_t base_key; /* 0 if it has no base */
    Standing standing;
} WorldRecord;

void records_put_spec(Buffer *bytes, const GeneratorSpec *spec);

/* These need change_lock. Setting a standing makes it durable, and then takes it on. */
Standing records_standing(World *world);
Status records_set_standing(World *world, Standing standing);
void records_take_standing(World *world, Standing standing);

void records_put_world(Writes *writes, const World *world, const WorldInfo *info, Standing standing);
Status records_read_world(Bytes value, WorldRecord *record);

void records_put_head(Writes *writes, const World *world, Head head);
Status records_read_head(Txn *txn, const World *world, Head *head);
void records_take_head(World *world, Head head);

/* Puts the types from `first_id` on, except built-in ones that are unchanged. */
void records_put_blocks(Writes *writes, const World *world, const BlockTable *blocks, uint32_t first_id,
                        uint32_t end_id);
Status records_read_block(Bytes value, BlockType *type);
/* Into a table of the built-in types. Raises `changed_at` to the revision of the last change. */
Status records_read_blocks(Txn *txn, const World *world, BlockTable *blocks, int64_t *changed_at);
