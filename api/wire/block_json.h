/* block_json.h: block types in JSON. Threads: any. */
#pragma once

#include "api/wire/field.h"
#include "service/base/bytes.h"

/* The type borrows `*meta`, which starts NULL and which the caller frees, also on failure. */
Status block_from_json(const Field *object, BlockType *type, char **meta);
/* Only the fields that may change. On failure the type is half changed. */
Status block_change_from_json(const Field *object, BlockType *type, char **meta);

void block_to_json(Buffer *out, BlockId id, const BlockType *type);
/* Into an open object: all but the id and the guid. */
void block_put_fields(Buffer *out, const BlockType *type);
/* Into an open object, as "blocks". */
void block_list_to_json(Buffer *out, const BlockTable *blocks);
