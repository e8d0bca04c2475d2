/* records.h: worlds, their heads and their block types as stored bytes. docs/storage.md has the layouts.
 * Readers ignore what follows the fields that they know, so new fields go at the end. Threads: any. */
#pragma once

#include "service/values/world_info.h"
#include "service/voxel/blocks/block_table.h"
#include "storage/writes.h"

/* A land's id is the hash of these bytes, so they never change for a spec that has been released. */
void records_put_spec(Buffer *bytes, const GeneratorSpec *spec);

void records_put_world(Writes *writes, const WorldInfo *info, Standing standing);
/* Leaves `info->key` 0: that is the row's key. */
Status records_read_world(Bytes value, WorldInfo *info, Standing *standing);

void records_put_head(Writes *writes, int64_t world_key, Head head);
Status records_read_head(Txn *txn, int64_t world_key, Head *head);

void records_put_block(Writes *writes, int64_t world_key, BlockId id, const BlockType *type);
/* Puts the types from `first_id` on, except built-in ones that are unchanged. */
void records_put_blocks(Writes *writes, const WorldInfo *world, const BlockTable *blocks, uint32_t first_id,
                        uint32_t end_id);
Status records_read_block(Bytes value, BlockType *type);
/* Into a table of the built-in types. Raises `changed_at` to the revision of the last change. */
Status records_read_blocks(Txn *txn, int64_t world_key, BlockTable *blocks, int64_t *changed_at);
