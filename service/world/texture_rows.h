/* texture_rows.h: textures as they are stored. Private to this folder.
 *
 * A world's row names a picture by its hash, and each picture is stored once, so a fork copies only the rows.
 * Threads: the transaction's. */
#pragma once

#include "service/world/state.h"
#include "service/world/view.h"

/* `png->data` is NULL if the world has no such texture. It lasts as long as the transaction. */
Status texture_rows_get(Txn *txn, const World *world, const char *name, Bytes *png);
void texture_rows_put(Writes *writes, const World *world, const char *name, Bytes png, int64_t revision);
Status texture_rows_count(Txn *txn, const World *world, size_t *count);
/* Raises `revision` to that of the world's last upload. */
Status texture_rows_newest(Txn *txn, const World *world, int64_t *revision);

Status texture_rows_copy_all(Txn *txn, const World *from, const World *to, Writes *writes);
/* Those of one type's textures that `from` has and `to` lacks. */
Status texture_rows_copy_missing(const View *from, const View *to, const BlockType *type, Writes *writes);

/* Deletes the pictures that no row names. The caller holds change_lock until the writes are durable. */
Status texture_rows_collect(Txn *txn, Writes *writes);
