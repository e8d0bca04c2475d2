/* textures.h: textures as they are stored.
 *
 * A world's row names a picture by its hash, and each picture is stored once, so a fork copies only the rows.
 * Threads: the transaction's. */
#pragma once

#include "service/voxel/blocks/block_type.h"
#include "storage/writes.h"

Status textures_check_name(const char *name);
/* `png->data` is NULL if the world has no such texture. It lasts as long as the transaction. */
Status textures_get(Txn *txn, int64_t world_key, const char *name, Bytes *png);
/* Appends the world's own texture of that name, or else the built-in one. */
Status textures_get_or_builtin(Txn *txn, int64_t world_key, const char *name, Buffer *png);
void textures_put(Writes *writes, int64_t world_key, const char *name, Bytes png, int64_t revision);
Status textures_count(Txn *txn, int64_t world_key, size_t *count);
/* Raises `revision` to that of the world's last upload. */
Status textures_newest(Txn *txn, int64_t world_key, int64_t *revision);

/* For a fork that begins at `revision`. */
Status textures_copy_all(Txn *txn, int64_t from_key, int64_t to_key, int64_t revision, Writes *writes);
/* Those of one type's textures that one world has and the other lacks. */
Status textures_copy_missing(Txn *from, int64_t from_key, Txn *to, int64_t to_key, const BlockType *type,
                             Writes *writes);

/* Deletes the pictures that no row names. No row may be added until the writes are durable. */
Status textures_collect(Txn *txn, Writes *writes);
