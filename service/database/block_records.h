/* block_records.h: a world's block types as stored rows. docs/storage.md has the layout.
 *
 * A fork may inherit its base's rows in place of copying them. Before the base changes a type, it keeps the former one
 * under the key of its newest such fork. Keys only rise, so a fork's type is the first former one at or after its own
 * key, or else what the base has now.
 * Threads: the transaction's. */
#pragma once

#include "service/values/world_info.h"
#include "service/voxel/blocks/block_table.h"
#include "storage/writes.h"

void records_put_block(Writes *writes, int64_t world_key, BlockId id, const BlockType *type);
/* Puts the types from `first_id` on, except built-in ones that are unchanged. */
void records_put_blocks(Writes *writes, const WorldInfo *world, const BlockTable *blocks, uint32_t first_id,
                        uint32_t end_id);
/* Keeps a type as it is for the forks up to `fork_key`, unless that is done. */
Status records_keep_former_block(Txn *txn, Writes *writes, int64_t world_key, BlockId id, const BlockType *type,
                                 int64_t fork_key);

Status records_read_block(Bytes value, BlockType *type);
/* Into a table that has the types before them: the world's own rows from `first_id` up to, not including, `end_id`.
 * Raises `changed_at` to the revision of their last change. */
Status records_read_blocks(Txn *txn, int64_t world_key, uint32_t first_id, uint32_t end_id, BlockTable *blocks,
                           int64_t *changed_at);
/* Turns a copy of the base's types as they are now into those that a fork inherited. */
Status records_read_former_blocks(Txn *txn, const WorldInfo *fork, BlockTable *blocks);
/* One type that is not built in, wherever it lies. STATUS_NOT_FOUND if it is not stored. */
Status records_find_block(Txn *txn, int64_t world_key, BlockId id, BlockType *type);
